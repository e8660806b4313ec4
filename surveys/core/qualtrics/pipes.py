"""Qualtrics's piped text, such as ${q://QID5/ChoiceTextEntryValue}, as PerSense's {{key}}."""

import re
from html import unescape

from surveys.core.kinds import Kind
from surveys.core.labels import shorten
from surveys.core.qualtrics.loose import text, within
from surveys.core.qualtrics.markup import to_text
from surveys.core.qualtrics.placed import Cell, Placed
from surveys.core.qualtrics.report import Entry, Topic, Unsupported
from surveys.core.qualtrics.state import State

# A calculation, $e{ ... }, may hold pipes of its own.
PIPE = re.compile(r"\$e\{(?:[^{}]|\{[^{}]{0,500}\}){0,2000}+\}|\$\{\w{1,10}://[^{}]{0,500}\}")
LOOP_PIPE = re.compile(r"\$\{lm://([\w/]{1,40})\}")
RANDOM = re.compile(r"\$\{rand://int/(-?\d{1,15}):(-?\d{1,15})\}")
UNKNOWN = {
    "gr": "a score",
    "date": "a date",
    "loc": "the participant's location",
    "m": "a contact list's field",
    "qo": "a quota",
    "lm": "the count of a loop whose turns differ between people",
}


def merge_loop(state: State, html: str) -> str:
    """A loop's counter stays a pipe where it differs between people."""

    def merged(pipe: re.Match[str]) -> str:
        is_known = pipe[1] in state.merged or pipe[1].startswith("Field/") or not state.turn
        return text(state.merged.get(pipe[1])) if is_known else pipe[0]

    return LOOP_PIPE.sub(merged, html)


def read_pipe(state: State, entry: Entry, pipe: str) -> str:
    if pipe.startswith("$e"):
        raise Unsupported(f"a calculation, {shorten(to_text(pipe), 120)}")
    if drawn := RANDOM.fullmatch(pipe):
        low, high = sorted(map(int, drawn.groups()))
        key = state.draft.names.claim("random")
        state.draft.add_value(key, "A random number", Kind.RANDOM_NUMBER, minimum=low, maximum=high)
        return _piped(key)
    scheme, _, address = unescape(re.sub("<[^<>]*>", "", pipe[2:-1])).partition("://")
    if scheme == "e" and (name := address.removeprefix("Field/").strip()):
        return _piped(state.fields.key_of(name.replace("%20", " "), entry))
    if scheme == "q":
        return _of_question(state, entry, *address.partition("?")[0].split("/"))
    raise Unsupported(UNKNOWN.get(scheme, shorten(pipe)))


def _of_question(state: State, entry: Entry, name: str, what: str = "", *rest: str) -> str:
    given = state.document.questions.get(name, {})
    if what == "QuestionText":
        return _fixed(given.get("QuestionText"))
    if what in ("ChoiceDescription", "AnswerDescription") and rest:
        return _fixed(within(given, what.replace("Description", "s"), rest[0]).get("Display"))
    showings = state.showings(name)
    if not showings:
        state.report_unasked(entry, Topic.PIPING, "It pipes in", name)
    return "".join(_answer(placed, what, rest) for placed in showings)


def _answer(placed: Placed, what: str, rest: Cell) -> str:
    match what, rest:
        case ("ChoiceTextEntryValue" | "ChoiceNumericEntryValue", _) if rest in placed.entered:
            return _piped(placed.entered[rest])
        case ("ChoiceGroup", ("SelectedChoices" | "SelectedChoicesTextEntry",)) if placed.chosen:
            boxes = placed.entered.values() if rest[0].endswith("TextEntry") else ()
            if () in placed.chosen:
                return " ".join(map(_piped, [placed.chosen[()], *boxes]))
        case ("ChoiceGroup", ("SelectedAnswers", row)) if (row,) in placed.chosen:
            return _piped(placed.chosen[row,])
    raise Unsupported(f"a question's {'/'.join([what, *rest])}")


def _fixed(given: object) -> str:
    words = to_text(text(given))
    if PIPE.search(words) or "{{" in words:
        raise Unsupported("wording that has piped text of its own")
    return words


def _piped(key: str) -> str:
    return f"{{{{{key}}}}}" if key else ""
