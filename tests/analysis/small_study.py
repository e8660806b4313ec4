"""A study with few questions, so that its whole grid trains in a moment."""

from surveys.core.instruments import load_template
from surveys.core.question import Role
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Study
from surveys.studies.services import create_study

KEYS = ("backyard", "travel_ban")


def small_study(owner, people=40, keys=KEYS, slug="small"):
    template = load_template("persense")
    kept = [each for each in template.questions if each.role is Role.ITEM or each.key in keys]
    questionnaire = template.replace(questions=kept)
    study = create_study(
        slug=slug, questionnaire=questionnaire, owner=owner, state=Study.State.OPEN
    )
    if people:
        add_simulated(study=study, people=people, careless=0, signal=3)
    return study
