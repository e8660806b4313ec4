"""Header rows, marks and dates that particular tools write."""

from datetime import UTC, datetime

import pandas as pd
import pytest
from django.core.management import CommandError

from surveys.core.tables import read_source
from tests.surveys.core.test_tables import cells, spss, workbook
from tests.surveys.importing.stored import answers, people, question

SOSCI = """CASE;QUESTNNR;MODE;STARTED;A1;A2;LASTDATA;FINISHED
{wording}11;base;interview;2024-05-01 10:00:00;1;-9;2024-05-01 10:05:00;{yes}
12;base;interview;2024-05-01 11:00:00;3;2;2024-05-01 11:01:00;{no}
13;base;debug;2024-05-01 12:00:00;5;5;2024-05-01 12:01:00;{yes}
14;base;pretest;2024-05-01 12:00:00;5;5;2024-05-01 12:01:00;{yes}
"""
SOSCI_WORDING = "Interview number;Questionnaire;Mode;Start;Mood: calm;Mood: sad;Last change;Done?\n"


@pytest.mark.parametrize(
    ("wording", "yes", "no"), [("", "T", "F"), (SOSCI_WORDING, 1, 0), ("", "TRUE", "FALSE")]
)
def test_sosci_survey_loses_its_tests_and_marks_the_unfinished(bring, wording, yes, no):
    said = bring(SOSCI.format(wording=wording, yes=yes, no=no), "--items", "A1:A2")
    found = [(one.identity.external_id, one.status) for one in people()]
    assert found == [("11", "complete"), ("12", "partial")]
    assert answers("A2") == ["", "2"]
    assert people()[0].finished_at == datetime(2024, 5, 1, 10, 5, tzinfo=UTC)
    assert "left out: rows" in said


def test_mturks_rejected_rows_are_kept_but_not_analysed(bring):
    text = "HITId,AssignmentId,AssignmentStatus,Answer.a\nH,A,Approved,1\nH,B,Rejected,2"
    assert "excluded from the analysis: row 3" in bring(text, "--items", "Answer.a")
    assert [(one.included, one.review_note) for one in people()] == [
        (True, ""),
        (False, "The assignment was rejected on MTurk."),
    ]


@pytest.mark.parametrize(
    "names",
    ["record_id,redcap_event_name", "Record ID,Event Name", "study_id,redcap_repeat_instance"],
)
def test_a_longitudinal_redcap_file_is_named_as_one(bring, names):
    with pytest.raises(CommandError, match=r"Rows 2 and 4 are both record 1\. .* longitudinal"):
        bring(f"{names},a\n1,1,3\n2,1,4\n1,2,5", "--items", "a", "--all-new")
    assert "Added 2 people" in bring(f"{names},a\n1,1,3\n2,1,4", "--items", "a")


@pytest.mark.parametrize(
    ("time", "zone"),
    [
        ("10:05:00 AM AST", "UTC"),
        ("10:05:00 a. m. AST", "UTC"),
        ("6:05:00 AM PST", "Asia/Manila"),
        ("11:35:00 AM NDT", "UTC"),
        ("9:05:00 AM EST", "America/New_York"),
        ("7:35:00 PM IST", "Asia/Kolkata"),
        ("7:35:00 PM GMT+5:30", "UTC"),
    ],
)
def test_google_forms_dates_are_read_in_their_zone(bring, time, zone):
    bring(f"Timestamp,a\n2024/03/13 {time},1", "--items", "a", "--time-zone", zone)
    assert people().get().finished_at == datetime(2024, 3, 13, 14, 5, tzinfo=UTC)


def test_a_zone_with_several_meanings_is_asked_about(bring):
    said = bring("Timestamp,a\n2024/03/13 7:35:00 PM IST,1", "--items", "a")
    assert "which time zone IST is. To name it, pass `--time-zone" in said


@pytest.mark.parametrize("expected", [(), ("a",)])
@pytest.mark.parametrize(
    "rows",
    [
        [["", "Rate your day", "Rate your week"], [1, 2, 3], [2, 4, 5]],
        [["Person", "Day", "Week"], [1, 2, 3], [2, 4, 5]],
        [["Do you smoke?", "I am calm", "I am sad"], *[["No", "Agree", "Disagree"]] * 6],
    ],
)
def test_a_row_under_the_names_is_their_wording(rows, expected):
    rows = [["id", "a", "b"], *rows]
    text = "\n".join(",".join(map(str, row)) for row in rows).encode()
    for content in (text, b"Wave 1\n\n" + text, workbook(S=rows)):
        source = read_source(content, "file", expected=expected)
        assert (source.wording["a"], len(source.cells)) == (rows[1][1], len(rows) - 2)
        assert "wording, not as a person" in source.notes[0]


@pytest.mark.parametrize(
    "first", ["x,NA,N/A", "x,Don't know,Prefer not to say", "x,twenty one,4", "x,none,lots"]
)
def test_a_first_person_with_odd_answers_is_still_a_person(first):
    assert len(cells(f"who,a,b\n{first}\ny,1,2\nz,3,4".encode())["who"]) == 3


@pytest.mark.parametrize("title", ["", "Wave 1\n", "Exported,today\n\n"])
@pytest.mark.parametrize("numbers", [("1", "2", "3"), ("x", "y", "z")])
def test_a_header_with_blank_cells_is_still_the_header(title, numbers):
    rows = "".join(f"{number},Tea,Milk,Juice,Yes\n" for number in numbers)
    table = cells(f"{title}Who,Drinks?,,,Adult\n{rows}".encode())
    assert list(table) == ["Who", "Drinks?", "Column 3", "Column 4", "Adult"]
    assert table["Who"] == list(numbers)


def test_numbers_may_be_names_below_a_title():
    assert list(cells(b"Wave 1,spring,,,\nid,a,b,1,2\nx,y,z,1,2\nw,y,z,1,2")) == ["id", *"ab12"]


@pytest.mark.parametrize(
    "labels",
    [
        {"f": "Female", "m": "Male"},
        {"Y": "Smokes", "N": "Does not smoke"},
        {"no": "Never smoked", "yes": "Smokes"},
        {"01": "North", "1": "South"},
        {"01": "North", "02": "South"},
        {"a long code here": "One", "another long code": "Two"},
    ],
)
def test_spss_labels_on_text_codes_are_kept(bring, tmp_path, labels):
    frame = pd.DataFrame({"a": [1, 2], "q": list(labels)})
    spss(tmp_path, frame, variable_value_labels={"q": labels})
    bring(tmp_path / "data.sav", "--items", "a", "--questions", "q")
    assert {option.value: option.label for option in question("q").options} == labels
