"""SPSS computes what PerSense does, and neither it nor Excel gets a text that was cut."""

import io
import json
import shutil
import subprocess

import openpyxl
import pyarrow as pa
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.exports.registry import FORMATS
from analysis.exports.spss import SEE_DOCUMENTS
from analysis.exports.spss_codes import Answer, spss_coding
from analysis.exports.table import Table
from surveys.accounts.tokens import create_token
from surveys.core.errors import InputError
from surveys.core.instruments import numbered_options
from surveys.core.question import Option, Question
from surveys.core.questionnaire import Questionnaire
from surveys.models import Response, Study
from surveys.studies.services import create_study
from tests.analysis.exports.conftest import options
from tests.analysis.exports.test_formats import exported, rows_of
from tests.keying import keyed
from tests.support import require

LONG_KEY, LONG_TEXT, LONG_LABEL = "k" * 70, "Größe 日本語 " * 40 + "end?", "word " * 40 + "end"


@pytest.fixture
def rated(owner):
    """Three people. The third declines every question."""
    words = options(*[(word, word) for word in ("Never", "Sometimes", "Often")])
    refusals = [Option(code=code, label=f"No {code}", declines=True) for code in range(4, 9)]
    questions = [
        Question(
            key="coded",
            text="C",
            role="item",
            options=numbered_options(["No", "Maybe", "Yes"], may_decline=True),
        ),
        Question(
            key="words",
            text="W",
            ordered=True,
            options=[*words, refusals[0].replace(source_value="No 4")],
        ),
        Question(
            key=LONG_KEY,
            text=LONG_TEXT,
            options=[*numbered_options([LONG_LABEL, "B", "C"]), *refusals],
        ),
    ]
    asked = keyed(Questionnaire(title="Rated", questions=questions), "T", ["coded"], ["coded"])
    facet = asked.scoring.scales[0].replace(key="F", name="Facet", reversed=(), method="sum")
    asked = asked.with_scoring(asked.scoring.replace(scales=(*asked.scoring.scales, facet)))
    study = create_study(slug="rated", questionnaire=asked, owner=owner, state=Study.State.OPEN)
    for codes in ([1, 1, 1], [2, 3, 3], [4, 4, 7]):
        Response.objects.create(study=study, version=study.versions.get(), answers=bytes(codes))
    return study


def test_no_answer_is_user_missing_and_ordered_words_are_numbers(rated):
    content = exported(rated, "responses", "sav")
    table, _ = pyreadstat.read_sav(io.BytesIO(content))
    assert table.iloc[:, -3:].mean().tolist() == [1.5, 2, 2]
    kept, about = pyreadstat.read_sav(io.BytesIO(content), user_missing=True)
    assert kept.iloc[2, -3:].tolist() == [4, -99, -102]
    labels = {1: "Never", 2: "Sometimes", 3: "Often", -99: "No 4"}
    assert about.variable_value_labels["words"] == labels
    codebook = [row for row in rows_of(rated, "codebook") if row["key"] == "words"]
    assert {row["spss_code"]: row["label"] for row in codebook} == labels


def test_r_takes_the_same_means(rated, tmp_path):
    rscript = require(shutil.which("Rscript"), "needs R")
    (tmp_path / "x.sav").write_bytes(exported(rated, "responses", "sav"))
    script = """d <- foreign::read.spss("x.sav", use.value.labels = FALSE, use.missings = TRUE)
    cat(sapply(tail(d, 3), mean, na.rm = TRUE))"""
    read = subprocess.run([rscript, "-e", script], cwd=tmp_path, capture_output=True, check=True)
    assert read.stdout.decode() == "1.5 2 2"


def test_the_codebook_and_the_scores_have_every_scale(rated):
    rows = [row for row in rows_of(rated, "codebook") if row["key"] == "coded"]
    assert [row["points"] for row in rows] == [1, 2, 3, None]
    assert {(row["scales"], row["reversed_in"]) for row in rows} == {("T|F", "T")}
    assert [(row["T"], row["F"]) for row in rows_of(rated, "scores")] == [
        (3, 1),
        (2, 2),
        (None, None),
    ]


@given(
    st.lists(
        st.sampled_from(["-99", "-1", "0", "1", "01", "2.5", "80", "a", "b", "c"]), unique=True
    ),
    st.integers(0, 5),
    st.booleans(),
)
def test_each_answer_has_its_own_code_and_only_no_answer_is_missing(values, declining, ordered):
    answers = [Answer(value, value, at < declining, None) for at, value in enumerate(values)]
    coding = spss_coding(answers, ordered=ordered)
    assert len(set(coding.codes.values())) == len(values)
    assert coding.missing == sorted(coding.codes[value] for value in values[:declining])
    if not {"1", "01"} <= set(values):
        numbers = [value for value in values[declining:] if not value.isalpha()]
        assert [coding.codes[value] for value in numbers] == list(map(float, numbers))


def test_long_labels_and_names_are_whole_in_the_documents(rated):
    _, about = pyreadstat.read_sav(io.BytesIO(exported(rated, "responses", "sav")))
    assert about.column_labels[-1].endswith(SEE_DOCUMENTS)
    assert about.variable_value_labels[about.column_names[-1]][1].endswith(SEE_DOCUMENTS)
    for whole in (LONG_KEY, LONG_TEXT, LONG_LABEL):
        assert whole in " ".join(about.notes)


def written(file_format, text):
    table = Table("t", iter([pa.table({"text": [text]})]))
    return io.BytesIO(b"".join(FORMATS[file_format].write(table)))


def test_a_text_is_whole_up_to_the_limit_and_refused_past_it():
    longest = "x" * 32_767
    assert pyreadstat.read_sav(written("sav", longest))[0]["text"][0] == longest
    assert openpyxl.load_workbook(written("xlsx", longest)).active["A2"].value == longest
    for file_format, text in [("sav", "é" * 16_384), ("xlsx", "🙂" * 16_384)]:
        with pytest.raises(InputError, match=r"32,768 .* does not fit in a cell.*Choose CSV"):
            written(file_format, text)


@pytest.mark.parametrize("file_format", ["xlsx", "sav"])
def test_the_page_and_the_api_explain_a_refusal(awkward, owner, owner_client, file_format):
    person = awkward.responses.get(included=True)
    person.texts.update(text="x" * 40_000)
    cause = f"A text of response {person.pk} in the column “text” has 40,000"
    address = f"/studies/awkward/exports/table/?table=texts&format={file_format}"
    assert cause in owner_client.get(address, follow=True).text
    headers = {"Authorization": f"Bearer {create_token(user=owner, name='test')}"}
    reply = owner_client.get(
        f"/api/studies/awkward/tables/texts?format={file_format}", headers=headers
    )
    assert reply.status_code in (400, 422)
    assert cause in json.dumps(reply.json(), ensure_ascii=False)
