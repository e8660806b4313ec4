"""Making and repairing scales in the browser."""

import pytest

from surveys.core.errors import InputError
from surveys.core.question import IMPORTED, Option, Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.scale_text import read_items, read_steps
from surveys.editor import services
from surveys.editor.queries import draft_state
from surveys.models import Study
from surveys.studies.queries import current_scoring, pooled_questionnaire
from surveys.studies.services import create_study
from tests.keying import keyed
from tests.surveys.scoring.pages import (
    NEW_SCALE,
    OVERVIEW,
    filled_in,
    question_page,
    restore,
    save,
    scale_page,
    send,
    settle,
    undecided,
)
from tests.surveys.scoring.studies import (
    RIGHT_SCORE,
    STEPS,
    answer,
    file_text,
    open_study,
    scores,
    upload,
)
from tests.surveys.scoring.test_scores import edit

FROM_ZERO = "\n".join(f"{points} = {label}" for points, label in enumerate(STEPS))
ITEMS = [f"w{n}" for n in range(1, 9)]
PET = '[[questions]]\nkey = "pet"\ntext = "Pet?"\noptions = ["Cat", "Dog", "Fish", "Other"]\n'


@pytest.fixture
def warmth(owner):
    study = open_study(file_text(), owner)
    answer(study)
    return study


def imported(owner, values, declined=(), scale=True):
    """Three columns of numbers, of which the first is reversed."""
    options = [
        Option(code=code, label=str(value), source_value=str(value), declines=value in declined)
        for code, value in enumerate(values, start=1)
    ]
    shared = {"role": Role.ITEM, "ordered": True, "origin": IMPORTED, "options": options}
    asked = Questionnaire(title="t", questions=[Question(key=k, text=k, **shared) for k in "abc"])
    asked = keyed(asked, "W", list("abc"), ["a"]) if scale else asked
    return create_study(slug="s", questionnaire=asked, owner=owner, state=Study.State.OPEN)


@pytest.mark.parametrize(
    "text",
    [
        "0 = Never\n1 = 1-2 times",
        "\n1\t1-2 times\r\n\r\n0\tNever \n",
        "0 - Never\n1=1-2 times",
        "Never (0)\n1-2 times (1)",
        "0. Never\n1-2 times = 1,0",
    ],
)
def test_steps_as_people_type_them(text):
    assert [(s.points, s.label) for s in read_steps(text)] == [(0, "Never"), (1, "1-2 times")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 = Never\nOften", "what “Often” is worth"),
        ("0 Never\n1 Often", "equals sign"),
        ("Never\nnever", "Two steps"),
        ("Never\nOften\nPrefer not to say", "no answer"),
        ("1 = Never\n2 = Often\n9 = Don't know", "no answer"),
        ("0 = Prefer not to say\n1 = Never\n2 = Often", "no answer"),
        ("1 = No\n1 = Yes", "the same"),
        ("Never", "from 2"),
    ],
)
def test_steps_in_doubt_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_steps(text)


@pytest.mark.parametrize(
    "text",
    [
        "I talk.\n3 meals suit me. (R)",
        "1. I talk.\r\n\r\n2) 3 meals suit me (r).",
        "1\tI talk.\n2\t3 meals suit me.\t[R]",
        "1 I talk.\n2 3 meals suit me. (reversed)",
        "1 - I talk.\n2 - 3 meals suit me.(R)",
        "• I talk.\n• 3 meals suit me. (R)",
    ],
)
def test_items_as_people_paste_them(text):
    assert read_items(text) == {"I talk.": False, "3 meals suit me.": True}


