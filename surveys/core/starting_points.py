"""What a new study can start from."""

from functools import cache

from surveys.core.errors import InputError
from surveys.core.instruments import TEMPLATES, load_template, read_instrument
from surveys.core.kinds import Kind
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Section

STARTING_POINTS = ("blank", "big-five", *TEMPLATES)


@cache
def starting_point(name: str) -> Questionnaire:
    if name not in STARTING_POINTS:
        raise InputError(f"There is no template {name!r}. Choose {', '.join(STARTING_POINTS)}.")
    if name in TEMPLATES:
        return load_template(name)
    wording = read_instrument("starting-points")
    shared = {"consent": wording["consent"], "debrief": wording["debrief"]}
    if name == "blank":
        welcome = Question(
            key="welcome", text=wording["welcome"], kind=Kind.DISPLAY, section="start"
        )
        return Questionnaire(
            title="Survey",
            markdown=True,
            sections=(Section(key="start"),),
            questions=(welcome,),
            **shared,
        )
    # The markers are the form that has norms.
    form = load_template("persense-markers")
    items = form.with_role(Role.ITEM)
    return form.replace(title="Personality", sections=form.sections[:1], questions=items, **shared)
