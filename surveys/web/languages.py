"""Showing a participant's page in its study's language, and in the study's own phrases."""

import gettext
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import to_locale, trans_real

from surveys.core.phrases import LANGUAGES, as_message, base_language, phrase_of, shipped
from surveys.core.questionnaire import Questionnaire

# Django keeps its dates and numbers for these under a longer tag.
DJANGO_TAGS = {"zh": "zh-hans", "zh-hant": "zh-hant"}


class Catalogue:
    """Tries the study's phrases, the server's own gettext catalogue, ours, and then Django's."""

    def __init__(self, django: trans_real.DjangoTranslation, own: Mapping[str, str]) -> None:
        self.django, self.own = django, own
        self.to_language = django.to_language
        self.shipped = shipped(django.language())
        locales = [to_locale(django.language())]
        self.installed = gettext.translation(
            "django", settings.LOCALE_PATHS[0], locales, fallback=True
        )
        self.known: dict[str, str] = {}

    def gettext(self, message: str) -> str:
        if message not in self.known:
            worded = self._worded(message, self.installed.gettext(message) != message)
            self.known[message] = worded or self.django.gettext(message)
        return self.known[message]

    def ngettext(self, singular: str, plural: str, count: int) -> str:
        message = singular if count == 1 else plural
        is_installed = self.installed.ngettext(singular, plural, count) != message
        worded = self._worded(message, is_installed, is_counted=True)
        return worded or self.django.ngettext(singular, plural, count)

    def _worded(self, message: str, is_installed: bool, *, is_counted: bool = False) -> str | None:
        phrase = phrase_of(message)
        wording = self.own.get(phrase) or (None if is_installed else self.shipped.get(phrase))
        return wording and as_message(wording, message, is_counted=is_counted)


def in_language_of(questionnaire: Questionnaire) -> AbstractContextManager[None]:
    return in_language(questionnaire.language, questionnaire.phrases)


def in_browsers_language(request: HttpRequest) -> AbstractContextManager[None]:
    """For a participant whose study is not known, as when a link is wrong."""
    accepted = trans_real.parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    bases = (base_language(tag) for tag, _ in accepted)
    return in_language(next((one for one in bases if one in ("en", *LANGUAGES)), "en"), {})


@contextmanager
def in_language(language: str, phrases: Mapping[str, str]) -> Iterator[None]:
    # Django can only activate a catalogue that every study in a language would share.
    active = trans_real._active  # type: ignore[attr-defined]
    before = getattr(active, "value", None)
    tag = DJANGO_TAGS.get(base_language(language), language.lower())
    active.value = _catalogue(trans_real.translation(tag), tuple(phrases.items()))
    try:
        yield
    finally:
        if before:
            active.value = before
        else:
            trans_real.deactivate()


@lru_cache(maxsize=128)
def _catalogue(
    django: trans_real.DjangoTranslation, phrases: tuple[tuple[str, str], ...]
) -> Catalogue:
    return Catalogue(django, dict(phrases))
