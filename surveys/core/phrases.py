"""The words around a questionnaire: its buttons, errors and notices.

A phrase is named by its English wording, with `{name}` for a value and `**` around bold text.
surveys/phrases/ lists them all, with their translations, in a file for each group of pages.
"""

import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from surveys.core.errors import InputError

FOLDER = Path(__file__).resolve().parent.parent / "phrases"
GROUPS = ("consent", "questions", "closing", "privacy", "notices", "results")
LANGUAGES = ("de", "es", "fr", "pt", "ja", "zh", "zh-hant")
TRADITIONAL_CHINESE = re.compile(r"zh-(hant|tw|hk|mo)\b")
MAX_CHARACTERS = 1000
PLACEHOLDER = re.compile(r"\{\w+\}")
# As Python's % and str.format spell a value.
FORMAT_FIELD = re.compile(r"%(?:\((\w+)\))?([sd])|\{\w+\}|%%")
UNNAMED = {"d": "number", "s": "value"}
BOLD = re.compile(r"\*\*(.+?)\*\*")
# Django does not escape a translation, so one must be unable to start a tag or end an attribute.
TAG_START = re.compile(r"<(?![< ])")
OPENING_QUOTE = re.compile(r'(?<![^\s(])"')


@cache
def phrases_in(group: str) -> dict[str, dict[str, str]]:
    """Each phrase's translations, by language."""
    return tomllib.loads((FOLDER / f"{group}.toml").read_text(encoding="utf-8"))


@cache
def all_phrases() -> dict[str, dict[str, str]]:
    return {phrase: worded for group in GROUPS for phrase, worded in phrases_in(group).items()}


def base_language(tag: str) -> str:
    """Without the region, which matters only where it implies a script.

    >>> [base_language(tag) for tag in ("pt-BR", "zh-TW", "zh-Hant-CN", "zh-Hans-HK")]
    ['pt', 'zh-hant', 'zh-hant', 'zh']
    """
    return "zh-hant" if TRADITIONAL_CHINESE.match(tag.lower()) else tag.lower().partition("-")[0]


def shipped(language: str) -> dict[str, str]:
    """The translations for a tag such as pt-BR. English needs none."""
    if (base := base_language(language)) not in LANGUAGES:
        return {}
    return {phrase: worded[base] for phrase, worded in all_phrases().items()}


def phrase_of(message: str) -> str:
    """The phrase that a gettext message is.

    >>> phrase_of("<strong>%(share)s%%</strong> of %d agree")
    '**{share}%** of {number} agree'
    """
    return re.sub("</?strong>", "**", FORMAT_FIELD.sub(_placeholder, message))


def as_message(wording: str, message: str, *, is_counted: bool = False) -> str:
    """The wording of a phrase, spelt as the gettext `message` that it stands in for.

    >>> as_message('**{share} %** sagen "Ja"', "<strong>%(share)s%%</strong> agree")
    '<strong>%(share)s %%</strong> sagen “Ja”'
    """
    wording = OPENING_QUOTE.sub("“", wording).replace('"', "”")
    fields = {_placeholder(field): field[0] for field in FORMAT_FIELD.finditer(message)}
    if is_counted or any(field.startswith("%") for field in fields.values()):
        wording = wording.replace("%", "%%")
    wording = PLACEHOLDER.sub(lambda placeholder: fields[placeholder[0]], wording)
    return BOLD.sub(r"<strong>\1</strong>", wording) if "<strong>" in message else wording


def wording_problem(phrase: str, wording: str) -> str | None:
    needed = PLACEHOLDER.findall(phrase)
    if not 0 < len(wording.strip()) <= len(wording) <= MAX_CHARACTERS:
        return f"It needs from 1 to {MAX_CHARACTERS:,} characters."
    has_stray_brace = {"{", "}"}.intersection(PLACEHOLDER.sub("", wording))
    if has_stray_brace or sorted(PLACEHOLDER.findall(wording)) != sorted(needed):
        if not needed:
            return "Nothing is filled in here, so leave out the curly brackets."
        return (
            f"Keep {' and '.join(needed)} as it is, once, and put nothing else in curly brackets."
        )
    if TAG_START.search(wording):
        return "A phrase cannot hold HTML. To show “<”, put a space after it."
    return None


def require_known(reworded: Mapping[str, str]) -> None:
    """For new wording only, so that a stored study opens even after a phrase is retired."""
    for phrase in reworded:
        if phrase not in all_phrases():
            near = get_close_matches(phrase[:MAX_CHARACTERS], all_phrases(), n=1)
            hint = f"Did you mean “{near[0]}”?" if near else "Use its exact English wording."
            raise InputError(f"`phrases`: participants see no phrase “{phrase}”. {hint}")


def _placeholder(field: re.Match[str]) -> str:
    if field[2]:
        return f"{{{field[1] or UNNAMED[field[2]]}}}"
    return "%" if field[0] == "%%" else field[0]
