"""Adding to a study: nobody twice, and nobody lost."""

import pytest
from django.core.management import CommandError

from surveys.core.importing.plan import Plan, Use
from surveys.core.instruments import load_inventory
from surveys.core.sections import Section
from surveys.core.tables import read_source
from surveys.editor.section_services import add_section
from surveys.editor.services import publish
from surveys.fieldwork.simulation import add_simulated
from surveys.importing.people import NewResponses
from surveys.importing.services import StudyChanged, prepare_import, store_import
from surveys.models import Identity, Study
from tests.surveys.importing import samples
from tests.surveys.importing.stored import answers, options, people, question, ratings, scores

NAMES = [f"i{n}" for n in range(12)]
ITEMS = "--items", "i0:i11"
FIRST, LATER = ratings(20, 12), ratings(10, 12, seed=1)
CORRECTED = [*FIRST[:3], [FIRST[3][0] % 5 + 1, *FIRST[3][1:]], *FIRST[4:]]


@pytest.mark.parametrize(
    ("second", "added"),
    [
        (FIRST, 0),
        (FIRST + LATER, 10),
        (LATER + FIRST, 10),
        (FIRST + FIRST[:5], 5),
        ([*LATER, FIRST[0]], 11),
        ([FIRST[0]], 1),
    ],
)
def test_without_ids_only_new_people_are_added(bring, second, added):
    bring([NAMES, *FIRST], *ITEMS)
    bring([NAMES, *second], *ITEMS)
    assert people().count() == 20 + added


@pytest.mark.parametrize(
    ("first", "second", "matching"),
    [
        (FIRST, FIRST[:7], 7),
        (FIRST, sorted(FIRST), 20),
        (FIRST, sorted(FIRST + LATER), 20),
        (FIRST, FIRST[10:] + LATER, 10),
        (FIRST, CORRECTED + LATER, 20),
        (FIRST[:1], FIRST, 1),
    ],
)
def test_rows_that_only_match_are_left_to_the_user(bring, first, second, matching):
    bring([NAMES, *first], *ITEMS)
    with pytest.raises(CommandError, match=f"{matching} match .*`--skip-matching`.*`--all-new`"):
        bring([NAMES, *second], *ITEMS)
    with pytest.raises(CommandError, match="Choose one"):
        bring([NAMES, *second], "--skip-matching", "--all-new")
    assert people().count() == len(first)
    bring([NAMES, *second], "--skip-matching")
    assert people().count() == len(first) + len(second) - matching


def test_few_columns_do_not_make_strangers_the_same_people(bring):
    first, later = ratings(200, 2), ratings(200, 2, seed=1)
    for rows, total in ((first, 200), (later, 400), (first, 400), (first + later + [[1, 1]], 401)):
        bring([["a", "b"], *rows], "--items", "a:b")
        assert people().count() == total


def test_a_file_saved_again_adds_nothing_even_after_someone_was_erased(bring):
    bring("a,b\n1,2\n1,2\n3,4", "--items", "a:b")
    assert people().count() == 3
    people().last().delete()
    assert "Added 0" in bring("Wave 1\n\nB;A\n2,0;1\n2;1\n4;3\n", "--items", "a,b")
    assert "Added 3" in bring("a,b\n1,2\n1,2\n3,4", "--items", "a:b", "--all-new")


def test_with_ids_equal_answers_are_two_people_and_an_id_is_one(bring):
    chosen = "--items", "a", "--id", "id"
    bring("id,a\n007,1\nx,1", *chosen)
    bring("id,a\n8,1\n9,1", *chosen)
    said = bring("id,a\n10,\nX,2\n7,1\n9.0,1", *chosen)
    assert [one.identity.external_id for one in people()] == ["007", "x", "8", "9", "10"]
    assert answers("a") == ["1", "1", "1", "1", ""]
    assert people().last().status == "partial"
    assert "were kept: row 3" in said


def test_people_are_not_doubled_after_their_ids_were_purged(bring):
    table = [["id", *NAMES], *([f"p{n}", *row] for n, row in enumerate(FIRST + LATER))]
    bring(table[:21], *ITEMS, "--id", "id")
    Identity.objects.all().delete()
    bring(table, *ITEMS, "--id", "id")
    assert (people().count(), Identity.objects.count()) == (30, 10)


def test_doubtful_ids_are_refused(bring):
    with pytest.raises(CommandError, match="Rows 2 and 4 have the same ID, 1, in column id"):
        bring("id,a\n1,1\n2,2\n1,3", "--items", "a", "--id", "id")
    first, later = (
        [["id", *NAMES], *([n, *row] for n, row in enumerate(rows))] for rows in (FIRST, LATER)
    )
    bring(first, *ITEMS, "--id", "id")
    with pytest.raises(CommandError, match="already in the study, with other answers"):
        bring(later, *ITEMS, "--id", "id")


