import csv
import io
import random

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.core.errors import InputError
from surveys.core.instruments import load_inventory
from surveys.core.spreadsheet import write_csv
from surveys.core.tables import find_column, read_source, read_table, select_columns
from surveys.core.tables.cells import codes_for, numbers_in

CLEAN = 'id,E1,note\n1,4,"Café, très bien"\n2,,Müller\n3,5,\n'
CELLS = {"id": ["1", "2", "3"], "E1": ["4", "", "5"], "note": ["Café, très bien", "Müller", ""]}
SAVED_AS = {
    "clean": CLEAN.encode(),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "windows": CLEAN.replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "decomposed": CLEAN.replace("é", "e\u0301").encode(),
    "semicolons": "id;E1;note\n1;4;Café, très bien\n2;;Müller\n3;5;".encode(),
    "sep line": "sep=;\nid;E1;note\n1;4;Café, très bien\n2;;Müller\n3;5;".encode(),
    "tabs": "id\tE1\tnote\n1\t4\tCafé, très bien\n2\t\tMüller\n3\t5\t\n".encode(),
    "spaces": 'id , E1 , note\n1 , 4, "Café, très bien"\n2, , Müller \n3, 5, \n'.encode(),
    "title": f"Wave 1, spring\n\n{CLEAN}".encode(),
    "padded title": f"Wave 1,,\nExported,today,\n,,\n{CLEAN}".encode(),
    "blank rows": ("\n" + CLEAN.replace("\n2", "\n\n,,\n  \n2") + ",,\n\n").encode(),
    "trailing separator": CLEAN.replace("\n", ",\n").encode(),
}


def cells(content, expected=()):
    return read_table(content, "file", expected=expected).to_dict("list")


@pytest.mark.parametrize("late", ["5", "", " ", "10", "é", '"7"'])
def test_a_column_of_single_characters_may_hold_anything_further_down(late):
    digits = np.random.default_rng(0).choice(["3", "", "1", "z", "2"], 1100).tolist()
    # Long rows, so that the file is parsed in more than one block.
    rows = [f"{'x' * 4000},{cell}" for cell in [*digits, late]]
    column = read_source("\n".join(["note,E1", *rows]).encode(), "file").cells["E1"]
    expected = [*digits, late.strip(' "')]
    assert column.tolist() == expected
    assert column.cat.categories.tolist() == list(dict.fromkeys(["", *expected]))


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def spss(folder, frame, **labels):
    pyreadstat.write_sav(frame, folder / "data.sav", **labels)
    return (folder / "data.sav").read_bytes()


@pytest.mark.parametrize("expected", [(), ("e1",)])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(form, expected):
    assert cells(SAVED_AS[form], expected) == CELLS


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    table = read_table(b'Title\n\na,b\n1,"two\nlines"\n\n3,4\n', "file")
    assert table["b"].to_dict() == {4: "two\nlines", 6: "4"}


@pytest.mark.parametrize("expected", [(), ("act",)])
@pytest.mark.parametrize(
    "acts",
    [
        ["helping, a lot", "lying, badly"],
        ["helping", "lying, cheating, stealing", "so; what"],
        ["人を助ける、すぐに", "嘘をつく"],
    ],
)
def test_one_column_of_sentences_keeps_its_commas(acts, expected):
    for encoding in ("utf-8", "cp932"):
        assert cells("\n".join(["act", *acts]).encode(encoding), expected) == {"act": acts}


def test_a_long_essay_on_many_lines_is_one_cell():
    essay = 'I said "no", twice.\n\n' * 10_000 + "The end."
    saved = io.StringIO()
    csv.writer(saved).writerows([["text", "y"], [essay, "1"], ["short", "0"]])
    assert cells(saved.getvalue().encode()) == {"text": [essay, "short"], "y": ["1", "0"]}


def test_another_code_page_can_be_named():
    source = read_source("a,b\n1,Не знаю".encode("cp1251"), "file", encoding="cp1251")
    assert source.cells["b"].tolist() == ["Не знаю"]
    assert not source.notes


@pytest.mark.parametrize(
    ("word", "encoding"), [("mężczyzna", "cp1250"), ("Не знаю", "cp1251"), ("très", "cp1252")]
)
def test_a_guessed_code_page_is_named_with_the_letters_that_it_gives(word, encoding):
    source = read_source(f"a,b\n1,{word}\n".encode(encoding), "file")
    (note,) = map(str, source.notes)
    assert f"“{source.cells['b'].iloc[0]}”" in note
    assert "--encoding" in note
    assert not read_source(f"a,b\n1,{word}\n".encode(), "file").notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a,b\n,\n", "no rows below the header"),
        (b"1,2,2\n3,4,5\n", "Row 1 holds numbers"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells, but the header names 2"),
        (b"a,b,c\n1,2,3\n4,5,6\n7,8", "Row 4 has only 2 of 3 cells"),
        (b'a,b\n1,"open\n2,x\n3,y\n', "Row 2 opens a quotation mark"),
        (b'a,b\n1,"open\n2,x\n3,"y"\n', "Row 2 opens a quotation mark"),
        (b"%PDF-1.7", "is a PDF"),
        (b"PK\x03\x04 cut off", "damaged"),
        (b"$FL2 cut off", "damaged"),
    ],
)
def test_what_cannot_be_read_with_certainty_is_named(content, message):
    with pytest.raises(InputError, match=message):
        cells(content)


