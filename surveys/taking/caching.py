"""Keeping what was rendered for a version, for as long as its layout lives."""

from collections.abc import Callable
from functools import lru_cache, partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from surveys.core.route import VersionLayout

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
OfLayout = Callable[Concatenate[VersionLayout, Arguments], Result]


def layout_cache(
    maxsize: int,
) -> Callable[[OfLayout[Arguments, Result]], OfLayout[Arguments, Result]]:
    """As `lru_cache`, which would hold on to the questionnaire of each of the editor's previews."""

    def decorate(function: OfLayout[Arguments, Result]) -> OfLayout[Arguments, Result]:
        @wraps(function)
        def cached(layout: VersionLayout, /, *args: Any, **kwargs: Any) -> Result:
            if function not in layout.caches:
                layout.caches[function] = lru_cache(maxsize)(partial(function, layout))
            result: Result = layout.caches[function](*args, **kwargs)
            return result

        return cached

    return decorate
