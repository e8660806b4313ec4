"""Pages as a participant would see them, for answers that are stored nowhere."""

from collections.abc import Mapping

from surveys.core.kinds import Storage
from surveys.core.questionnaire import Questionnaire
from surveys.core.route import Route, VersionLayout
from surveys.core.values import Value, with_values
from surveys.taking.markup import sheet_html
from surveys.taking.sheet import Sheet
from surveys.web.languages import in_language_of


def preview_route(
    questionnaire: Questionnaire, answers: Mapping[str, int | float | str], seed: int = 0
) -> Route:
    """`answers` is by key: an option's code, a number or a text, as the question's kind has it.

    An assignment that it leaves out takes its first condition. `shown` lists the route's pages.
    """
    layout = VersionLayout(questionnaire)
    values = {at: Value(layout.questions[at].options[0].code) for at in layout.assignments}
    for key, answer in answers.items():
        position, storage = questionnaire.positions[key], questionnaire.question(key).storage
        if storage is Storage.TEXT:
            values[position] = Value(text=str(answer))
        elif storage is Storage.NUMBER:
            values[position] = Value(number=float(answer))
        else:
            values[position] = Value(int(answer))
    stored = with_values(questionnaire, bytes(questionnaire.answer_bytes), values)
    # Not through `route_for`, whose cache would keep this layout.
    return Route(layout, seed, stored, {at: value.text for at, value in values.items()})


def preview_html(route: Route, page: int) -> str:
    """A whole document for one of `route.shown`. It saves nothing, and has no buttons."""
    with in_language_of(route.layout.questionnaire):
        return sheet_html(Sheet(route, page), is_preview=True)
