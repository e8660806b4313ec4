"""When a fusion makes a verdict exploratory."""

import io

import pandas as pd
import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.core.prediction.targets import Group
from analysis.fusion.queries import fusion_record, question_named
from analysis.fusion.services import fuse, withdraw_plan
from analysis.fusion.workbench import preview_fusion, suggest_fusions
from analysis.prediction.verdicts import question_verdicts
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Response
from surveys.studies.simulated import remove_simulated
from tests.analysis.small_study import small_study

KEY = "travel_ban"
GROUPS = {
    "A": [Group("", (1, 3))],
    "renamed": [Group("For", (1, 3))],
    "B": [Group("", (1, 2))],
    "undo": [],
}


def add_real_people(study, people):
    add_simulated(study=study, people=people, careless=0)
    study.responses.update(source=Response.Source.IMPORTED)
    study.has_simulated = False
    study.save(update_fields=["has_simulated"])


def is_exploratory(study):
    study.refresh_from_db()
    return question_verdicts(study)[1].standing == "exploratory"


@pytest.fixture
def study(owner):
    study = small_study(owner, people=0)
    add_real_people(study, 60)
    return study


@pytest.mark.parametrize(
    ("steps", "exploratory"),
    [
        ("A answers", False),
        ("B A answers renamed", False),
        ("B A answers B", True),
        ("A answers undo", True),
        ("A answers B A", False),
        ("A undo answers A!", True),
        ("answers A", True),
        ("answers A undo", False),
        ("answers A A!", True),
        ("answers B A!", True),
        ("answers A! renamed", False),
        ("answers A! B!", True),
        ("answers A! undo", True),
        ("answers A! withdraw", True),
        ("answers A! withdraw withdraw renamed!", True),
        ("answers A! withdraw undo", False),
        ("simulate A", True),
        ("simulate B A clear answers", False),
    ],
)
def test_a_verdict_is_exploratory_unless_its_groups_are_the_plan(owner, steps, exploratory):
    """A step that ends in ! is declared as planned."""
    study = small_study(owner, people=0)
    actions = {
        "answers": lambda: add_real_people(study, 1),
        "simulate": lambda: add_simulated(study=study, people=1),
        "clear": lambda: remove_simulated(study=study, user=None),
        "withdraw": lambda: withdraw_plan(study=study, key=KEY),
    }
    for step in steps.split():
        if step in actions:
            actions[step]()
        else:
            fuse(study=study, key=KEY, groups=GROUPS[step.strip("!")], planned="!" in step)
    assert is_exploratory(study) == exploratory


def test_a_suggested_merge_cannot_be_declared_as_planned(study, owner_client):
    groups = suggest_fusions(study=study, question=question_named(study, KEY))[0].groups
    form = {f"option_{code}": n for n, group in enumerate(groups, 1) for code in group.codes}
    address = reverse("fusion", args=[study.slug, KEY])
    page = owner_client.post(address, form | {"planned": "on"}, follow=True)
    assert "saved, but as exploratory" in page.text
    assert is_exploratory(study)


def test_a_mistaken_plan_is_withdrawn_on_the_page(study, owner_client):
    fuse(study=study, key=KEY, groups=GROUPS["A"], planned=True)
    page = owner_client.get(reverse("question", args=[study.slug, KEY])).text
    assert "Declared as planned" in page
    assert "Withdraw the plan" in page
    address = reverse("fusion_restore", args=[study.slug, KEY])
    page = owner_client.post(address, {"withdraw": ""}, follow=True).text
    assert "withdrew the plan" in page
    assert "Declared as planned" not in page
    assert is_exploratory(study)


def test_the_export_lists_every_grouping_that_counts_as_tried(study, tmp_path):
    question = question_named(study, KEY)
    for name in ("A", "B"):
        preview_fusion(study=study, question=question, groups=GROUPS[name])
    call_command("fuse", study.slug, KEY, "1+3", "--planned", stderr=io.StringIO())
    call_command("fuse", study.slug, KEY, "1+3", "--not-planned", stderr=io.StringIO())
    suggest_fusions(study=study, question=question)
    study.fusions.create(question_key="removed from the draft", groups=[])
    file = tmp_path / "fusions.csv"
    call_command("export", study.slug, "--table=fusions", "--output", file, stderr=io.StringIO())
    table = pd.read_csv(file)
    assert table["groups"].nunique() == fusion_record(study, question).tried > 2
    assert set(table["kind"]) == {"saved", "previewed", "suggested"}
    saved = table.query("kind == 'saved'")[["basis", "from_data", "in_force"]]
    assert saved.values.tolist() == [["declared", True, False], ["withdrawn", True, True]]
