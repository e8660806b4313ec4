"""A question's choices, or a matrix's columns: their order, and who is offered each."""

from dataclasses import replace
from html import escape

from surveys.core.qualtrics.asking import Asking
from surveys.core.qualtrics.logic import read_logic
from surveys.core.qualtrics.loose import Table, count, table, text, texts, within
from surveys.core.qualtrics.orders import Order, advanced_order, all_shuffled
from surveys.core.qualtrics.placed import Choice, Placed
from surveys.core.qualtrics.report import Topic, Unsupported
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.truth import Truth, all_of, any_of, negate
from surveys.core.qualtrics.wording import read_wording


def read_rows(asking: Asking) -> tuple[list[Choice], bool]:
    """With whether they are shuffled."""
    asking.placed.choices, shuffled = _read(asking, "Choice", "Randomization")
    return asking.placed.choices, shuffled


def read_columns(asking: Asking) -> tuple[list[Choice], bool]:
    asking.placed.columns, shuffled = _read(asking, "Answer", "AnswerRandomization")
    return asking.placed.columns, shuffled


def listed(asking: Asking, given: object, order: object = None) -> list[Choice]:
    choices = table(given)
    ids = [one for one in dict.fromkeys(texts(order)) if one in choices] or list(choices)
    return [_choice(asking, one, choices[one]) for one in ids]


def carried_forward(state: State, locator: str) -> list[Choice]:
    """An earlier question's choices, each offered as the locator says."""
    scheme, _, address = locator.partition("?")[0].partition("://")
    name, side, mode, *cell = [*address.split("/"), "", ""]
    showings = state.showings(name) if scheme == "q" else []
    if not showings:
        raise Unsupported("a list that is not in the file, or not asked before it")
    of_columns = side == "AnswerGroup"
    return [
        replace(
            choice,
            offered=any_of(_is_carried(one, choice, mode, cell[0], of_columns) for one in showings),
            pinned=False,
        )
        for choice in (showings[-1].columns if of_columns else showings[-1].choices)
    ]


def _is_carried(placed: Placed, choice: Choice, mode: str, other: str, of_columns: bool) -> Truth:
    displayed = all_of([placed.shown, choice.offered])
    cells = {at[::-1] if of_columns else at: met for at, met in placed.selected.items()}
    selected = any_of(
        met for at, met in cells.items() if at[0] == choice.id and other in ("", at[-1])
    )
    for start, truth in (
        ("All", True),
        ("Displayed", displayed),
        ("NotDisplayed", negate(displayed)),
        ("Selected", selected if cells else None),
        ("Unselected", negate(selected) if cells else None),
    ):
        if mode.startswith(start) and truth is not None and "TextEntry" not in mode:
            return truth
    raise Unsupported(f"a question's {mode}")


def _read(asking: Asking, side: str, randomization: str) -> tuple[list[Choice], bool]:
    given = asking.given
    choices = []
    if locator := text(within(given, f"Dynamic{side}s").get("Locator")):
        try:
            carried = carried_forward(asking.state, locator)
        except Unsupported as what:
            raise Unsupported(f"Its choices are carried forward from {what}.") from None
        # Only the wording comes along, which a loop over these choices pipes in.
        choices = [
            replace(one, id=f"x{one.id}", given={"Display": one.given.get("Display")})
            for one in carried
        ]
    choices += listed(asking, given.get(f"{side}s"), given.get(f"{side}Order"))
    if given.get(f"{side}Groups"):
        asking.entry.change(Topic.LAYOUT, "Its choices are no longer grouped under headings.")
    by_id = {choice.id: choice for choice in choices}
    order = _order(asking, list(by_id), within(given, randomization))
    if not order.ids:
        raise Unsupported("It has no choices.")
    if order.subset:
        detail = f"Each person got {order.subset} of its choices at random. Now all get them all."
        asking.entry.lose(Topic.ORDER, detail)
    shuffled = len(order.moving) > 1
    arranged = [
        replace(by_id[one], pinned=shuffled and one not in order.moving) for one in order.ids
    ]
    return arranged, shuffled


def _order(asking: Asking, ids: list[str], given: Table) -> Order:
    advanced = within(given, "Advanced")
    if given.get("Type") == "ScaleReversal" or advanced.get("ScaleReversal"):
        asking.entry.change(Topic.ORDER, "Its scale is no longer reversed for some people.")
    match given.get("Type"):
        case "All":
            return all_shuffled(ids)
        case "SubSet":
            return all_shuffled(ids, count(given.get("TotalRandSubset")))
        case "Advanced":
            return advanced_order(ids, advanced)
    return Order(ids)


def _choice(asking: Asking, choice_id: str, given: object) -> Choice:
    state, entry = asking.state, asking.entry
    fields = given if isinstance(given, dict) else {"Display": given}
    html = text(fields.get("Display"))
    if picture := within(fields, "Image"):
        html += " " + picture_tag(picture.get("ImageLocation"), picture.get("Display"))
    if fields.get("InPageDisplayLogic"):
        entry.lose(Topic.LOGIC, "A choice appeared within the page. Now it is always offered.")
    offered = read_logic(state, entry, fields.get("DisplayLogic"))
    return Choice(choice_id, read_wording(state, entry, html, inline=True), fields, offered)


def picture_tag(name: object, description: object) -> str:
    """A picture from a Qualtrics library, as wording would hold it."""
    return f'<img src="{escape(text(name))}" alt="{escape(text(description))}">'
