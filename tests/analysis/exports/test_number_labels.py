"""An option whose label is a number is never written as another number."""

import io
import json
from functools import partial

import pandas as pd
import pyreadstat
import pytest
from django.core.management import call_command

from analysis.exports.services import export_table
from analysis.exports.table import Choices
from surveys.core.history import History
from surveys.core.instruments import numbered_options
from surveys.core.question import IMPORTED, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.study_file import read_questionnaire, write_questionnaire
from surveys.models import Response, Study
from surveys.studies.services import create_study

AGES = [*map(str, range(18, 81)), "Prefer not to say"]


def question(labels, key="q", **fields):
    return Question(key=key, text=key, options=numbered_options(labels), **fields)


@pytest.fixture
def ages(owner):
    """Aged 80, 20 and undisclosed, with 0, 2 and 1 children."""
    asked = [
        question(["Low", "Middle", "High"], "item", role="item"),
        question(AGES, "age", role="demographic", ordered=True),
        question(["0", "1", "2"], "children"),
    ]
    questionnaire = Questionnaire(title="Ages", questions=asked)
    study = create_study(
        slug="ages", questionnaire=questionnaire, owner=owner, state=Study.State.OPEN
    )
    for codes in ([1, 63, 1], [2, 3, 3], [3, 64, 2]):
        fields = {"version": study.versions.get(), "status": "complete", "included": True}
        Response.objects.create(study=study, answers=bytes(codes), **fields)
    return study


def exported(study, name="responses", file_format="json", **choices):
    download = export_table(
        study=study, name=name, file_format=file_format, choices=Choices(**choices)
    )
    return b"".join(download.content)


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        (["5", "4", "3"], ["5", "4", "3"]),
        (["−1", "0", "+1"], ["-1", "0", "1"]),
        (["0", "1", "2 or more"], ["0", "1", "2 or more"]),
        (["0 = Never", "1 = Often", "Don't know"], ["0", "1", "Don't know"]),
        (["1,000", "2,000"], ["1,000", "2,000"]),
        (["5 - Cats", "5 - Dogs"], ["5 - Cats", "5 - Dogs"]),
        (["1", "2", "Prefer not to say"], ["1", "2", "3"]),
        (["18 to 24", "25 to 34"], ["1", "2"]),
    ],
)
def test_a_value_never_contradicts_its_label(labels, values):
    asked = Questionnaire(title="T", questions=[question(labels)])
    stored = asked.as_stored()
    assert {name for one in stored["questions"][0]["options"] for name in one} == {"code", "label"}
    from_file = read_questionnaire(write_questionnaire(asked))
    for each in (asked, Questionnaire.model_validate(stored), from_file):
        assert [option.value for option in each.question("q").options] == values


def test_an_imported_value_stays_as_its_file_wrote_it():
    assert [one.value for one in question(["18", "19"], origin=IMPORTED).options] == ["1", "2"]


def test_a_published_question_may_gain_a_number():
    before, after = (
        Questionnaire(title="T", questions=[question(labels)])
        for labels in (["None", "Some"], ["None", "Some", "100"])
    )
    History([before]).check(after)
    assert [option.value for option in after.question("q").options] == ["None", "Some", "100"]


@pytest.mark.parametrize(
    ("file_format", "read"),
    [
        ("csv", pd.read_csv),
        ("xlsx", partial(pd.read_excel, engine="openpyxl")),
        ("parquet", pd.read_parquet),
        ("json", pd.read_json),
    ],
)
def test_every_format_has_the_numbers(ages, file_format, read):
    table = read(io.BytesIO(exported(ages, file_format=file_format)))
    assert table["age"].tolist() == ["80", "20", "Prefer not to say"]
    assert table["children"].tolist() == [0, 2, 1]


def test_spss_the_long_table_and_the_codebook_have_the_numbers(ages):
    table, _ = pyreadstat.read_sav(io.BytesIO(exported(ages, file_format="sav")))
    assert table["age"].tolist()[:2] == [80, 20]
    assert [row["value"] for row in json.loads(exported(ages, long=True))[:3]] == ["1", "80", "0"]
    codebook = [row for row in json.loads(exported(ages, "codebook")) if row["key"] == "age"]
    assert [row["code"] for row in codebook] == AGES


def test_an_export_imports_back_into_its_questionnaire(ages, tmp_path):
    asked = ages.versions.get().questionnaire
    copy = create_study(slug="copy", questionnaire=asked, state=Study.State.OPEN)
    (tmp_path / "ages.csv").write_bytes(exported(ages, file_format="csv"))
    columns = ["--items", "item", "--questions", "children", "--demographics", "age"]
    call_command("import_responses", tmp_path / "ages.csv", "--study", "copy", *columns)
    then, now = (list(one.responses.order_by("id").values_list("answers")) for one in (ages, copy))
    assert now == then
