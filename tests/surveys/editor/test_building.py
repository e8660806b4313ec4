"""Sections, every kind of question and their logic, through the editor's pages."""

import html

import pytest
from django.core.management import call_command
from django.urls import reverse

from surveys.core.editing.blocks import blocks_of, find_block
from surveys.core.starting_points import starting_point
from surveys.core.study_file import read_questionnaire
from surveys.editor.queries import draft_state
from surveys.editor.services import publish
from surveys.studies.services import create_study
from tests.experiment import EXPERIMENT
from tests.surveys.editor.browser_forms import BASE, address, edit, lines, send, untouched


@pytest.fixture
def experiment(owner):
    return create_study(slug="s", questionnaire=EXPERIMENT, owner=owner)


def drafted(study):
    return draft_state(study).questionnaire


def act(client, study, **sent):
    """Press a button of the outline."""
    return words(client.post(BASE, {"seen": draft_state(study).fingerprint} | sent, follow=True))


def words(page):
    return html.unescape(page.text)


def saved(reply):
    assert reply.status_code == 302, reply.context["form"].errors


def test_the_whole_experiment_is_built_from_a_blank_study(owner, owner_client):
    study = create_study(slug="s", questionnaire=starting_point("blank"), owner=owner)

    def section(key, **fields):
        saved(send(owner_client, address("section"), key=key, **fields))

    def add(section, key, text, kind="choice", **fields):
        url = address("question", section=section, kind=kind)
        saved(send(owner_client, url, key=key, text=text, with_sections=None, **fields))

    def rows(stem, keys, *labels, **flags):
        return lines("row", *labels, **flags) | {"row_detail": [f"{stem}_{key}" for key in keys]}

    section("about", title="About you")
    add("about", "referrer", "Where the link was found", "parameter")
    limits = {"minimum": 0, "decimals": 0}
    add(
        "about",
        "age",
        "How old are you?",
        "number",
        role="demographic",
        maximum=120,
        unit="years",
        **limits,
    )
    act(owner_client, study, drop_section="start")
    add("about", "job", "What do you do?", **lines("option", "Study", "Work", "Other", box=[2]))
    saved(edit(owner_client, "job_text", key="job_other", text="Which?"))
    pets = rows("pets", ["cat", "dog", "none"], "A cat", "A dog", "None", exclusive=[2])
    add("about", "pets", "Which pets do you have?", "several", least=1, shuffle="on", **pets)
    section("too_young", show_if="age < 18", ends="screened_out", closing="Adults only.")
    section("task", title="A choice")
    add("task", "frame", "Frame", "assignment", **lines("option", "Gain", "Loss"))
    add("task", "stakes", "Stakes", "assignment", **lines("option", "Low", "Middle", "High"))
    sums = lines("option", "you keep $5", "you lose $5") | {
        "option_detail": ["", 'frame in ["Loss"]']
    }
    add("task", "outcome", "The outcome's wording", "derived", **sums)
    add("task", "anchor", "Anchor", "random_number", minimum=1, maximum=6)
    add("task", "story", "If you stop now, {{outcome}}.", "display", least_seconds=1)
    add("task", "gist", "Can you stop?", **lines("option", "Yes", "No", right=[0]))
    add("task", "risk", "Above {{anchor}}?", "slider", maximum=100, **limits)
    section("loss_only", show_if='frame == "Loss"')
    add("loss_only", "regret", "Do you regret it?", **lines("option", "Yes", "No"))
    section("mood", instructions="How often did you feel this?", shuffle="on")
    rating = lines("option", "Never", "Sometimes", "Often") | {"role": "item"}
    add("mood", "mood_1", "Mood 1", **rating)
    for n in (2, 3):
        url = address("question", after=f"mood_{n - 1}")
        saved(send(owner_client, url, key=f"mood_{n}", text=f"Mood {n}"))
    section("habits")
    habits = rows("habit", "12", "Habit 1", "Habit 2")
    add("habits", "how_often", "How often do you do these?", "matrix", **rating, **habits)
    add("habits", "rank", "Rank these.", "ranking", **lines("row", "Thing 1", "Thing 2", "Thing 3"))
    add(
        "habits",
        "split",
        "Share 10 points.",
        "sum",
        total=10,
        minimum=0,
        **lines("row", "Pot 1", "Pot 2"),
    )
    section("last")
    add("last", "comment", "You have: {{pets}}. More?", "long_text", required=None)
    saved(send(owner_client, address("randomiser"), **{"section-4": "arm", "section-5": "arm"}))
    saved(
        send(
            owner_client,
            address("wording"),
            title="Framing",
            consent="Please **read** this.",
            debrief="",
        )
    )

    built, wanted = drafted(study).as_stored(), EXPERIMENT.as_stored()
    for question in (*built["questions"], *wanted["questions"]):
        if question["key"] in ("frame", "stakes", "outcome", "anchor"):
            question.pop("required", None)
    assert built == wanted


