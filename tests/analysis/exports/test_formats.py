"""Each format is read back by a program that shares no code with its writer."""

import codecs
import csv
import io
import json
import shutil
import subprocess
import tracemalloc
from datetime import datetime

import duckdb
import openpyxl
import pyarrow as pa
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from analysis.exports import excel, people
from analysis.exports.formats import write_plain_csv
from analysis.exports.registry import FORMATS, TABLES
from analysis.exports.services import build_table, export_table
from analysis.exports.table import Choices, Table, variable_names
from surveys.core.instruments import load_template
from surveys.core.paging import option_order, shown_order
from surveys.core.spreadsheet import as_text
from surveys.fieldwork.simulation import add_simulated
from surveys.studies.services import create_study
from tests.support import require


@pytest.fixture(autouse=True)
def one_person_per_chunk(monkeypatch):
    monkeypatch.setattr(people, "CELLS_PER_CHUNK", 1)


def exported(study, name, file_format="csv", **choices):
    download = export_table(
        study=study, name=name, file_format=file_format, choices=Choices(**choices)
    )
    return b"".join(download.content)


def rows_of(study, name, **choices):
    return json.loads(exported(study, name, "json", **choices))


def test_csv_opens_in_excel_with_accents_and_no_formula(awkward):
    content = exported(awkward, "responses", labels=True)
    assert content.startswith(codecs.BOM_UTF8)
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert [row["Hiphop, Rap"] for row in rows] == ["Low", "Café", "High"]
    assert [row["'=1+1"] for row in rows] == ["'=A1", "Quoted", ""]
    assert datetime.fromisoformat(rows[0]["started_at"]).utcoffset().total_seconds() == 0


def test_csv_gives_values_back_as_they_came(awkward):
    text = exported(awkward, "responses").decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    assert [row["status"] for row in rows] == ["complete", "complete", "partial"]
    assert [row["source"] for row in rows] == ["1", "0", ""]
    assert [row["Hiphop, Rap"] for row in rows] == ["-1", "0", "1"]
    assert [row["status_2"] for row in rows] == ["007", "1.50", ""]
    assert [row["'=1+1"] for row in rows] == ["'=2+2", 'a,"b"\nc', ""]


@given(st.lists(st.text(" -+=@\t\r\n1.ea'\",", min_size=1, max_size=5), min_size=1))
def test_both_csv_writers_guard_the_same_cells(cells):
    content = b"".join(write_plain_csv(Table("t", iter([pa.table({"x": cells})]))))
    rows = list(csv.reader(io.StringIO(content.decode(), newline="")))
    assert [row[0] for row in rows[1:]] == [as_text(cell) for cell in cells]


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(awkward):
    sheet = openpyxl.load_workbook(io.BytesIO(exported(awkward, "responses", "xlsx"))).active
    columns = {column[0].value: column[1:] for column in sheet.columns}
    assert [cell.value for cell in columns["Hiphop, Rap"]] == [-1, 0, 1]
    assert [cell.value for cell in columns["=1+1"]] == ["=2+2", 'a,"b"\nc', None]
    assert "f" not in {cell.data_type for row in sheet.rows for cell in row}


def test_xlsx_continues_on_another_sheet_past_excels_last_row(awkward, monkeypatch):
    monkeypatch.setattr(excel, "ROWS_PER_SHEET", 2)
    workbook = openpyxl.load_workbook(io.BytesIO(exported(awkward, "responses", "xlsx")))
    assert [sheet.max_row - 1 for sheet in workbook] == [2, 1]


def test_parquet_is_read_by_duckdb(awkward, tmp_path):
    path = tmp_path / "responses.parquet"
    path.write_bytes(exported(awkward, "responses", "parquet"))
    rows = duckdb.read_parquet(str(path)).select('"Hiphop, Rap", "=1+1", included').fetchall()
    assert rows == [(-1, "=2+2", True), (0, 'a,"b"\nc', False), (1, None, False)]


def test_sav_is_read_by_r_with_its_labels(awkward, tmp_path):
    rscript = require(shutil.which("Rscript"), "needs R")
    (tmp_path / "x.sav").write_bytes(exported(awkward, "responses", "sav"))
    script = """d <- foreign::read.spss("x.sav", reencode = FALSE)
    cat(as.character(d$Hiphop_Rap), attr(d, "variable.labels")[["Hiphop_Rap"]],
        trimws(d$status_2), sep = "|")"""
    read = subprocess.run([rscript, "-e", script], cwd=tmp_path, capture_output=True, check=True)
    assert read.stdout.decode() == "Low|Café|High|Ünïcode?|007|1.50|"


def test_sav_joins_chunks_whose_long_texts_differ_in_width(tmp_path):
    texts = ["é" * 400, "", "short", "x" * 3000]
    chunks = (pa.table({"text": [text], "n": [at]}) for at, text in enumerate(texts))
    (tmp_path / "x.sav").write_bytes(b"".join(FORMATS["sav"].write(Table("t", chunks))))
    frame, about = pyreadstat.read_sav(tmp_path / "x.sav")
    assert (about.number_rows, list(frame["text"]), list(frame["n"])) == (4, texts, [0, 1, 2, 3])


@given(st.lists(st.text(max_size=80), max_size=8))
def test_variable_names_are_legal_and_unique(columns):
    names = variable_names(columns)
    assert len({name.lower() for name in names}) == len(columns)
    assert all(n.isascii() and n.isidentifier() and n[0] != "_" and len(n) <= 64 for n in names)


