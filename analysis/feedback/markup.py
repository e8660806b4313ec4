"""The parts of a results page that many people share, each rendered once for a version."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from analysis.feedback.queries import AnswerResult, TraitResult
from analysis.feedback.trait_words import name_of, words_for
from surveys.core.charts import tone_of_trait
from surveys.core.route import VersionLayout
from surveys.taking.caching import layout_cache

# Within this many percentiles, or percent of the scale, of the middle, a score reads as middling.
MIDDLE_REACH = 15


def is_compared(result: TraitResult, simulated: bool) -> bool:
    """A percentile among simulated people must not decide how a real person is described."""
    return bool(result.rank) and (result.has_norms or not simulated)


def trait_html(layout: VersionLayout, result: TraitResult, place: int, simulated: bool) -> str:
    """The gauge and the sentence are drawn from one figure, so they lean the same way."""
    (low, high), compares = result.ends, is_compared(result, simulated)
    places: Sequence[float]
    if result.rank and compares:
        places = result.rank.percent, *result.ranked_band
    else:
        places = [100 * (one - low) / (high - low) for one in (result.score, *(result.band or ()))]
    at, *band = (f"{one:.1f}%" for one in places)
    lean = places[0] - 50
    return _rendered(
        layout,
        "trait",
        result=result,
        name=name_of(result.trait),
        words=words_for(result.trait, result.bundled_key),
        lean="middle" if abs(lean) < MIDDLE_REACH else "high" if lean > 0 else "low",
        tone=tone_of_trait(result.trait.key, place),
        at=at,
        band=tuple(band),
        compares=compares,
        simulated=simulated,
    )


def answers_html(layout: VersionLayout, answers: Iterable[AnswerResult]) -> str:
    lines = (
        _rendered(layout, "answer", text=one.question.text, label=one.label) for one in answers
    )
    return mark_safe("".join(lines))


@layout_cache(maxsize=4096)
def _rendered(layout: VersionLayout, template: str, **context: Any) -> str:
    return render_to_string(f"feedback/{template}.html", context)
