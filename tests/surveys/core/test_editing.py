import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.core import editing
from surveys.core.changes import compare, unscored_versions
from surveys.core.editing import arranging, revising
from surveys.core.editing.arranging import Place, drop, move
from surveys.core.editing.blocks import Block
from surveys.core.errors import InputError
from surveys.core.history import History, Rewording
from surveys.core.instruments import load_template
from surveys.core.keys import LEGAL_KEY, key_problem, new_key
from surveys.core.norms import bundled_form, bundled_norm
from surveys.core.question import Option
from surveys.core.questionnaire import pool
from tests.experiment import EXPERIMENT, IS_MINOR, SUMS
from tests.surveys.core.questionnaires import pets

PUBLISHED = History([pets()])


def revise(questionnaire, key, question, history):
    return revising.revise(questionnaire, key, Block(questions=[question]), history)


def add(questionnaire, questions, history):
    questionnaire, end = arranging.at_the_end(questionnaire)
    return arranging.add(questionnaire, [Block(questions=questions)], history, end)[0]


@given(st.text(max_size=60))
def test_new_keys_are_legal_and_differ_in_more_than_case(text):
    first = new_key(text, [])
    second = new_key(text, [first.upper()])
    assert first != second
    assert LEGAL_KEY.fullmatch(first)
    assert LEGAL_KEY.fullmatch(second)


@pytest.mark.parametrize("key", ["Status", "response_id", "WITH", "if", "1st", "a b", "a_", "PET"])
def test_keys_that_would_break_an_export_are_refused(key):
    assert key_problem(key, ["pet"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Cat", "Dog"', '{code=2, label="Cat"}, {code=1, label="Dog"}', "do not retype"),
        ('"Cat", "Dog", "Fish"', '{code=1, label="fish"}, "Dog"', "do not retype"),
        ('options = ["Daily", "Rarely"]', 'role = "text"', "to or from free text"),
        ('"No", "Unsure", "Yes"', '"Yes", "Unsure", "No"', "as a scale"),
        ('"No", "Unsure", "Yes"', '"No", "Yes"', "as a scale"),
        ('"No", "Unsure", "Yes"', '"No", "Unsure", "Yes", "Very"', "as a scale"),
        ('"Fish"', '{label="Fish", value="9"}', "another value"),
        ('"Fish"', '{label="Bird", value="3"}', "exports show as '3'"),
        ('key = "walks"', 'key = "status"', "column that exports add"),
    ],
)
def test_a_change_of_meaning_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        PUBLISHED.check(pets(old, new, PUBLISHED))


def test_a_scale_may_gain_a_way_to_decline():
    edited = pets('"Yes"]', '"Yes", "Prefer not to say"]', PUBLISHED)
    PUBLISHED.check(edited)
    assert edited.question("talk").points == pets().question("talk").points


def test_rewordings_are_found_even_after_a_version_without_the_question():
    history = History([pets(), drop(pets(), ["walks"])])
    found = history.rewordings(pets("walk it", "feed it", history))
    assert found == [Rewording("walks", "Do you walk it?", "Do you feed it?")]


def experiment_with(key, **changes):
    def changed(parts):
        return [one.replace(**changes) if one.key == key else one for one in parts]

    return EXPERIMENT.replace(
        questions=changed(EXPERIMENT.questions), groups=changed(EXPERIMENT.groups)
    )


@pytest.mark.parametrize(
    ("key", "change"),
    [("risk", {"maximum": 10}), ("risk", {"minimum": 1}), ("split", {"total": 5})],
)
def test_a_published_slider_keeps_its_ends_and_a_sum_its_total(key, change):
    with pytest.raises(InputError, match="Save it as a new question"):
        History([EXPERIMENT]).check(experiment_with(key, **change))


@pytest.mark.parametrize(
    ("key", "edited"),
    [
        ("risk", experiment_with("risk", marks=["Surely", "Never"])),
        ("mood_1", experiment_with("mood_1", lead_in="My partner …")),
        ("age", experiment_with("age", kind="slider", maximum=10)),
        ("outcome", experiment_with("outcome", options=[SUMS[0], SUMS[1].replace(when=IS_MINOR)])),
        ("rank", drop(EXPERIMENT, ["rank_3"])),
    ],
)
def test_whatever_else_gives_an_answer_its_meaning_must_be_confirmed(key, edited):
    history = History([EXPERIMENT])
    history.check(edited)
    assert {one.key for one in history.rewordings(edited)} == {key}
    assert History([EXPERIMENT, edited]).rewordings(edited) == []