def test_a_pasted_scale_is_asked_and_scored(warmth, owner_client):
    fields = {
        "name": "Mood",
        "method": "sum",
        "purpose": "outcome",
        "pasted": "1. Sad\n2. Glad (R)",
    }
    preset = send(owner_client, NEW_SCALE, preset="often", **fields)
    assert not current_scoring(warmth).scale("mood")
    assert owner_client.post(NEW_SCALE, filled_in(preset)).status_code == 302
    services.publish(study=warmth, user=None)
    answer(warmth, [None] * 8 + ["Often", "Never"])
    assert scores(warmth, "mood") == [None, 3 + 4]
    assert pooled_questionnaire(warmth).question("mood1").role is Role.QUESTION
    assert not current_scoring(warmth).scale("mood").feedback


def test_rekeying_rescores_and_can_be_restored(warmth, owner_client):
    first = warmth.scorings.last()
    save(owner_client, scale_page(), reversed=["w2", "w5"], items=ITEMS[1:])
    assert scores(warmth) == [round((7 + 6 + 5 + 6 + 4 + 7 + 3) / 7, 6)]
    assert "owner@example.org" in owner_client.get(OVERVIEW).text
    assert "Restored" in restore(owner_client, first).text
    assert (scores(warmth), warmth.versions.count()) == ([RIGHT_SCORE], 1)


def test_a_new_scale_over_old_questions_proposes_its_steps_first(warmth, owner_client):
    send(owner_client, scale_page(), delete="")
    proposal = send(owner_client, NEW_SCALE, name="W", key="W", items=ITEMS[:2], reversed=["w2"])
    assert "Check the steps" in proposal.text
    assert not current_scoring(warmth).scales
    owner_client.post(NEW_SCALE, filled_in(proposal))
    assert scores(warmth) == [7]


def test_a_total_and_its_facets_change_steps_and_purpose_together(warmth, owner_client):
    steps = "\n".join(STEPS)
    save(owner_client, NEW_SCALE, name="First", items=ITEMS[:1], steps=steps)
    save(owner_client, NEW_SCALE, name="Third", items=ITEMS[2:3], steps=steps)
    assert "also applies" in owner_client.get(scale_page("first")).text
    save(owner_client, scale_page("first"), steps=FROM_ZERO, purpose="outcome")
    assert "also applies to Warmth, Third" in owner_client.get(OVERVIEW).text
    assert [scores(warmth, key) for key in ("W", "first", "third")] == [[4.875], [6], [5]]
    assert {scale.purpose for scale in current_scoring(warmth).scales} == {"outcome"}


def test_a_new_scale_cannot_turn_another_scales_items_round(warmth, owner_client):
    reply = send(owner_client, NEW_SCALE, name="X", items=["w1"], steps="\n".join(STEPS[::-1]))
    assert "different steps" in reply.text
    assert scores(warmth) == [RIGHT_SCORE]


def test_options_are_never_fitted_by_position(warmth, owner_client):
    reply = send(owner_client, scale_page(), steps="Never\nNow and then\nAlways")
    assert len(reply.context["form"].option_lists) == 1
    assert scores(warmth) == [RIGHT_SCORE]
    settle(owner_client, scale_page(), reply, dict.fromkeys(STEPS[1:6], "2"))
    assert scores(warmth) == [(3 + 3 + 2 + 2 + 2 + 2 + 3 + 2) / 8]


def test_a_rare_zero_that_was_taken_for_a_step_is_repaired(owner, owner_client):
    study = imported(owner, range(6))
    answer(study, ["2", "4", "4"])
    answer(study, ["0", "4", "4"])
    reply = send(owner_client, scale_page(), steps="1\n2\n3\n4\n5")
    settle(owner_client, scale_page(), reply, {"0": "none"})
    assert scores(study) == [4, None]


def test_a_step_that_every_item_counts_as_no_answer_leaves_the_scale(owner, owner_client):
    study = imported(owner, [1, 2, 3, 4, 5, 8, 9])
    answer(study, ["2", "4", "4"])
    for code in (6, 7):
        save(owner_client, question_page("a"), everywhere="on", **{f"points-{code}": "none"})
    assert scores(study) == [4]


