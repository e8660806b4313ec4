"""One question of any type: its conversion, its script, and where its answers went."""

import re
from collections.abc import Callable

from surveys.core.conditions import Condition, Operator
from surveys.core.kinds import Kind
from surveys.core.qualtrics import entries, grids, lists
from surveys.core.qualtrics.asking import Asking
from surveys.core.qualtrics.choices import picture_tag
from surveys.core.qualtrics.draft import Part
from surveys.core.qualtrics.guesses import report_guesses
from surveys.core.qualtrics.logic import read_logic
from surveys.core.qualtrics.loose import Table, text
from surveys.core.qualtrics.placed import Placed
from surveys.core.qualtrics.report import Entry, Topic, Unsupported
from surveys.core.qualtrics.roles import with_roles
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.truth import Truth, all_of
from surveys.core.qualtrics.validation import add_custom_check
from surveys.core.qualtrics.wording import SCRIPT, summary

COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|//[^\n]*", re.S)
# What Qualtrics's editor puts into every script, without its comments and spaces.
EMPTY_HANDLER = re.compile(r"Qualtrics\.SurveyEngine\.addOn\w+\(function\(\)\{\}\)|;")
LOGIC = ("DisplayLogic", "InPageDisplayLogic")
UNSUPPORTED = {
    "HotSpot": "a hot spot",
    "HeatMap": "a heat map",
    "HL": "highlighting",
    "PGR": "pick, group and rank",
    "FileUpload": "a file upload",
    "Draw": "a signature",
    "Meta": "a record of the participant's browser",
}


def question_entry(state: State, name: str) -> Entry:
    if name not in state.report.entries:
        given = state.document.questions.get(name, {})
        known_by = [summary(given.get("DataExportTag")), summary(given.get("QuestionText"))]
        state.report.entry(name, " – ".join(filter(None, known_by))).is_question = True
    return state.report.entries[name]


def has_code(script: object) -> bool:
    """
    >>> has_code("Qualtrics.SurveyEngine.addOnload(function() { /*Place it here*/ });")
    False
    """
    return bool(EMPTY_HANDLER.sub("", "".join(COMMENT.sub("", text(script)).split())))


def convert_question(
    state: State, part: Part, name: str, *, reached: Truth, screens: bool
) -> Asking:
    """Adds it to `part`, whole or not at all. `reached` holds for those who did not skip it."""
    entry, given = question_entry(state, name), state.document.questions.get(name, {})
    state.spend()
    if has_code(given.get("QuestionJS")):
        entry.lose(Topic.SCRIPT, SCRIPT)
    convert = _converter(given)
    logic = [read_logic(state, entry, given.get(one)) for one in LOGIC]
    tag = text(given.get("DataExportTag")).strip() or name
    placed = Placed(state.scope, state.turn)
    asking = Asking(state, entry, given, tag, all_of([reached, *logic]), placed)
    convert(asking)
    placed.shown = _shown(asking)
    showings = {name: placed} | {f"{name}#{n}": one for n, one in asking.columns.items()}
    for showing_name, showing in showings.items():
        showing.shown = placed.shown
        state.placed[showing_name].append(showing)
    try:
        add_custom_check(asking)
        asking.questions = with_roles(asking, screens=screens)
        state.draft.add(part, *asking.questions)
    except Exception:
        for showing_name in showings:
            state.placed[showing_name].pop()
        raise
    state.draft.groups += asking.groups
    state.draft.variables |= asking.variables
    _report(asking)
    return asking


def _converter(given: Table) -> Callable[[Asking], None]:
    kind = text(given.get("QuestionType"))
    if not kind:
        raise Unsupported("The file does not say what it asks.")
    if kind not in CONVERTERS:
        raise Unsupported(f"PerSense has nothing like {UNSUPPORTED.get(kind, f'“{kind[:40]}”')}.")
    return CONVERTERS[kind]


def _shown(asking: Asking) -> Truth:
    if not asking.questions:
        return all_of([asking.state.path, asking.show_if])
    first = asking.questions[0]
    return Condition(key=first.group or first.key, operator=Operator.SHOWN)


def _report(asking: Asking) -> None:
    entry, given = asking.entry, asking.given
    if not asking.questions:
        return
    entry.key = entry.key or asking.questions[0].key
    first = asking.questions[0]
    if first.kind is not Kind.DISPLAY:
        entry.mention(Topic.DATA, f"Its key is {first.group or first.key}.")
    report_guesses(asking)
    if given.get("InPageDisplayLogic"):
        entry.change(Topic.LAYOUT, "It appeared within the page, and now comes on the next.")
    if given.get("DefaultChoices"):
        entry.change(Topic.LAYOUT, "It no longer starts with an answer filled in.")
    if given.get("GradingData"):
        entry.mention(Topic.SCORING, "Its points in Qualtrics's scoring do not come across.")
    if asking.show_if is False:
        entry.change(Topic.LOGIC, "Its condition is never met, so nobody is shown it.")


def _display(asking: Asking) -> None:
    given = asking.given
    html = "" if given.get("SubSelector") == "WOTXB" else text(given.get("QuestionText"))
    if asking.selector == "GRB" and given.get("Graphics"):
        html += f"<p>{picture_tag(given['Graphics'], given.get('GraphicsDescription'))}</p>"
    if asking.selector == "FLB":
        asking.entry.lose(Topic.MEDIA, "The file that it offered is in a Qualtrics library.")
    asking.show(asking.wording(html))


def _captcha(asking: Asking) -> None:
    detail = "There is no puzzle. PerSense flags signs of a bot in the review queue instead."
    asking.entry.change(Topic.SETTINGS, detail)


def _timer(asking: Asking) -> None:
    """Its block applies it, since it belongs to a page."""


CONVERTERS: dict[str, Callable[[Asking], None]] = {
    "DB": _display,
    "MC": lists.multiple_choice,
    "SS": lists.picture_scale,
    "DD": lists.drill_down,
    "RO": lists.ranking,
    "TE": entries.text_entry,
    "Slider": entries.slider,
    "CS": entries.constant_sum,
    "Matrix": grids.matrix,
    "SBS": grids.side_by_side,
    "Captcha": _captcha,
    "Timing": _timer,
}