def test_saving_any_part_untouched_changes_nothing(owner_client, experiment):
    publish(study=experiment, user=None)
    for key in (*EXPERIMENT.positions, *EXPERIMENT.groups_by_key):
        saved(edit(owner_client, key))
    for section in EXPERIMENT.sections:
        saved(send(owner_client, address("section", key=section.key)))
    saved(send(owner_client, address("randomiser", key="order")))
    saved(send(owner_client, address("wording")))
    assert draft_state(experiment).draft is None


def test_a_matrix_keeps_what_its_rows_have_of_their_own(owner_client, experiment):
    saved(
        edit(owner_client, "habit_2", show_if="age > 20", required=None, option_label=["No", "Yes"])
    )
    own = drafted(experiment).question("habit_2")
    saved(
        edit(
            owner_client,
            "how_often",
            topic="habits",
            option_label=["Never", "Now and then", "Often"],
        )
    )
    assert drafted(experiment).question("habit_2") == own.replace(topic="habits")
    assert drafted(experiment).question("habit_1").labels[2] == "Now and then"


def test_a_new_key_and_moved_options_carry_conditions_pipes_and_boxes(owner_client, experiment):
    backwards = dict.fromkeys(("option_code", "option_label"), lambda values: values[::-1])
    for old, new in (("frame", "framing"), ("job", "work"), ("gist", "check")):
        saved(edit(owner_client, old, key=new, **backwards))
    saved(edit(owner_client, "pets", key="animals"))
    saved(edit(owner_client, "outcome", key="result"))
    now = drafted(experiment)
    conditions = (
        now.sections[3].show_if,
        now.question("result").options[1].when,
        now.question("job_other").box_for,
    )
    chosen = [
        now.question(one.key).labels[one.codes[0]]
        for one in (*conditions, now.question("check").valid_if)
    ]
    assert chosen == ["Loss", "Loss", "Other", "Yes"]
    assert now.question("framing").labels == {1: "Loss", 2: "Gain"}
    assert now.question("story").text == "If you stop now, {{result}}."
    assert now.question("comment").text == "You have: {{animals}}. More?"


@pytest.mark.parametrize(
    ("key", "change", "message"),
    [
        ("frame", {"option_label": ["Gain", ""]}, "depends on an option that you removed"),
        ("frame", {"kind": "short_text"}, "depends on an option that you removed"),
        ("job", {"show_if": "risk > 1"}, "does not come before"),
        ("regret", {"show_if": 'job == "Play"'}, "not among the labels"),
        ("regret", {"show_if": "chose(job, 999)"}, "less than or equal to 255"),
        ("pets", {"row_detail": ["pets_dog", "pets_cat", ""]}, "belongs to another question"),
        ("risk", {"maximum": ""}, "needs a `minimum` and a `maximum`"),
    ],
)
def test_an_edit_that_would_break_something_is_refused(
    owner_client, experiment, key, change, message
):
    assert message in words(edit(owner_client, key, **change))
    assert drafted(experiment) == EXPERIMENT


def test_published_groups_keep_their_meaning(owner_client, experiment):
    publish(study=experiment, user=None)
    assert "another kind of question" in words(edit(owner_client, "rank", kind="sum"))
    assert "another kind of question" in words(
        edit(owner_client, "regret", kind="several", **lines("row", "A"))
    )
    saved(edit(owner_client, "rank", text="Rank these, worst first."))
    assert "means the same as before" in owner_client.get(BASE + "versions/").text
    saved(edit(owner_client, "pets", as_new=""))
    assert not {"pets", "pets_cat"} & set().union(*(b.keys for b in blocks_of(drafted(experiment))))
    assert "{{pets_2}}" in drafted(experiment).question("comment").text