def test_someone_who_finished_since_the_last_export_is_completed(bring):
    bring(samples.REDCAP, "--items", "e1:e2")
    bring(samples.REDCAP.replace("[not completed],5,,,0", "2024-03-16 10:00:00,5,3,1,2"))
    assert answers("e2") == ["1", "4", "3"]
    assert [(one.status, one.included) for one in people()] == [("complete", True)] * 3


def test_new_options_and_columns_make_a_version_and_move_no_code(bring, keys):
    scored = "--items", "a:b", "--keys", keys("id,trait,key\na,T,+\nb,T,-")
    bring("a,b,pet,n\n1,4,dog,0\n3,2,fish,5", *scored, "--questions", "pet,n", "--scale", "1:5")
    before = question("pet").labels | {}
    bring("A,B,pet,n,age\n5,1,cat,2,30", *scored, "--questions", "age")
    assert Study.objects.get().versions.exclude(published_at=None).count() == 2
    assert question("pet").labels == before | {3: "cat"}
    assert (answers("pet"), answers("age")) == (["dog", "fish", "cat"], ["", "", "30"])
    assert (options("n"), scores("T")) == (["0", "2", "5"], [1.5, 3.5, 5])
    with pytest.raises(CommandError, match="Row 2, column pet holds 1, but its options are"):
        bring("a,b,pet\n1,1,1")


def test_a_yes_or_no_question_can_gain_an_option_without_an_order(bring):
    bring("a,voted\n1,Yes\n2,No", "--items", "a", "--questions", "voted")
    bring("a,voted\n3,Too young")
    assert (answers("voted"), question("voted").ordered) == (["Yes", "No", "Too young"], False)


def test_a_fielded_study_takes_its_own_keys_and_runs_its_checks(bring, study):
    text = "NEO_E1,attention_1,attention_2,other\nVery accurate,2,5,1\n1,4,1,1"
    with pytest.raises(CommandError, match="no question for other"):
        bring(text, "--items", "neo_e1,other", study="s")
    with pytest.raises(CommandError, match="runs from 1 to 5"):
        bring("neo_E1\n6", study="s")
    bring(text, "--items", "neo_e1", study="s")
    assert answers("neo_E1", "s") == ["5", "1"]
    assert [(one.status, one.included) for one in people("s")] == [
        ("complete", True),
        ("complete", False),
    ]
    assert study.versions.count() == 1


def test_a_fielded_study_takes_its_inventory_by_position(bring, study):
    table = [[f"Q{n}" for n in range(50)], *ratings(2, 50)]
    bring(table, "--items", "Q0:Q49", "--inventory", "ipip-neo-50", study="s")
    last = load_inventory("ipip-neo-50").items[-1]
    assert answers(last.key, "s") == [str(row[-1]) for row in table[1:]]


def test_real_people_do_not_join_simulated_ones(bring, study):
    add_simulated(study=study, people=2)
    with pytest.raises(CommandError, match="has simulated respondents"):
        bring("neo_E1\n1", "--items", "neo_E1", study="s")


def test_a_failure_while_storing_leaves_nothing(bring, monkeypatch):
    insert = NewResponses.insert

    def insert_then_fail(self, version):
        insert(self, version)
        raise OSError("disk full")

    monkeypatch.setattr(NewResponses, "insert", insert_then_fail)
    with pytest.raises(OSError, match="disk full"):
        bring("a\n1", "--items", "a")
    assert not Study.objects.exists()


def test_two_imports_of_one_file_at_once_add_it_once(bring):
    bring("a\n1", "--items", "a")
    prepared = prepare_import(
        source=read_source(b"a\n2\n3", "b.csv"),
        plan=Plan(uses={"a": Use.ITEM}),
        file_name="b.csv",
        study=Study.objects.get(),
        slug="data",
    )
    bring("a\n2\n3")
    with pytest.raises(StudyChanged):
        store_import(prepared=prepared)
    assert people().count() == 3


def test_a_new_column_joins_an_imported_study_that_has_been_given_sections(bring):
    bring([NAMES, *FIRST], *ITEMS)
    study = Study.objects.get()
    add_section(study=study, section=Section(key="end", title="Bye"), after="", user=None)
    publish(study=study, user=None)
    later = [[*row, "ab"[n % 2]] for n, row in enumerate(LATER)]
    bring([[*NAMES, "pet"], *later], *ITEMS, "--questions", "pet")
    assert (people().count(), question("pet").section) == (30, "questions")
