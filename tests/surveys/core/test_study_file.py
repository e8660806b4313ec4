import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surveys.core.editing import settle_inventory
from surveys.core.errors import InputError
from surveys.core.history import History
from surveys.core.instruments import TEMPLATES, load_template
from surveys.core.question import Role
from surveys.core.study_file import decode, read_questionnaire, write_questionnaire
from tests.support import ROOT
from tests.surveys.core.questionnaires import PETS, pets, questionnaires


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_round_trips_with_its_scale_written_once(name):
    text = write_questionnaire(load_template(name))
    assert read_questionnaire(text) == load_template(name)
    # The two voting items have a list of their own, and a way out has a later code than its place.
    assert text.count('"Neither inaccurate nor accurate"') == 1 + 2 * (name == "persense")
    assert 'code = 1, label = "Very inaccurate"' not in text


@given(questionnaires())
def test_any_questionnaire_round_trips_alone_and_into_its_own_study(questionnaire):
    for history in (History(), History([questionnaire])):
        text = write_questionnaire(questionnaire, history)
        assert read_questionnaire(text, history) == read_questionnaire(text) == questionnaire


def test_imported_options_that_share_a_label_round_trip_and_block_no_edit():
    twins = pets('"Cat", "Dog", "Fish"', '{code=1, label="Other"}, "Dog", {code=3, label="Other"}')
    assert read_questionnaire(write_questionnaire(twins)) == twins
    History([twins]).check(twins)


def test_what_is_left_out_is_implied():
    read = pets('"Fish"', '"Prefer not to say"')
    assert [q.role for q in read.questions] == ["item", "question", "question", "repeat"]
    assert (read.question("talk").ordered, read.question("pet").ordered) == (True, False)
    assert read.question("talk_again").text == "I talk a lot."
    assert read.question("walks").show_if.codes == (2,)
    assert [option.declines for option in read.question("pet").options] == [False, False, True]


def test_a_file_saved_on_windows_reads_the_same():
    saved = PETS.replace("\n", "\r\n").encode("utf-8-sig")
    assert read_questionnaire(decode(saved)) == pets()


def test_labels_keep_their_published_codes_and_new_ones_get_unused_codes():
    history = History([pets(), pets(', "Fish"')])
    read = pets('"Cat", "Dog", "Fish"', '"Bird", "Dog", "Fish"', history)
    assert read.question("pet").labels == {4: "Bird", 2: "Dog", 3: "Fish"}


def test_a_drafted_correction_is_written_with_its_code():
    history = History([pets()])
    corrected = pets('"Cat"', '{ code = 1, label = "A cat" }', history)
    assert read_questionnaire(write_questionnaire(corrected, history), history) == corrected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('text = "Which pet?"', "text = Which", "line 14, column 8"),
        ('text = "Which pet?"', "", "Line 12, question 2 (pet): `text` is missing"),
        ('options = ["Cat"', 'Option = ["Cat"', "(pet): `Option` is not a setting here. Did you"),
        ('"Fish"', '"Cat"', "(pet): Two options have the label “Cat”"),
        ('"Fish"', '{ label = "Fish", code = 300 }', "(pet): `options.2.code`"),
        ('["Dog"]', '["dog"]', "Line 17, question 3 (walks): `show_if_answers` has “dog”"),
        ('show_if = "pet"', 'show_if = "later"', "no earlier question has that key"),
        ('key = "walks"', 'key = "pet"', "question 3 (pet): An earlier question has the key"),
        ('trait = "E"', 'trait = "X"', "question 1 (talk): It is scored on 'X'"),
        ('scale = "agree"', 'scale = "x"', "no 'x' under [scales]"),
        ('repeats = "talk"', 'repeats = "talk"\ndebrief = "Bye"', "belongs at the top"),
        ('title = "Pets"', "", "`title`: Field required"),
        ("Which pet?", r"a\u0000", "NUL"),
        ('"Pets"', "[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_names_the_place(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        pets(old, new)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"#" * 2_000_001, "2 MB"), (b"\xe9", "UTF-8")],
    ids=["size", "encoding"],
)
def test_a_file_that_cannot_be_read_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        decode(content)


@settings(max_examples=300)
@given(st.data())
def test_a_value_of_any_wrong_type_is_refused_or_survives_a_round_trip(data):
    lines = PETS.splitlines()
    place = data.draw(st.sampled_from([n for n, line in enumerate(lines) if " = " in line]))
    values = ["1", "true", '""', "[]", "[[]]", "[1.5, nan]", "{}", "{ a = [] }", "2020-01-01"]
    lines[place] = f"{lines[place].split(' = ')[0]} = {data.draw(st.sampled_from(values))}"
    read = None
    with contextlib.suppress(InputError):
        read = read_questionnaire("\n".join(lines))
    assert read is None or read_questionnaire(write_questionnaire(read)) == read


def test_the_example_in_the_docs_is_a_working_questionnaire():
    page = (ROOT / "docs/reference/questionnaire-file.md").read_text(encoding="utf-8")
    read = settle_inventory(read_questionnaire(re.search(r"```toml\n(.*?)```", page, re.S)[1]))
    assert read.inventory == "ipip-markers-50"
    assert {question.role for question in read.questions} == set(Role)