def test_a_workbook_reads_like_its_csv_from_the_sheet_with_the_data():
    rows = [["Wave 1"], [], ["id", "E1", "note"], [1, 4.0, "Café, très bien"], [2, None, " Müller"]]
    content = workbook(Notes=[["Read me"]], Data=[*rows, [3, "5"]], Empty=[])
    assert cells(content) == cells(content, ["E1"]) == CELLS
    assert read_table(content, "file").index.tolist() == [4, 5, 6]
    with pytest.raises(InputError, match="It has: Notes, Data, Empty"):
        read_source(content, "file", sheet="Wave 2")


def test_a_table_away_from_the_corner_of_its_sheet_keeps_its_rows():
    table = read_table(workbook(S=[[], [], [None, None, "a", "b"], [None, None, 1, 2]]), "file")
    assert table.to_dict("index") == {4: {"a": "1", "b": "2"}}


def test_spss_brings_its_labels(tmp_path):
    content = spss(
        tmp_path,
        pd.DataFrame({"E1": [1.0, 9.0, 2.5], "town": ["Zoë", "", "x"]}),
        column_labels=["Talk a lot", None],
        variable_value_labels={"E1": {1.0: "No"}},
        missing_ranges={"E1": [9]},
    )
    source = read_source(content, "file")
    assert cells(content) == {"E1": ["1", "2.5"], "town": ["Zoë", "x"]}
    assert (source.wording, source.value_labels) == ({"E1": "Talk a lot"}, {"E1": {"1": "No"}})


def test_columns_are_selected_by_names_that_hold_commas_and_colons():
    table = read_table(b'Pop,"Hiphop, Rap",Hiphop,Q: why,a,A,x,x\n1,2,3,4,5,6,7,8', "file")
    assert select_columns(table, "pop:Hiphop, Rap, Q: why") == ["Pop", "Hiphop, Rap", "Q: why"]
    assert select_columns(table, "Hiphop:Q: why,A") == ["Hiphop", "Q: why", "A"]
    with pytest.raises(InputError, match=r"Choose: x \(1\), x \(2\)"):
        find_column(table, "x")
    with pytest.raises(InputError, match=r"no column 'Hiphopp'\. Did you mean 'Hiphop'"):
        select_columns(table, "Pop:Hiphopp")


def column(*values):
    return pd.Series(values, index=range(2, len(values) + 2), name="E3")


def test_cells_become_codes_however_they_are_spelt():
    item = load_inventory("ipip-neo-50").items[0]
    spelt = column("4", "4.0", "4,0", " Very  Accurate ", "４", "", "NA", "-99.0")
    assert codes_for(item, spelt, missing="-99").tolist() == [4, 4, 4, 5, 4, 0, 0, 0]
    with pytest.raises(InputError) as refusal:
        codes_for(item, column("1", "7", "7"))
    assert str(refusal.value) == (
        "Row 3, column E3 holds 7, but this inventory runs from 1 to 5. "
        'If 7 means "no answer", pass `--missing 7`.'
    )


@pytest.mark.parametrize(
    "spelt",
    [
        ("1234.5", "-2.25", ""),
        ("1,234.5", "−2.25", "n/a"),
        ("1.234,5", "-2,25", "NaN"),
        ("1 234,5", "-2,250", "99"),
        ("1.2345e3", "-2.25", "99.0"),
    ],
)
def test_numbers_are_read_in_either_convention(spelt):
    np.testing.assert_equal(numbers_in(column(*spelt), missing="99"), [1234.5, -2.25, np.nan])


@pytest.mark.parametrize("cell", ["1,234", "inf", "1e999", "about 3", "#DIV/0!", "1.2.3", "1-2"])
def test_a_doubtful_number_names_its_cell(cell):
    with pytest.raises(InputError, match="Row 3, column E3 holds"):
        numbers_in(column("7", cell))


TEXT = st.text('ab =+-@,;\t|"\né日1', max_size=8).map(str.strip)


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=8))
def test_what_persense_writes_it_reads_back(rows):
    saved = io.StringIO()
    write_csv(saved, ["n", "first", "second"], ([n, *row] for n, row in enumerate(rows)))
    table = read_table(saved.getvalue().encode("utf-8-sig"), "file", expected=["first"])
    assert list(zip(table["first"], table["second"], strict=True)) == rows


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        filling = rng.choice([b"", b'"', b",", b";", b"\n", b"\r", b"\0", b"\t", rng.randbytes(2)])
        content[at : at + rng.choice([0, 1, len(filling), len(filling), 30])] = filling
    return bytes(content)


def test_a_damaged_file_gives_a_clean_table_or_a_message(tmp_path):
    rng, read = random.Random(6), 0
    binary = [workbook(S=[["a", "b"], [1, "x"]]), spss(tmp_path, pd.DataFrame(CELLS))]
    for content in [*SAVED_AS.values()] * 30 + binary * 100:
        try:
            table = read_table(damaged(content, rng), "file", expected=rng.choice([(), ["E1"]]))
        except InputError:
            continue
        read += 1
        assert table.columns.is_unique
        assert table.index.is_monotonic_increasing
        assert all(cell == cell.strip() and "\0" not in cell for cell in table.to_numpy().ravel())
    assert 100 < read < 700