@pytest.mark.parametrize("change", [{"option_label": [*STEPS, ""]}, {"option_declines": ["8"]}])
def test_a_step_that_every_item_gives_up_in_the_editor_leaves_the_scale(
    owner, owner_client, change
):
    study = open_study(file_text([*STEPS, "Keine Angabe"]), owner)
    study.versions.update(published_at=None)
    for key in ITEMS:
        edit(owner_client, key, **change)
    services.publish(study=study, user=None)
    answer(study)
    assert scores(study) == [RIGHT_SCORE]


def test_a_missing_top_step_is_repaired(owner, owner_client):
    study = imported(owner, range(1, 5))
    answer(study, ["2", "4", "4"])
    save(owner_client, scale_page(), steps="1 = Never\n2\n3\n4\n5 = Always")
    assert scores(study) == [4]


def test_a_missing_code_becomes_a_step_only_on_the_owners_word(owner, owner_client):
    study = imported(owner, range(4), declined=[0])
    answer(study, ["0", "3", "3"])
    reply = send(owner_client, scale_page(), steps="0\n1\n2\n3")
    assert scores(study) == [None]
    settle(owner_client, scale_page(), reply, {"0": "0"})
    assert scores(study) == [3]


def test_numbers_are_not_matched_where_labels_contradict_them(owner, owner_client):
    imported(owner, range(1, 4), scale=False)
    reply = send(owner_client, NEW_SCALE, name="W", items=["a"], steps="0 = 1\n1 = Some\n2 = 3")
    assert list(undecided(reply)) == ["2"]


@pytest.mark.parametrize("scale", [True, False])
def test_no_answer_is_set_and_undone_for_all_questions_with_those_options(
    owner, owner_client, scale
):
    study = imported(owner, range(4), scale=scale)

    def points():
        return [list(one.points.values()) for one in pooled_questionnaire(study).questions]

    zero_is_missing = {"points-1": "none"} if scale else {"skip-1": "on"}
    save(owner_client, question_page("a"), **zero_is_missing)
    assert points() == [[1, 2, 3], [0, 1, 2, 3], [0, 1, 2, 3]]
    save(owner_client, question_page("a"), everywhere="on")
    assert points() == [[1, 2, 3]] * 3
    if scale:
        restore(owner_client, study.scorings.first())
    else:
        save(owner_client, question_page("b"), everywhere="on", **{"points-1": "0", "skip-1": None})
    assert points() == [[0, 1, 2, 3]] * 3


def test_an_imports_missing_code_is_undone(owner, owner_client):
    study = imported(owner, range(3), declined=[0], scale=False)
    assert "Give it points" in send(owner_client, question_page("a"), **{"skip-1": None}).text
    save(owner_client, question_page("a"), purpose="outcome", **{"skip-1": None, "points-1": "0"})
    read = pooled_questionnaire(study).question("a")
    assert (read.points, read.role) == ({1: 0, 2: 1, 3: 2}, Role.QUESTION)


def test_one_of_two_no_answer_options_can_count_again(owner, owner_client):
    study = open_study(file_text() + PET, owner)
    save(owner_client, question_page("pet"), **{"skip-4": "on"})
    only_other = study.scorings.last()
    save(owner_client, question_page("pet"), **{"skip-3": "on"})
    restore(owner_client, only_other)
    assert list(pooled_questionnaire(study).question("pet").points) == [1, 2, 3]


def test_a_dropped_option_stays_no_answer_through_edits_and_uploads(owner, owner_client):
    study = open_study(file_text() + PET, owner)
    save(owner_client, question_page("pet"), **{"skip-4": "on"})
    edit(owner_client, "pet", option_label=["Cat", "Dog", "Fish", ""])
    services.publish(study=study, user=None)
    edit(owner_client, "pet", text="Which pet?")
    upload(study, draft_state(study).as_toml())
    assert list(pooled_questionnaire(study).question("pet").points) == [1, 2, 3]


