import io

import docx
import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils.html import escape

from analysis.core.inference.results import Table
from analysis.core.inference.specification import Specification
from analysis.core.inference.word import Manuscript
from analysis.exports.registry import REPORT_PARTS
from analysis.statistics.queries import result_of
from analysis.statistics.services import save_analysis
from analysis.training.services import train_now
from surveys.accounts.tokens import create_token
from surveys.models import Study
from tests.analysis.statistics.trial import trial_study

REPORT = "/studies/trial/exports/report/"
MODEL = Specification(method={"kind": "regression", "outcome": "risk", "steps": [["age"], ["E"]]})


def opened(content):
    return docx.Document(io.BytesIO(content))


def text_of(document):
    return "\n".join(paragraph.text for paragraph in document.paragraphs)


def cells_of(table):
    return [[cell.text for cell in dict.fromkeys(row.cells)] for row in table.rows]


def test_an_analysis_downloads_with_its_sentence_and_tables(owner, owner_client, tmp_path):
    study = trial_study(owner)
    query = {"outcome": "risk", "step1": "age", "step2": "E", "docx": 1}
    from_page = opened(owner_client.get("/studies/trial/statistics/regression/", query).content)
    steps = ["--outcome", "risk", "--step", "age", "--step", "E", "--word", tmp_path / "a.docx"]
    call_command("regress", "trial", *steps, stdout=io.StringIO(), stderr=io.StringIO())
    result = result_of(study, MODEL)
    for document in (from_page, docx.Document(tmp_path / "a.docx")):
        assert result.sentence in text_of(document)
        assert list(map(cells_of, document.tables)) == [[t.columns, *t.rows] for t in result.tables]
    assert study.events.filter(action="export").count() == 2


def test_the_report_holds_every_part_and_says_what_is_simulated(owner, owner_client):
    study = trial_study(owner)
    save_analysis(study=study, name="H1", asked=MODEL, user=owner)
    train_now(study=study, models="live")
    Study.objects.update(has_simulated=True)
    report = text_of(opened(owner_client.get(REPORT, {"format": "docx"}).getvalue()))
    assert "Participants. Of 200 people who started" in report
    for title in ("H1 (exploratory)", "Reliability of the scales", "Pattern loadings", "Verdicts"):
        assert title in report
    assert "skill is the held-out R²" in report
    html = owner_client.get(REPORT).getvalue().decode()
    assert escape(result_of(study, MODEL).sentence) in html
    api = Client(headers={"Authorization": f"Bearer {create_token(user=owner, name='t')}"})
    for part in REPORT_PARTS:
        text = text_of(opened(api.get("/api/studies/trial/report", {"part": part}).getvalue()))
        assert "Simulated data." in text
        assert len(text.splitlines()) > 3


def test_a_viewers_word_file_keeps_the_floor(owner, member, client):
    client.force_login(member(trial_study(owner, people=40)))
    document = opened(client.get(REPORT, {"part": "sample"}).getvalue())
    numbers, choices = map(cells_of, document.tables)
    assert numbers[1][-3:] == ["–"] * 3
    assert min(int(row[1]) for row in choices[1:] if len(row) > 1) >= 10


def test_a_part_needs_a_word_file(study):
    with pytest.raises(CommandError, match=r"FILE\.docx"):
        call_command("report", study.slug, "--part", "verdicts")


def test_only_statistical_symbols_are_italic_and_any_text_is_safe():
    manuscript = Manuscript("A\x00 <b>study</b>\x0b")
    manuscript.paragraph("Entering N and r gave ΔR² = .10, F(1, 9) = 2, p < .05, β = .3 (N = 11).")
    title, sentence = opened(manuscript.content()).paragraphs
    assert title.text == "A <b>study</b>"
    assert [run.text for run in sentence.runs if run.italic] == ["R", "F", "p", "N"]


def test_a_wide_table_continues_in_panels_and_loses_no_cell():
    columns = ["Variable", *map(str, range(30))]
    row = ["Name", *(f"[−.{n:02}, .99]" for n in range(30))]
    manuscript = Manuscript("Wide")
    manuscript.table(Table("Correlations", columns, [row]))
    document = opened(manuscript.content())
    assert "Table 1 (continued)" in text_of(document)
    assert [cell for table in document.tables for cell in cells_of(table)[1][1:]] == row[1:]