def test_the_outline_moves_copies_and_drops_and_each_step_is_undone(owner_client, experiment):
    steps = [
        {"dragged": "job", "into": "last", "before": ""},
        {"move": "", "selected": ["gist", "risk"], "section": "loss_only"},
        {"duplicate": "", "selected": ["frame", "outcome"]},
        {"switch": "break", "selected": "rank"},
        {"move_section": "habits/mood"},
        {"duplicate_section": "mood"},
        {"drop": "", "selected": ["job", "split"]},
        {"drop_section": "habits"},
    ]
    states = [drafted(experiment)]
    for step in steps:
        assert "notice error" not in act(owner_client, experiment, **step)
        states.append(drafted(experiment))
        assert states[-1] != states[-2]
    assert list(states[1].positions)[-2:] == ["job", "job_other"]
    assert states[3].question("outcome_2").options[1].when.key == "frame_2"
    assert states[5].randomisers[0].arms == (("habits",), ("mood",))
    assert states[-1].randomisers == ()
    for before in states[-2::-1]:
        act(owner_client, experiment, undo="")
        assert drafted(experiment) == before
    assert "nothing to undo" in act(owner_client, experiment, undo="")


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"drop": "", "selected": "age"}, "The section 'too_young' depends on the answer to 'age'"),
        ({"drop": "", "selected": "pets"}, "'comment' depends on the answer to 'pets'"),
        ({"dragged": "story", "into": "about", "before": ""}, "does not come before"),
        ({"dragged": "job", "into": "gone", "before": ""}, "no longer in the questionnaire"),
        ({"dragged_section": "mood", "before": ""}, "must stay together"),
        ({"undo": "", "seen": "stale"}, "Someone else"),
    ],
)
def test_the_outline_refuses_what_would_break_a_reference(owner_client, experiment, sent, message):
    assert message in act(owner_client, experiment, **sent)
    assert drafted(experiment) == EXPERIMENT


def test_a_scale_gets_its_own_section_and_undo_brings_back_its_keying(owner, owner_client):
    study = create_study(slug="s", questionnaire=starting_point("big-five"), owner=owner)
    scale = {
        "name": "Worry",
        "steps": "No\nYes",
        "pasted": "Fret\nRelax (R)",
        "instructions": "Lately?",
    }
    saved(send(owner_client, reverse("scoring_scale", args=["s"]), **scale))
    with_scale = drafted(study)
    assert [one.instructions for one in with_scale.sections][1:] == ["Lately?"]
    saved(edit(owner_client, "worry2", key="relax"))
    assert drafted(study).scoring.scale("worry").reversed == ("relax",)
    assert "Take it out of the scale" in words(edit(owner_client, "relax", kind="long_text"))
    act(owner_client, study, drop="", selected="relax")
    for _ in range(2):
        act(owner_client, study, undo="")
    assert drafted(study) == with_scale
    act(owner_client, study, undo="")
    assert drafted(study) == starting_point("big-five")


def test_two_editors_of_one_section_are_told_and_lose_nothing(owner_client, experiment):
    url = address("section", key="mood")
    mine = untouched(owner_client, url) | {"title": "My title"}
    saved(send(owner_client, url, instructions="Their words"))
    page = owner_client.post(url, mine)
    assert all(text in page.text for text in ("Someone else", "Their words", "My title"))
    assert drafted(experiment).sections[4].title == ""


def test_pasted_questions_convert_an_older_questionnaire(owner_client, study):
    pasted = "1. Tea or coffee?\r\na) Tea\r\nb) Coffee\r\n\r\n\r\n2. Why?\r\n"
    saved(send(owner_client, address("paste"), pasted=pasted, title="Drinks"))
    rated = {"shape": "statements", "pasted": "Hot\nCold", "labels": "No\nYes\nDon't know"}
    saved(send(owner_client, address("paste", section="drinks"), **rated))
    now = drafted(study)
    assert (now.markdown, now.question("tea_or_coffee").labels) == (True, {1: "Tea", 2: "Coffee"})
    assert [(q.text, q.kind, q.section) for q in now.questions[-3:-1]] == [
        ("Why?", "short_text", "drinks"),
        ("Hot", "choice", "drinks"),
    ]
    assert len(now.question("cold").substantive_options) == 2
    assert "means the same as before" not in owner_client.get(BASE + "versions/").text


def test_the_outline_and_the_print_say_the_logic_in_words(owner_client, experiment):
    for page in ("", "print/"):
        said = words(owner_client.get(BASE + page))
        for logic in ("Only if age is below 18", "if frame is “Loss”", "until gist is “Yes”"):
            assert logic in said
    assert "Please <strong>read</strong> this." in said
    assert all(question.text in said for question in EXPERIMENT.questions)


