"""Stata, .xls and labelled text codes, and sheets that reach too far to be held."""

import io
import random
import re
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

from surveys.core.errors import InputError
from surveys.core.tables import read_source
from surveys.core.tables.extent import Extent
from tests.surveys.core.test_tables import CELLS, cells, damaged, workbook

SMALL = {(0, 0): "a", (0, 1): "b", (1, 0): 1, (1, 1): 2}


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def xls(**sheets):
    book, dated = xlwt.Workbook(), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    for title, values in sheets.items():
        sheet = book.add_sheet(title)
        sheet.visibility = int(title == "Hidden")
        for (row, column), value in values.items():
            sheet.write(row, column, value, *[dated] * isinstance(value, datetime))
    return saved(book)


def xlsx(values):
    book = openpyxl.Workbook()
    for (row, column), value in values.items():
        book.active.cell(row + 1, column + 1, value)
    return saved(book)


def placed(rows):
    return {(r, c): value for r, row in enumerate(rows) for c, value in enumerate(row)}


def rewritten(content, pattern, replacement):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, re.sub(pattern, replacement, part) if "sheet1" in name else part)
    return result.getvalue()


def test_xls_reads_like_xlsx():
    rows = [
        ["Wave 1"],
        [],
        ["id", "E1", "note", "when", "sure"],
        ["007", 4.0, "Café", datetime(2024, 3, 13, 14, 5), True],
        [2, 2.5, "", datetime(2024, 3, 14)],
    ]
    content = xls(Notes={(0, 0): "Read me"}, Data=placed(rows), Hidden=placed(rows * 2))
    assert cells(content) == cells(content, ["E1"]) == cells(workbook(Data=rows))
    assert cells(content)["when"][0] == "2024-03-13 14:05:00"
    assert read_source(content, "file").cells.index.tolist() == [4, 5]


def stata(version):
    frame = pd.DataFrame({"E1": [1, 2, None], "height": [1.1, 1.75, 2]}, dtype="float32")
    content = io.BytesIO()
    frame.assign(town=["Zoë", "", "x"]).to_stata(
        content,
        version=version,
        write_index=False,
        variable_labels={"E1": "Talk a lot"},
        value_labels={"E1": {1: "No", 2: "Yes"}},
    )
    return content.getvalue()


@pytest.mark.parametrize("version", [114, 117, 118, 119])
def test_stata_brings_its_labels(version):
    source = read_source(stata(version), "file")
    assert source.cells.to_dict("list") == {
        "E1": ["1", "2", ""],
        "height": ["1.1", "1.75", "2"],
        "town": ["Zoë", "", "x"],
    }
    assert source.wording == {"E1": "Talk a lot"}
    assert source.value_labels == {"E1": {"1": "No", "2": "Yes"}}


@pytest.mark.parametrize(
    ("write", "row", "column", "corner"),
    [
        (xlsx, 990_000, 99, "CV990001"),
        (xlsx, 990_000, 109, "DF990001"),
        (xlsx, 1_048_575, 16_383, "XFD1048576"),
        (lambda values: xls(S=values), 65_535, 255, "IV65536"),
    ],
)
def test_a_stray_cell_is_named(write, row, column, corner):
    with pytest.raises(InputError, match=f"as far as cell {corner}, but only 5 of"):
        cells(write(SMALL | {(row, column): "x"}))


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (rb'<c (r="\w+") (t="\w+")', rb"<c \2 \1"),
        (rb'r="(\w+)"', rb"r='\1'"),
        (rb'<c r="[AB][12]"', b"<c"),
        (rb"><", b">\n<"),
        (rb"(</?)(c|v|row)\b", rb"\1x:\2"),
    ],
)
def test_a_sheet_is_measured_however_its_xml_is_written(pattern, replacement):
    assert cells(rewritten(xlsx(SMALL), pattern, replacement)) == {"a": ["1"], "b": ["2"]}
    with pytest.raises(InputError, match="as far as cell CV50001"):
        cells(rewritten(xlsx(SMALL | {(50_000, 99): 1}), pattern, replacement))


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    content = rewritten(xlsx(SMALL | {(990_000, 99): 77}), b"<v>77</v>", b"")
    assert cells(content) == {"a": ["1"], "b": ["2"]}


def test_a_thin_diagonal_is_refused_and_a_full_sheet_past_the_limit_is_told_so():
    with pytest.raises(InputError, match="only 2,000 of its cells"):
        cells(xlsx({(n, n): 1 for n in range(2000)}))
    with pytest.raises(InputError, match="100,000,000 cells, which is the limit for a workbook"):
        Extent(set(range(25_000)), set(range(4_400)), filled=20_000_000).check("file")


@pytest.mark.parametrize(
    ("part", "kind"), [("content.xml", "OpenDocument"), ("xl/workbook.bin", "xlsb")]
)
def test_other_workbooks_are_named(part, kind):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(part, "")
    with pytest.raises(InputError, match=kind):
        cells(content.getvalue())


def test_a_damaged_file_is_read_or_refused(tmp_path):
    pyreadstat.write_dta(pd.DataFrame(CELLS), tmp_path / "data.dta")
    rng, refused = random.Random(1), 0
    for content in [xls(S=SMALL), (tmp_path / "data.dta").read_bytes()] * 100:
        try:
            assert cells(damaged(content, rng))
        except InputError:
            refused += 1
    assert 0 < refused < 200
