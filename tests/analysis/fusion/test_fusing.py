import io

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from analysis.core.prediction.targets import Group
from analysis.fusion import queries
from analysis.fusion.services import fuse
from analysis.fusion.workbench import preview_fusion
from analysis.prediction.results import results_frame
from analysis.training.services import train_now
from surveys.core.question import Option, Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.fieldwork.simulation import add_simulated
from surveys.models import MemberRole
from surveys.studies.services import create_study
from tests.analysis.small_study import small_study

KEY = "travel_ban"
SIDES = [Group("Supports", (1, 3)), Group("Opposes", (2, 4))]
SIDES_FORM = {"option_1": 1, "option_2": 2, "option_3": 1, "option_4": 2, "name_1": "<b>For</b>"}


@pytest.fixture
def study(owner):
    return small_study(owner, people=60)


def address(name, study, key=KEY):
    return reverse(name, args=[study.slug, key])


def record_of(study):
    return queries.fusion_record(study, queries.question_named(study, KEY))


def test_after_the_command_the_results_show_the_fused_question_and_no_answer_has_changed(study):
    train_now(study=study)
    answers, before = list(study.responses.values_list("answers")), results_frame(study)
    call_command("fuse", study.slug, KEY, "1+3,2+4", "--name=For", stderr=io.StringIO())

    after, record = results_frame(study), record_of(study)
    fused = after[after.question == KEY]
    first, second, third, fourth = record.before.counts
    assert record.after.counts == [first + third, second + fourth]
    assert record.after.groups[0].name == "For"
    assert fused.fusion.tolist() == ["1+3,2+4"] * 9
    assert fused.baseline_accuracy.tolist() == [max(record.after.counts) / fused.n.max()] * 9
    assert after[after.question != KEY].accuracy.equals(before[before.question != KEY].accuracy)
    assert list(study.responses.values_list("answers")) == answers

    call_command("fuse", study.slug, KEY, "none", stderr=io.StringIO())
    assert results_frame(study).equals(before)


@pytest.mark.parametrize(
    ("key", "groups", "problem"),
    [
        ("travel-ban", "1+2", "include: travel_ban"),
        (KEY, "1+7", "not an option"),
        (KEY, "1+2+3+4", "nothing to predict"),
        (KEY, "none", "no fusion to undo"),
    ],
)
def test_a_refused_fusion_changes_nothing(study, key, groups, problem):
    with pytest.raises(CommandError, match=problem):
        call_command("fuse", study.slug, key, groups)
    assert not study.fusions.exists()


def test_fusions_are_versioned_counted_and_reversible(study, owner, owner_client):
    owner_client.post(address("fusion", study), SIDES_FORM | {"reason": "By side"})
    owner_client.post(address("fusion", study), SIDES_FORM | {"reason": "By side"})
    owner_client.post(address("fusion", study), SIDES_FORM | {"option_4": 4})
    owner_client.post(address("fusion_preview", study), SIDES_FORM | {"option_3": 2})
    owner_client.post(address("fusion_restore", study))
    record = record_of(study)
    assert len(record.history.versions) == 3
    assert (record.saved, record.tried, record.after) == (2, 3, None)

    first = record.history.versions[0]
    assert (first.author, first.reason) == (owner, "By side")
    page = owner_client.post(address("fusion_restore", study), {"version": first.pk}, follow=True)
    assert record_of(study).current.groups == first.groups
    assert "&lt;b&gt;For" in page.text
    assert "<b>For" not in page.text
    assert study.events.filter(action="fuse", user=owner).count() == 4
    assert owner_client.post(address("fusion_restore", study), {"version": "x"}).status_code == 404


def test_a_refused_form_keeps_what_was_typed(study, owner_client):
    one_group = SIDES_FORM | {"option_2": 1, "option_4": 1, "reason": "Typed with care"}
    page = owner_client.post(address("fusion", study), one_group)
    assert "nothing to predict" in page.text
    assert "Typed with care" in page.text
    assert (
        "nothing to predict" in owner_client.post(address("fusion_preview", study), one_group).text
    )
    assert "required" in owner_client.post(address("fusion_preview", study), {}).text
    assert not study.fusions.exists()


def test_the_papers_merges_are_applied_from_the_fusion_tab(study, owner_client):
    overview = owner_client.post(reverse("fusions", args=[study.slug]), follow=True)
    assert "Supports" in overview.text
    assert record_of(study).after.groups == tuple(SIDES)