def test_a_dropped_item_follows_steps_that_a_file_turns_round(warmth):
    upload(warmth, file_text(items=7))
    services.publish(study=warmth, user=None)
    upload(warmth, file_text(items=7, top=f"[scoring.W]\nsteps = {STEPS[::-1]}"))
    assert scores(warmth) == [8 - RIGHT_SCORE]


@pytest.mark.parametrize("published", [False, True])
def test_restoring_never_gives_points_to_options_that_have_moved_since(
    owner, owner_client, warmth, published
):
    save(owner_client, NEW_SCALE, name="Mood", steps="0 = No\n0 = Hardly\n1 = Yes", pasted="Sad")
    earlier = warmth.scorings.last()
    backwards = dict.fromkeys(("option_code", "option_label"), lambda rows: rows[::-1])
    edit(owner_client, "mood1", **backwards)
    if published:
        services.publish(study=warmth, user=None)
    save(owner_client, scale_page("mood"), steps="1 = No\n2 = Hardly\n3 = Yes")
    restore(owner_client, earlier)
    if not published:
        services.publish(study=warmth, user=None)
    answer(warmth, [None] * 8 + ["Yes"])
    assert scores(warmth, "mood") == [None, 1]


@pytest.mark.parametrize(("url", "fields"), [(scale_page(), {}), (NEW_SCALE, {"name": "Mood"})])
def test_a_form_sent_twice_adds_its_items_once(warmth, owner_client, url, fields):
    data = filled_in(owner_client.get(url), pasted="Sad", steps="\n".join(STEPS), **fields)
    owner_client.post(url, data)
    again = owner_client.post(url, data)
    assert "Nothing was saved" in again.text
    owner_client.post(url, filled_in(again))
    texts = [question.text for question in draft_state(warmth).questionnaire.questions]
    assert texts.count("Sad") == 1


def test_stale_forms_change_nothing_and_keep_what_was_typed(warmth, owner_client):
    scale = filled_in(owner_client.get(scale_page()), name="Mine", pasted="My new item")
    question = filled_in(owner_client.get(question_page("w1")), **{"points-7": "none"})
    save(owner_client, scale_page(), key="theirs")
    theirs = current_scoring(warmth)
    replies = [
        owner_client.post(scale_page(), scale),
        owner_client.post(question_page("w1"), question),
    ]
    owner_client.post(scale_page("theirs"), scale | {"delete": ""})
    owner_client.post(OVERVIEW, {"seen": scale["seen"], "version": warmth.scorings.first().pk})
    assert (current_scoring(warmth), draft_state(warmth).draft) == (theirs, None)
    assert all("added the scale theirs" in reply.text for reply in replies)
    assert "My new item" in replies[0].text
    owner_client.post(question_page("w1"), filled_in(replies[1]))
    assert current_scoring(warmth).variable("w1").points[7] is None


def test_a_conflict_names_the_keying_that_it_would_undo_behind_a_later_change(warmth, owner_client):
    mine = filled_in(owner_client.get(scale_page()), name="Mine")
    save(owner_client, scale_page(), reversed=mine["reversed"][1:])
    save(owner_client, question_page("w1"), **{"points-7": "none"})
    assert "W: reversed w2" in owner_client.post(scale_page(), mine).text


def test_a_viewer_reads_without_buttons(warmth, member, client):
    client.force_login(member(warmth))
    for url in (OVERVIEW, scale_page(), question_page("w1")):
        text = client.get(url).text
        assert "Statement w1." in text
        assert "<button" not in text[text.index("<main") :]


def test_a_thousand_items_are_pasted_and_all_reversed(warmth, owner_client):
    pasted = "\n".join(f"{n}. Item number {n} (R)" for n in range(1, 1001))
    save(owner_client, NEW_SCALE, name="Long", steps="No\nYes", pasted=pasted)
    save(owner_client, scale_page("long"), steps="0 = No\n1 = Yes")
    scale = current_scoring(warmth).scale("long")
    assert (len(scale.reversed), scale.ends) == (1000, (0, 1))