@pytest.mark.parametrize("file_format", FORMATS)
def test_every_table_exports_from_empty_and_awkward_studies(study, awkward, file_format):
    for name in TABLES:
        for one, choices in [(study, {}), (awkward, {}), (awkward, {"long": True})]:
            content = exported(one, name, file_format, **choices)
            assert content
            assert b"PANEL-77" not in content
            assert name == "texts" or b"secret" not in content


def test_long_tables_have_a_row_per_person_and_measure(awkward):
    answers = rows_of(awkward, "responses", long=True, included_only=True)
    assert [(row["key"], row["value"]) for row in answers] == [
        ("Hiphop, Rap", "-1"),
        ("source", "1"),
        ("=1+1", "=2+2"),
        ("status_2", "007"),
    ]
    scores = rows_of(awkward, "scores", long=True)
    assert [(row["trait"], row["score"]) for row in scores] == [("T", -1), ("T", 0), ("T", None)]


def test_ids_come_only_when_asked_for(awkward):
    for name in ("responses", "scores", "quality", "times", "texts"):
        assert rows_of(awkward, name, identified=True)[0]["external_id"] == "PANEL-77"


def test_fused_answers_and_their_codebook_agree(awkward):
    awkward.fusions.create(question_key="source", groups=[{"name": "Ends", "codes": [1, 3]}])
    assert [row["source"] for row in rows_of(awkward, "responses")] == [1, 0, None]
    assert [row["source"] for row in rows_of(awkward, "responses", fused=True)] == [
        "-1+1",
        "0",
        None,
    ]
    codebook = [row for row in rows_of(awkward, "codebook", fused=True) if row["key"] == "source"]
    assert [(row["code"], row["label"]) for row in codebook] == [("-1+1", "Ends"), ("0", "Café")]
    assert [row["groups"] for row in rows_of(awkward, "fusions")] == ["-1+1"]


def test_someone_who_withdraws_during_a_download_is_left_out_of_the_rest(awkward):
    content = export_table(study=awkward, name="responses", file_format="json", choices=Choices())
    start = next(content.content)
    awkward.responses.filter(status="partial").delete()
    assert len(json.loads(start + b"".join(content.content))) == 2


@pytest.mark.parametrize("file_format", ["csv", "parquet"])
def test_memory_does_not_grow_with_the_study(study, monkeypatch, file_format):
    monkeypatch.setattr(people, "CELLS_PER_CHUNK", 25_000)

    def peak_after_adding(count):
        add_simulated(study=study, people=count)
        table = build_table(study, "responses", Choices())
        tracemalloc.start()
        assert sum(map(len, FORMATS[file_format].write(table)))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_after_adding(200)
    assert 1.5 * peak_after_adding(200) > peak_after_adding(1600)


def test_xlsx_memory_does_not_grow_with_the_rows():
    def peak(chunks):
        table = Table("t", iter([pa.table({"x": range(500)})] * chunks))
        tracemalloc.start()
        assert sum(map(len, excel.write_xlsx(table)))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert 1.5 * peak(1) > peak(16)


def test_orders_are_each_persons_own_while_columns_stay_in_questionnaire_order(owner):
    shuffled = load_template("persense").replace(shuffle_items=True, shuffle_options=True)
    study = create_study(slug="shuffled", questionnaire=shuffled, owner=owner)
    add_simulated(study=study, people=2)
    first, second = rows_of(study, "order")
    keys = list(shuffled.positions)
    assert list(first)[-len(keys) :] == keys
    seed = study.responses.get(pk=first["response_id"]).order_seed
    assert sorted(keys, key=first.get) == [keys[at] for at in shown_order(shuffled, seed)]
    assert sorted(keys, key=second.get) != sorted(keys, key=first.get)
    options = rows_of(study, "option_order")[0]
    shown = option_order(shuffled, shuffled.positions["backyard"], seed)
    assert options["backyard"].split("|") == [option.value for option in shown]
    assert options["neo_E1"] == "1|2|3|4|5"


def test_xlsx_holds_any_text_and_leaves_missing_values_empty():
    texts = ["<b>&amp;</b>", " two\nlines ", "bell\a", "_x0041_", "日本語 🙂", None]
    numbers = [1e-7, -2.5, 1e21, None, float("nan"), 0.1 + 0.2]
    chunk = pa.table({"text": texts, "number": numbers, "flag": [True, False, None] * 2})
    content = b"".join(excel.write_xlsx(Table("odd", iter([chunk[:2], chunk[2:]]))))
    _, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.values
    assert [text and unescape(text) for text, _, _ in rows] == texts
    # XlsxWriter keeps 16 significant digits, one more than Excel shows.
    assert [number for _, number, _ in rows] == [*numbers[:4], None, 0.3]
    assert [flag for _, _, flag in rows] == [True, False, None] * 2


def test_xlsx_takes_no_text_for_a_formula_a_link_or_markup():
    texts = ["=1+1", "{=1+1}", "https://example.org", "007", "<r><t>bold</t></r>", "<r>&</r>"]
    content = b"".join(excel.write_xlsx(Table("t", iter([pa.table({"=A1": texts})]))))
    cells = openpyxl.load_workbook(io.BytesIO(content)).active["A"]
    assert [cell.value for cell in cells] == ["=A1", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


@pytest.mark.parametrize("file_format", ["xlsx", "sav"])
def test_a_failed_or_abandoned_download_leaves_no_file(file_format, tmp_path, monkeypatch):
    def failing():
        yield pa.table({"x": [1]})
        raise ConnectionError

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(ConnectionError):
        FORMATS[file_format].write(Table("t", failing()))
    content = FORMATS[file_format].write(Table("t", iter([pa.table({"x": [1]})])))
    assert next(content)
    assert not list(tmp_path.iterdir())
    content.close()
