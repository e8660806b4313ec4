from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils.module_loading import import_string


class LazyView:
    """A view imported on first use, so that survey pages load no numerical library.

    It hides the view's attributes from middleware, so `public` stands in for
    `login_not_required` and `csrf_exempt` on routes that a private link or a token guards.
    """

    def __init__(self, dotted_path: str, *, public: bool = False) -> None:
        self.dotted_path = dotted_path
        self.login_required = not public
        self.csrf_exempt = public

    def __call__(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return import_string(self.dotted_path)(request, **kwargs)