def test_dropping_takes_repeats_along_but_never_orphans_a_condition():
    assert list(drop(pets(), ["talk"]).positions) == ["pet", "walks"]
    with pytest.raises(InputError, match="Drop both"):
        drop(pets(), ["pet"])
    with pytest.raises(InputError, match="at least one"):
        drop(pets(), pets().positions)


def test_a_question_cannot_move_above_the_one_it_depends_on():
    with pytest.raises(InputError, match="does not come before"):
        move(pets(), ["walks"], Place(before="talk"))


def test_unpublished_options_are_renumbered_and_conditions_follow():
    without_cat = pets().question("pet").replace(options=pets().question("pet").options[1:])
    edited = revise(pets(), "pet", without_cat, History())
    assert edited.question("pet").labels == {1: "Dog", 2: "Fish"}
    assert edited.question("walks").show_if.codes == (1,)
    assert revise(pets(), "pet", without_cat, PUBLISHED).question("pet").labels[2] == "Dog"


def test_an_option_that_a_condition_uses_cannot_go():
    only_birds = pets().question("pet").replace(options=[Option(code=4, label="Bird")])
    with pytest.raises(InputError, match="option that you removed"):
        revise(pets(), "pet", only_birds, History())


def test_a_replaced_item_takes_its_repeat_to_a_new_key_too():
    chat = pets().question("talk").replace(key="chat", text="I chat.")
    edited = revise(pets(), "talk", chat, PUBLISHED)
    assert (edited.question("chat_again").repeats, edited.question("chat_again").text) == (
        "chat",
        "I chat.",
    )
    assert "talk_again" not in edited.positions


def test_a_dropped_key_comes_back_only_for_the_same_question():
    without, walks = drop(pets(), ["walks"]), pets().question("walks")
    assert add(without, [walks], PUBLISHED).questions[-1].key == "walks"
    other = walks.replace(text="Do you walk to work?")
    assert add(without, [other], PUBLISHED).questions[-1].key == "walks_2"


@pytest.mark.parametrize(
    ("change", "inventory"),
    [
        ({"text": "Am fun."}, None),
        ({"required": False}, "ipip-markers-50"),
    ],
)
def test_norms_are_claimed_only_for_the_exact_form(change, inventory):
    form = load_template("persense-markers")
    edited = revise(form, "E1", form.question("E1").replace(**change), History())
    assert editing.settle_inventory(edited, form).inventory == inventory


@pytest.mark.parametrize(
    "change",
    [
        {"reversed": ()},
        {"items": ("E1", "E3"), "reversed": ()},
        {"method": "sum"},
    ],
)
def test_a_rescored_scale_loses_its_norms(change):
    form = load_template("persense-markers")
    scale = form.scoring.scale("E")
    assert bundled_norm(bundled_form(form, scale)).counts
    assert bundled_form(form, scale.replace(**change)) is None


def test_dropping_an_item_loses_the_norms_and_restoring_it_regains_them():
    form = load_template("persense-markers")
    shorter = editing.settle_inventory(drop(form, ["O1"]), form)
    restored = editing.settle_inventory(add(shorter, [form.question("O1")], History()), shorter)
    assert (shorter.inventory, restored.inventory) == (None, "ipip-markers-50")


def test_pooled_versions_claim_a_form_only_if_all_do_and_say_who_gets_no_score():
    form = load_template("persense-markers")
    seven, none = (drop(form, [f"O{n + 1}" for n in range(count)]) for count in (3, 10))
    assert unscored_versions(form.scoring, [form, seven, none]) == [("Openness", 3)]
    assert pool([editing.settle_inventory(seven), form]).inventory is None


def test_changes_name_only_what_changed():
    form = load_template("persense")
    edited = move(drop(form, ["trolley"]), ["backyard"], Place(after="taxi_ride")).replace(
        debrief="Bye"
    )
    changes = compare(form, edited)
    assert [question.key for question in changes.dropped] == ["trolley"]
    assert [question.key for question in changes.moved] == ["backyard"]
    assert [(one.field, one.after) for one in changes.settings] == [("debrief", "Bye")]
    assert changes.added == changes.edited == []
