"""What the features' URL tables are built from."""

import re
from typing import Any
from urllib.parse import unquote

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path, register_converter
from django.urls.converters import PathConverter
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


# Text that browsers or proxies would normalise, or no route would match, even when quoted.
FRAGILE = re.compile(r"[%/\n]|^\.(?=\.?\Z)")


class KeyConverter(PathConverter):
    """A question's or a trait's key as the last part of an address. It can be any text."""

    def to_python(self, value: str) -> str:
        return unquote(value)

    def to_url(self, value: str) -> str:
        return FRAGILE.sub(lambda found: f"%{ord(found[0]):02X}", str(value))


register_converter(KeyConverter, "key")


def study_page(route: str, view: str, name: str) -> URLPattern:
    """A page under a study's address. `view` is a dotted path."""
    return path(f"studies/<slug:slug>/{route}", LazyView(view), name=name)
