"""Showing a participant's page in its study's language, and in the study's own phrases.

Django has one catalogue for each language, which all studies would share. So participants' code
takes `gettext` from here, and their templates load the tags of `phrase_tags`.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import lru_cache
from gettext import translation as read_catalogue
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import translation
from django.utils.functional import lazy

from surveys.core.phrases import LANGUAGES, as_message, base_language, phrase_of, shipped
from surveys.core.questionnaire import Questionnaire

# Django knows Chinese only by its script.
DJANGO_TAGS = {"zh": "zh-hans", "zh-hant": "zh-hant"}


class Catalogue:
    """Tries the study's phrases, then the server's own gettext catalogue, and then ours."""

    def __init__(self, language: str, own: tuple[tuple[str, str], ...], folder: str) -> None:
        self.tag = DJANGO_TAGS.get(base_language(language), language.lower())
        self.own, self.shipped = dict(own), shipped(language)
        locales = [translation.to_locale(self.tag)]
        self.installed = read_catalogue("django", folder, locales, fallback=True)
        self.known: dict[str, str] = {}

    def gettext(self, message: str) -> str:
        if message not in self.known:
            self.known[message] = self._worded(message, self.installed.gettext(message))
        return self.known[message]

    def ngettext(self, singular: str, plural: str, count: int) -> str:
        message = singular if count == 1 else plural
        installed = self.installed.ngettext(singular, plural, count)
        return self._worded(message, installed, is_counted=True)

    def _worded(self, message: str, installed: str, *, is_counted: bool = False) -> str:
        phrase = phrase_of(message)
        wording = self.own.get(phrase) or (installed == message and self.shipped.get(phrase))
        return as_message(wording, message, is_counted=is_counted) if wording else installed


_catalogue = lru_cache(maxsize=128)(Catalogue)
_active: ContextVar[Catalogue | None] = ContextVar("catalogue", default=None)


def gettext(message: str) -> str:
    return (_active.get() or translation).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return (_active.get() or translation).ngettext(singular, plural, count)


gettext_lazy: Callable[[str], Any] = lazy(gettext, str)


def in_language_of(questionnaire: Questionnaire) -> AbstractContextManager[None]:
    return in_language(questionnaire.language, questionnaire.phrases)


def in_browsers_language(request: HttpRequest) -> AbstractContextManager[None]:
    """For a participant whose study is not known, as when a link is wrong."""
    # Browsers list the languages in the order of preference.
    accepted = request.headers.get("Accept-Language", "").split(",")
    bases = (base_language(one.partition(";")[0].strip()) for one in accepted)
    return in_language(next((one for one in bases if one in ("en", *LANGUAGES)), "en"), {})


@contextmanager
def in_language(language: str, phrases: Mapping[str, str]) -> Iterator[None]:
    catalogue = _catalogue(language, tuple(phrases.items()), settings.LOCALE_PATHS[0])
    before = _active.set(catalogue)
    try:
        # Django still writes the dates and numbers.
        is_set = translation.get_language() == catalogue.tag
        with nullcontext() if is_set else translation.override(catalogue.tag):
            yield
    finally:
        _active.reset(before)
