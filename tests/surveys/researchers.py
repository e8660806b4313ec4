"""Fixtures that the tests of researchers' pages share."""

import pytest

from surveys.accounts.forms import (
    tries_at_account,
    tries_at_account_from_address,
    tries_from_address,
)
from surveys.accounts.views import resets_for_account
from surveys.models import Study
from surveys.studies.services import create_study
from tests.surveys.core.questionnaires import pets


@pytest.fixture
def study(owner):
    return create_study(slug="s", questionnaire=pets(), owner=owner, state=Study.State.OPEN)


@pytest.fixture
def respond(study):
    def add(status="complete", **fields):
        defaults = {"version": study.versions.first(), "answers": bytes([1, 2, 1, 1])}
        defaults["included"] = status == "complete" and fields.get("source") != "test"
        return study.responses.create(status=status, **defaults | fields)

    return add


@pytest.fixture(autouse=True)
def fresh_throttles():
    tries_from_address.reset()
    tries_at_account_from_address.reset()
    tries_at_account.reset()
    resets_for_account.reset()