def test_the_preview_finds_answers_that_show_a_question(owner_client, experiment):
    page = owner_client.get(address("preview", key="regret"), follow=True)
    assert "Do you regret it?" in page.context["document"]
    young = owner_client.get(address("preview", **{"answer-1": "17"}))
    assert (len(young.context["pages"]), young.context["ending"].key) == (1, "too_young")
    typed = untouched(owner_client, address("question", key="story")) | {"text": "**{{outcome}}**"}
    live = owner_client.post(address("question/preview", key="story"), typed)
    assert "<strong>you keep $5</strong>" in live.context["document"]
    assert drafted(experiment) == EXPERIMENT


def test_the_first_review_lists_an_unreachable_question(owner_client, experiment):
    saved(edit(owner_client, "regret", show_if='frame == "Gain"'))
    assert "Nobody can reach this question" in owner_client.get(BASE + "versions/").text


def test_an_attention_check_among_the_rows_stays_one(owner_client, experiment):
    saved(edit(owner_client, "habit_1", role="attention", option_right="2"))
    saved(edit(owner_client, "how_often", role="question"))
    now = drafted(experiment)
    assert (now.question("habit_1").role, now.question("habit_1").expected) == ("attention", 2)
    assert now.question("habit_2").role == "question"


@pytest.mark.parametrize(("key", "kind"), [("story", "long_text"), ("pets", "ranking")])
def test_a_most_time_is_set_shown_and_kept_by_another_kind(experiment, owner_client, key, kind):
    saved(edit(owner_client, key, most_seconds=30))
    assert "Its page turns after 30 s" in words(owner_client.get(BASE))
    saved(edit(owner_client, key, kind=kind))
    assert find_block(drafted(experiment), key).times["most_seconds"] == 30


@pytest.mark.parametrize(
    ("url", "fields"),
    [
        (address("question"), {"text": "Tea?", **lines("option", "Yes", "No")}),
        (address("question", kind="assignment"), {"text": "Arm", **lines("option", "A", "B")}),
        (address("question", after="age"), {"text": "How tall?"}),
        (address("paste"), {"pasted": "Tea?\nYes\n\nWhy?", "title": "Drinks"}),
        (address("section"), {"title": "Drinks"}),
    ],
)
def test_going_back_and_saving_again_adds_nothing(owner_client, experiment, url, fields):
    saved(send(owner_client, url, **fields))
    once = drafted(experiment)
    assert "has just been added" in send(owner_client, url, **fields).text
    assert drafted(experiment) == once
    act(owner_client, experiment, undo="")
    saved(send(owner_client, url, **fields))


def test_the_same_question_may_be_added_to_two_sections(owner_client, experiment):
    for section in ("task", "last"):
        saved(send(owner_client, address("question", section=section, kind="number"), text="Mood?"))


def test_a_question_that_became_a_matrix_reads_back_from_its_file(owner_client, experiment):
    # A limit that was typed for another kind is hidden, and must not block saving.
    saved(edit(owner_client, "regret", kind="matrix", most=0, **lines("row", "Now", "Later")))
    assert read_questionnaire(draft_state(experiment).as_toml()) == drafted(experiment)


def with_imported_code(study, folder, column, code):
    publish(study=study, user=None)
    (file := folder / "data.csv").write_text(f"gist,{column}\n1,{code}")
    call_command("import_responses", file, "--study", "s", "--missing", f"{column}={code}")


@pytest.mark.parametrize("row", ["habit_1", "habit_2"])
def test_a_rows_missing_code_stays_out_of_an_edit(owner_client, experiment, tmp_path, row):
    with_imported_code(experiment, tmp_path, row, "999")
    assert (
        "999" not in untouched(owner_client, address("question", key="how_often"))["option_label"]
    )
    saved(edit(owner_client, "how_often"))
    assert draft_state(experiment).draft is None
    saved(edit(owner_client, "how_often", option_label=lambda labels: ["Not once", *labels[1:]]))
    for one in drafted(experiment).rows["how_often"]:
        assert one.asked_labels == ("Not once", "Sometimes", "Often")
        assert one.blank_codes == [4] * (one.key == row)


def test_a_missing_code_cannot_be_typed_into_a_real_option(owner_client, experiment, tmp_path):
    def add(label):
        more = {"option_code": lambda old: [*old, "+0"], "option_label": lambda old: [*old, label]}
        return edit(owner_client, "regret", **more)

    with_imported_code(experiment, tmp_path, "regret", "9")
    assert "“9” means no answer" in words(add("9"))
    saved(add("Maybe"))
    assert drafted(experiment).question("regret").labels == {1: "Yes", 2: "No", 3: "9", 4: "Maybe"}
