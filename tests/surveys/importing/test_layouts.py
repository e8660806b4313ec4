from datetime import UTC, datetime

import pandas as pd
import pytest
from django.core.management import CommandError

from surveys.core.codes import unpack_seconds
from surveys.core.importing.plan import Use
from surveys.core.importing.proposal import propose
from surveys.core.tables import read_source
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Identity, Study
from tests.surveys.core.test_tables import spss
from tests.surveys.importing import samples
from tests.surveys.importing.stored import answers, export, people, question, rows_of, scores

FINISH = datetime(2024, 3, 13, 14, 5, tzinfo=UTC)
TOOLS = [
    ("Qualtrics", samples.QUALTRICS, "Q1_1:Q1_2", "Q2", "R_a", "partial"),
    ("Qualtrics", samples.QUALTRICS_LEGACY, "Q1_1:Q1_2", "Q2", "R_a", "partial"),
    ("Google Forms", samples.GOOGLE_FORMS, None, "Pet?", None, "complete"),
    ("LimeSurvey", samples.LIMESURVEY, None, "pet", "1", "partial"),
    ("SurveyMonkey", samples.SURVEYMONKEY, None, "Pet?", "101", "complete"),
    ("REDCap", samples.REDCAP, "e1,e2", "pet___1", "1", "partial"),
    ("MTurk", samples.MTURK, "Answer.E1:Answer.E2", "Answer.pet", "A1", "complete"),
]


@pytest.mark.parametrize(
    ("tool", "text", "items", "pet", "first_id", "last"), TOOLS, ids=[each[0] for each in TOOLS]
)
def test_each_tools_export_gives_the_same_people(bring, tool, text, items, pet, first_id, last):
    proposal = propose(read_source(text.encode(), "export.csv"))
    plan = proposal.plan
    assert proposal.layout.tool == tool
    assert (len(plan.columns(Use.ITEM)), plan.columns(Use.QUESTION)) == (2, [pet])
    assert proposal.identifying
    assert {plan.uses[column] for column in proposal.identifying} == {Use.IGNORE}
    assert plan.inventory == (None if tool in ("REDCap", "MTurk") else "ipip-markers-50")

    items = items or ",".join(plan.columns(Use.ITEM))
    options = "--items", items, "--questions", pet, "--inventory", "ipip-markers-50"
    bring(text, *options)
    assert "Added 0 people" in bring(text, *options)
    assert scores("E")[:2] == [5, 2]
    assert [person.status for person in people()] == ["complete", "complete", last]
    assert [person.included for person in people()] == [True, True, last == "complete"]
    assert people()[0].finished_at == FINISH
    assert answers(pet)[2] == ""
    kept = Identity.objects.order_by("id").values_list("external_id", "details").first()
    assert kept == (first_id and (first_id, {}))


def test_identifying_columns_and_text_are_kept_when_asked_for(bring):
    bring(samples.QUALTRICS, "--items", "Q1_1", "--keep", "RecipientEmail", "--text", "Q2")
    assert people()[0].identity.details == {"RecipientEmail": "ann@example.org"}
    assert [[each.text for each in one.texts.all()] for one in people()] == [["Cat"], ["Dog"], []]


def test_spss_labels_become_wording_and_option_labels(bring, tmp_path):
    frame = pd.DataFrame({"a": [1, 2], "vote": [0, 1]})
    labels = {"vote": {0: "No", 1: "Yes"}}
    spss(tmp_path, frame, column_labels=["A", "Did you vote?"], variable_value_labels=labels)
    bring(tmp_path / "data.sav", "--items", "a", "--questions", "vote")
    assert question("vote").text == "Did you vote?"
    assert [(o.value, o.label) for o in question("vote").options] == [("0", "No"), ("1", "Yes")]


def test_its_own_export_comes_back_with_its_marks(bring, study, tmp_path):
    add_simulated(study=study, people=12, careless=0.5, seed=1)
    exported = export(tmp_path, "s")
    keys = list(study.versions.get().questionnaire.positions)
    bring(exported, "--items", f"{keys[0]}:{keys[20]}", "--questions", f"{keys[21]}:{keys[-1]}")
    before, after = rows_of(exported), rows_of(export(tmp_path, "data"))
    for row in before + after:
        del row["response_id"]
    assert after == before
    assert {person.included for person in people()} == {True, False}
    assert Study.objects.get(slug="data").has_simulated


@pytest.mark.parametrize(
    "spelt",
    [
        "2024-03-13T15:05:00+01:00",
        "13.03.2024 14:05",
        "3/13/24 2:05 PM",
        "13 Mar 2024 14:05",
        "45364.586805556",
        "1710338700",
    ],
)
def test_dates_are_read_in_any_spelling(bring, spelt):
    bring(f"a,when\n1,{spelt}\n2,", "--items", "a", "--finished", "when")
    assert [(one.started_at, one.finished_at) for one in people()] == [(None, FINISH), (None, None)]


def test_day_and_month_are_never_guessed(bring):
    text = "Timestamp,a\n01/02/2024 10:00,1"
    with pytest.raises(CommandError, match=r"Row 2, column Timestamp .* either way round"):
        bring(text, "--items", "a", "--finished", "Timestamp")
    assert "dates in Timestamp were left out" in bring(text, "--items", "a")
    assert people().get().finished_at is None
    bring(text, "--items", "a", "--date-order", "dmy", "--time-zone", "Asia/Tokyo", study="told")
    assert people("told").get().finished_at == datetime(2024, 2, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("names", "cells", "options"),
    [
        ("t1,t2", "30000,4500", ()),
        ("t1,t2", "30,4.5", ()),
        ("t1_ms,t2_min", "30000,0.075", ()),
        ("t1,t2", "0.5,0.075", ("--time-unit", "min")),
    ],
)
def test_times_are_stored_in_seconds(bring, names, cells, options):
    bring(f"a,{names}\n1,{cells}", "--items", "a", "--times", names, *options)
    assert unpack_seconds(people().get().page_seconds) == (30, 4.5)


@pytest.mark.parametrize(("last", "use"), [(5, Use.ITEM), (4, Use.DEMOGRAPHIC)])
def test_a_demographic_name_rated_like_its_neighbours_is_an_item(last, use):
    rows = [f"{n},{min(n, last)},{6 - n},{n},cat" for n in range(1, 6)] + ["1,1,1,1,dog"]
    text = "\n".join(["Folk,Country,Jazz,Gender,Pet", *rows])
    uses = propose(read_source(text.encode(), "music.csv")).plan.uses
    assert (uses["Country"], uses["Gender"]) == (use, Use.DEMOGRAPHIC)