@pytest.mark.parametrize("names", [("Same", "same "), ("Bad: it was discriminatory",)])
def test_two_classes_cannot_share_a_name(study, names):
    groups = "1+3,2+4" if len(names) == 2 else "1+3"
    with pytest.raises(CommandError, match="Give each its own name"):
        call_command("fuse", study.slug, KEY, groups, *(f"--name={name}" for name in names))


def test_the_preview_is_what_saving_gives(study, run_jobs, owner_client):
    found = preview_fusion(study=study, question=queries.question_named(study, KEY), groups=SIDES)
    assert not study.fusions.exists()
    fuse(study=study, key=KEY, groups=SIDES)
    assert "Retraining this question" in owner_client.get(address("fusion_comparison", study)).text
    run_jobs("live")
    run_jobs("grid")
    record = record_of(study)
    assert found.counts == record.after.counts
    assert found.after.accuracy == record.after.live.accuracy
    assert found.before.accuracy == record.before.live.accuracy
    comparison = owner_client.get(address("fusion_comparison", study)).text
    assert "Gain before and after" in comparison
    assert "hx-trigger" not in comparison


def test_the_questions_page_asks_for_results_until_it_has_them_all(study, owner_client, run_jobs):
    page = owner_client.post(address("fusion", study), SIDES_FORM, follow=True)
    assert "Not trained yet" in page.text
    for job, part in (
        ("live", "How well?"),
        ("explaining", "Through what?"),
        ("grid", "Perceptron"),
    ):
        poll = {"data": {"seen": page.context["awaited"]}, "headers": {"HX-Request": "true"}}
        assert owner_client.get(address("question", study), **poll).status_code == 204
        run_jobs(job)
        page = owner_client.get(address("question", study), **poll)
        assert part in page.text
    assert not page.context["awaited"]


def test_a_large_study_is_previewed_on_a_stated_seeded_sample(study, owner_client, monkeypatch):
    monkeypatch.setattr(queries, "PREVIEW_PEOPLE", 45)
    ids = queries.preview_sample(study)[0].response_ids.tolist()
    assert len(ids) == pytest.approx(45, abs=3)
    page = owner_client.post(address("fusion_preview", study), SIDES_FORM)
    assert f"seeded sample of {len(ids)} of the 60 people" in page.text
    study.seed = 1
    assert queries.preview_sample(study)[0].response_ids.tolist() != ids


def test_viewers_see_fusions_but_cannot_try_or_save_them(study, client, member):
    fuse(study=study, key=KEY, groups=SIDES)
    client.force_login(member(study, MemberRole.VIEWER))
    page = client.get(address("question", study)).text
    assert "Supports" in page
    assert "Save fusion" not in page
    for name in ("fusion", "fusion_preview", "fusion_suggestions", "fusion_restore"):
        assert client.post(address(name, study), SIDES_FORM).status_code == 403
    assert client.post(reverse("fusions", args=[study.slug])).status_code == 403
    assert client.get(address("fusion", study, "unknown")).status_code == 404


@pytest.mark.parametrize("people", [0, 45])
def test_a_question_with_255_options_and_an_awkward_key(owner, owner_client, people):
    def options(count):
        return [Option(code=code, label=f"Answer {code}") for code in range(1, count + 1)]

    key = "Where, exactly/why?"
    item = Question(key="item", text="Item", role=Role.ITEM, options=options(5), ordered=True)
    asked = Question(key=key, text="Where?", options=options(255))
    questionnaire = Questionnaire(title="Wide", questions=[item, asked])
    study = create_study(slug="wide", questionnaire=questionnaire, owner=owner)
    if people:
        add_simulated(study=study, people=people, careless=0)
    halves = {f"option_{code}": code % 2 + 1 for code in range(1, 256)}
    for name in ("fusion_preview", "fusion_suggestions", "fusion"):
        assert owner_client.post(address(name, study, key), halves, follow=True).status_code == 200
    train_now(study=study, models="paper")
    record = queries.fusion_record(study, asked)
    assert [len(group.codes) for group in record.after.groups] == [128, 127]
    assert len(record.after.cells) == len(record.before.cells) == (9 if people else 0)
    fuse(study=study, key=key, groups=[Group("", (1, 2))])
    train_now(study=study, models="live")
    assert len(owner_client.get(address("question", study, key)).content) < 500_000
