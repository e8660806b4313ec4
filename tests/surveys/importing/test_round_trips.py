"""What goes in comes out, and means the same when it goes in again."""

import pandas as pd
import pyreadstat
import pytest
from django.core.management import call_command

from tests.surveys.importing.stored import answers, export, people, question, rows_of, scores

HEADER = ["pid", "q1", "q2", "zero", "pet", "hours", "source", "Status", "included"]
ROWS = [
    ["z9", "1", "Agree", "0", "Café, crème", "1.5", "web", "single", "yes"],
    ["007", "99", "Disagree", "1", "None", "-2", "", "married", "no"],
    ["a1", "5", "", "0", "", "0.25", "test", "partial", "0"],
    ["3", "5", "Strongly agree", "-1", "cat", "10", "simulated", "single", "no"],
]
COLUMNS = ("--items", "q1:q2", "--questions", "zero:included")


@pytest.fixture
def imported(bring):
    table = pd.DataFrame(ROWS, columns=HEADER).to_csv(index=False)
    bring(table, *COLUMNS, "--id", "pid", "--missing", "99")


def cells(path):
    return [[row[name] for name in ("status", *HEADER[1:])] for row in rows_of(path)]


EXPECTED = [["complete", *("" if cell == "99" else cell for cell in row[1:])] for row in ROWS]


def test_an_export_has_the_cells_and_order_of_its_source_and_ids_only_if_asked(imported, tmp_path):
    path = export(tmp_path, "data")
    assert cells(path) == EXPECTED
    assert "z9" not in path.read_text(encoding="utf-8")
    call_command("export", "data", "--table", "responses", "--identified", "--output", path)
    assert [row["external_id"] for row in rows_of(path)] == [row[0] for row in ROWS]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "sav"])
def test_an_export_imports_unchanged_and_adds_nobody_to_its_own_study(
    imported, bring, tmp_path, ending
):
    people().filter(pk=people().last().pk).update(included=False)
    path = tmp_path / f"out.{ending}"
    call_command("export", "data", "--table", "responses", "--output", path)
    assert "Added 0 people" in bring(path)
    if ending != "sav":  # SPSS cannot have both status and Status
        bring(path, *COLUMNS, study="copy")
        assert cells(export(tmp_path, "copy")) == EXPECTED
        marks = list(people("copy").values_list("source", "included"))
        assert marks == [*[("imported", True)] * 3, ("imported", False)]


@pytest.mark.parametrize("code", [6, 9])
@pytest.mark.parametrize("form", ["spss", "numbered"])
def test_a_number_labelled_dont_know_is_no_step_of_the_scale(bring, keys, tmp_path, form, code):
    labels = {**{step: f"Step {'abcde'[step - 1]}" for step in range(1, 6)}, code: "Don't know"}
    frame, path = pd.DataFrame({"a": [1, 2, 3, 4, 5, code] * 5}), tmp_path / "wave"
    if form == "spss":
        pyreadstat.write_sav(frame, path, variable_value_labels={"a": labels})
    else:
        frame.map(lambda step: f"{step} - {labels[step]}").to_csv(path, index=False)
    bring(path, "--items", "a", "--keys", keys("id,trait,key\na,T,-"))
    expected = pytest.approx([5, 4, 3, 2, 1, float("nan")], nan_ok=True)
    assert scores("T")[:6] == expected
    assert answers("a")[5].startswith(str(code))
    bring([["a"], [answers("a")[5]], [2]], "--all-new")
    assert scores("T")[:6] == expected
    assert [option.declines for option in question("a").options] == [False] * 5 + [True]


@pytest.mark.parametrize(
    "steps",
    [
        ["1 - Does not apply", "2 - Applies partly", "3 - Applies fully"],
        ["1 - Disagree", "2 - Don't know", "3 - Agree"],
    ],
)
def test_such_words_are_a_step_where_the_scale_makes_them_one(bring, keys, steps):
    bring("\n".join(["a", *steps]), "--items", "a", "--keys", keys("id,trait,key\na,T,+"))
    assert scores("T") == [1, 2, 3]


def test_someone_excluded_since_an_earlier_export_caught_them_halfway_stays_excluded(bring):
    header = "response_id,status,included,source,external_id,a,b\n"
    bring(header + "1,partial,false,survey,x,1,\n2,complete,true,survey,y,2,2", "--items", "a:b")
    bring(header + "1,complete,false,survey,x,1,2\n2,complete,true,survey,y,2,2")
    stored = list(people().values_list("status", "included"))
    assert stored == [("complete", False), ("complete", True)]
