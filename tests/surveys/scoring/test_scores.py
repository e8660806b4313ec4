"""A score is right however the scale was written or edited, or else the step is refused."""

import json

import pytest

from surveys.core.editing import fingerprint
from surveys.core.errors import InputError
from surveys.core.paging import option_order
from surveys.core.question import Role
from surveys.core.study_file import read_questionnaire
from surveys.editor import services
from surveys.editor.queries import draft_state
from surveys.editor.question_services import drop_questions
from surveys.studies.queries import pooled_questionnaire
from tests.support import ROOT
from tests.surveys.editor.browser_forms import edit
from tests.surveys.scoring.studies import (
    ANSWERS,
    RIGHT_SCORE,
    STEPS,
    answer,
    file_text,
    open_study,
    scores,
    upload,
)

pytestmark = pytest.mark.django_db


def table(field, numbers, labels=STEPS):
    rows = (
        f'{{ label = "{label}", {field} = {n} }}' for label, n in zip(labels, numbers, strict=True)
    )
    return f"[{', '.join(rows)}]"


def with_option(label):
    return {"option_label": lambda labels: [*labels, label]}


@pytest.mark.parametrize(
    "options",
    [
        STEPS,
        [*STEPS, "Prefer not to say"],
        [*STEPS, "I would rather not say"],
        ["Prefer not to say", *STEPS],
        ["Not applicable", *STEPS, "Don't know"],
        table("value", range(7, 0, -1), STEPS[::-1]),
        table("code", range(7, 0, -1), STEPS[::-1]),
        table("code", range(10, 80, 10)),
    ],
)
def test_points_come_from_the_steps_however_the_options_are_listed(options):
    study = open_study(file_text(options))
    answer(study)
    assert scores(study) == [RIGHT_SCORE]
    assert pooled_questionnaire(study).scales[0].ends == (1, 7)


@pytest.mark.parametrize(
    "labels",
    [["Does not apply", "Applies a little", "Applies fully"], ["Don't know", "Know it", "Use it"]],
)
def test_a_lowest_step_is_not_taken_for_no_answer(labels):
    study = open_study(file_text([*labels, "No answer"], items=2))
    answer(study, [labels[0], labels[2]])
    assert scores(study) == [1]


@pytest.mark.parametrize("extra", ["Prefer not to say", "Don't know"])
@pytest.mark.parametrize("as_table", [False, True])
def test_a_no_answer_option_is_refused_as_a_step(extra, as_table):
    labels = [*STEPS, extra]
    points = ", ".join(f'"{label}" = {n}' for n, label in enumerate(labels, start=1))
    steps = f"{{ {points} }}" if as_table else json.dumps(labels)
    with pytest.raises(InputError, match="leave it out of the steps"):
        read_questionnaire(file_text(labels, top=f"[scoring.W]\nsteps = {steps}"))


def test_no_answer_typed_in_the_editor_is_no_step(owner, owner_client):
    study = open_study(file_text(), owner)
    for n in range(1, 9):
        edit(owner_client, f"w{n}", **with_option("Prefer not to say"))
    services.publish(study=study, user=None)
    answer(study), answer(study, ["Prefer not to say"] * 8)
    assert scores(study) == [RIGHT_SCORE, None]


def test_no_answer_listed_first_in_the_editor_moves_no_step_in_exports(owner, owner_client):
    study = open_study(file_text(), owner)
    study.versions.update(published_at=None)
    first = {
        "option_label": lambda labels: ["Prefer not to say", *labels],
        "option_code": lambda codes: ["", *codes],
    }
    edit(owner_client, "w1", **first)
    services.publish(study=study, user=None)
    answer(study)
    assert scores(study) == [RIGHT_SCORE]
    options = draft_state(study).questionnaire.question("w1").options
    assert [option.value for option in options] == list("81234567")


def test_adding_an_option_keeps_an_items_values_and_cannot_add_a_step(owner, owner_client):
    study = open_study(file_text(table("value", range(-3, 4))), owner)
    study.versions.update(published_at=None)
    assert "is not a step of the scale" in edit(owner_client, "w1", **with_option("Twice")).text
    edit(owner_client, "w1", **with_option("Not applicable"))
    options = draft_state(study).questionnaire.question("w1").options
    assert [option.value for option in options[:7]] == [str(n) for n in range(-3, 4)]
    services.publish(study=study, user=None)
    answer(study)
    assert scores(study) == [RIGHT_SCORE - 4]


def test_options_keep_their_points_when_they_move(owner, owner_client):
    study = open_study(file_text(), owner)
    study.versions.update(published_at=None)
    turn = dict.fromkeys(("option_code", "option_label"), lambda rows: rows[::-1])
    edit(owner_client, "w1", **turn)
    services.publish(study=study, user=None)
    assert pooled_questionnaire(study).question("w1").labels[1] == "Always"
    answer(study)
    assert scores(study) == [RIGHT_SCORE]


