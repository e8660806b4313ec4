import pytest

from surveys.core.instruments import load_template
from surveys.core.question import Role
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Study
from surveys.studies.services import create_study


@pytest.fixture
def study(owner):
    """The default items, with five of the default questions and a sensitive one."""
    template = load_template("persense")
    questions = template.with_role(Role.QUESTION)
    plain = [each for each in questions if not each.sensitive and len(each.options) > 3][:5]
    sensitive = next(each for each in questions if each.sensitive)
    short = template.replace(questions=(*template.with_role(Role.ITEM), *plain, sensitive))
    return create_study(slug="s", questionnaire=short, owner=owner, state=Study.State.OPEN)


@pytest.fixture
def trained(study, run_jobs):
    add_simulated(study=study, people=150, careless=0, signal=2)
    run_jobs("live")
    return study