def test_a_scale_cannot_move_to_other_steps_or_other_items():
    study = open_study(file_text())
    answer(study)
    with pytest.raises(InputError, match="need a scale with another key"):
        upload(study, file_text(STEPS[:5], prefix="five"))
    upload(study, file_text(prefix="other"))
    with pytest.raises(InputError, match="mostly different items"):
        services.publish(study=study, user=None)
    assert scores(study) == [RIGHT_SCORE]


def test_a_key_is_repaired_without_a_new_version():
    study = open_study(file_text(reverse=(2, 5)))
    answer(study)
    upload(study, file_text())
    assert scores(study) == [RIGHT_SCORE]
    assert (study.versions.count(), study.scorings.count()) == (1, 2)
    assert study.events.get(action="rescore").detail == "W: reversed w8"


def test_typing_over_a_published_option_and_adding_it_again_keeps_its_answers(owner, owner_client):
    text = 'title = "t"\n[[questions]]\nkey = "pet"\ntext = "?"\noptions = ["Cat", "Fish"]'
    study = open_study(text, owner)
    retyped = '["Cat", { code = 2, label = "Bird" }, { code = 3, label = "Fish" }]'
    with pytest.raises(InputError, match="do not retype"):
        upload(study, text.replace('["Cat", "Fish"]', retyped))
    edit(owner_client, "pet", option_label=["Cat", "Bird", "Fish"])
    assert draft_state(study).questionnaire.question("pet").labels == {
        1: "Cat",
        3: "Bird",
        2: "Fish",
    }


def test_shuffling_leaves_the_steps_of_a_rating_in_order(owner, owner_client):
    study = open_study(file_text(top="shuffle_options = true"), owner)
    edit(owner_client, "w1", text="Reworded.")
    for questionnaire in draft_state(study).versions:
        assert [option.label for option in option_order(questionnaire, 0, seed=3)] == STEPS


def test_a_total_and_its_facets_are_scored_together():
    facet = '[scoring.F]\nitems = ["w1", "w2"]\nreversed = ["w2"]\nmethod = "sum"\n'
    study = open_study(file_text(top=facet))
    answer(study)
    assert (scores(study), scores(study, "F")) == ([RIGHT_SCORE], [14])


def test_declared_steps_set_the_points():
    steps = ", ".join(f'"{label}" = {points}' for points, label in enumerate(STEPS))
    study = open_study(file_text(STEPS[::-1], top=f"[scoring.W]\nsteps = {{ {steps} }}"))
    answer(study)
    assert scores(study) == [RIGHT_SCORE - 1]


def test_questions_with_a_trait_are_an_outcome_scale():
    study = open_study(file_text(each='role = "question"'))
    answer(study)
    read = pooled_questionnaire(study)
    assert (scores(study), read.scales[0].purpose) == ([RIGHT_SCORE], "outcome")
    assert not read.with_role(Role.ITEM)


def test_a_conditional_item_counts_only_for_those_who_were_shown_it():
    text = file_text(items=3, reverse=()) + 'show_if = "w1"\nshow_if_answers = ["Always"]'
    study = open_study(text)
    answer(study, ["Never", "Rarely", None]), answer(study, ["Always", "Rarely", None])
    assert scores(study) == [2, None]


def test_a_dropped_item_stays_in_the_scores_of_those_who_answered_it():
    study = open_study(file_text())
    answer(study)
    seen = fingerprint(draft_state(study).questionnaire)
    drop_questions(study=study, keys=["w8"], seen=seen, user=None)
    services.publish(study=study, user=None)
    upload(study, draft_state(study).as_toml())
    answer(study, ANSWERS[:7])
    assert scores(study) == [RIGHT_SCORE, 6]


@pytest.mark.parametrize("other", [STEPS[:5], STEPS[::-1]])
def test_items_on_other_steps_are_refused_with_the_way_out(other):
    extra = file_text(other, prefix="x", items=1).partition("\n\n")[2]
    with pytest.raises(InputError, match=r"'x1' does not fit the steps.*Give `steps`"):
        read_questionnaire(file_text() + extra)


def test_feedback_is_off_for_a_researchers_own_scale_and_on_for_a_bundled_one():
    both = read_questionnaire(file_text() + '[[questions]]\ninclude = "ipip-neo-50"')
    assert {scale.key for scale in both.feedback_scales} == set("OCEAN")


def test_the_example_in_the_manual():
    example = (ROOT / "docs/reference/scoring.md").read_text().split("```")[1].removeprefix("toml")
    study = open_study(example)
    answer(study, ["Sometimes", "Never"]), answer(study, ["Skip this", "Never"])
    assert scores(study, "mood") == [1 + 2, None]
