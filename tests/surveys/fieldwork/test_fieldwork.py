from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from analysis import sweep
from surveys.core.codes import pack_seconds
from surveys.editor.queries import draft_state
from surveys.editor.services import publish, replace_questionnaire
from surveys.fieldwork import progress as fieldwork
from surveys.fieldwork.lifecycle import apply_schedules
from surveys.fieldwork.simulation import add_simulated
from surveys.models import MemberRole, Study
from surveys.studies.services import change_settings, create_study
from tests.experiment import EXPERIMENT
from tests.surveys.core.questionnaires import pets

HOUR = timedelta(hours=1)


def after_the_sweep(study, **settings):
    change_settings(study=study, user=None, **settings)
    apply_schedules()
    study.refresh_from_db()
    return study.state


def press(client, state, slug="s"):
    url = f"/studies/{slug}/field/"
    sent = {"state": state, "seen": client.get(url).context.get("seen") or ""}
    page = client.post(url + "state/", sent, follow=True)
    return Study.objects.get(slug=slug).state, page.text


def test_a_study_opens_pauses_and_closes_by_hand(owner_client, owner):
    study = create_study(slug="s", questionnaire=pets(), owner=owner)
    assert press(owner_client, "paused")[0] == "draft"
    for state, entry in [("open", 200), ("paused", 403), ("closed", 403), ("open", 200)]:
        assert press(owner_client, state)[0] == state
        assert owner_client.get("/s/s/").status_code == entry
    assert study.versions.get().published_at


def test_opening_publishes_only_the_draft_whose_review_was_shown(owner_client, owner):
    faulty = pets().replace(markdown=True, debrief="{{gone}} ![](picture:door)")
    study = create_study(slug="s", questionnaire=faulty, owner=owner)
    page = owner_client.get("/studies/s/field/")
    assert "no question has that key" in page.text
    assert "1 picture must be uploaded" in page.text
    seen = page.context["seen"]
    replace_questionnaire(study=study, questionnaire=pets(), seen=seen, user=None)
    for stale in ({}, {"seen": seen}):
        owner_client.post("/studies/s/field/state/", {"state": "open"} | stale)
        assert not study.versions.get().published_at
    assert press(owner_client, "open")[0] == "open"


def test_a_draft_that_an_import_closed_is_reviewed_before_it_opens(owner_client, owner, tmp_path):
    faulty = pets().replace(markdown=True, debrief="{{gone}}")
    study = create_study(slug="s", questionnaire=faulty, owner=owner)
    (pilot := tmp_path / "pilot.csv").write_text("walks\n1\n2\n")
    call_command("import_responses", pilot, "--study", "s", "--questions", "walks")
    page = owner_client.get("/studies/s/field/")
    assert "no question has that key" in page.text
    assert page.text.count('value="open"') == 1
    refreshed = owner_client.get("/studies/s/field/", headers={"HX-Request": "true"})
    assert 'value="open"' not in refreshed.text
    seen = page.context["seen"]
    replace_questionnaire(study=study, questionnaire=pets(), seen=seen, user=None)
    publish(study=study, user=None)
    owner_client.post("/studies/s/field/state/", {"state": "open", "seen": seen})
    assert Study.objects.get().state == "closed"
    assert press(owner_client, "open")[0] == "open"


def test_a_study_that_people_have_taken_opens_again_without_a_review(owner_client, study, respond):
    respond()
    assert "Before you open" not in press(owner_client, "closed")[1]
    assert press(owner_client, "open")[0] == "open"


def test_a_viewer_cannot_read_an_answer_from_the_branch_that_someone_reached(client, member):
    study = create_study(slug="s", questionnaire=EXPERIMENT, state=Study.State.OPEN)
    add_simulated(study=study, people=3)
    for role in (MemberRole.VIEWER, MemberRole.ANALYST):
        client.force_login(member(study, role))
        assert ('id="funnel"' in client.get("/studies/s/field/").text) == (role.name == "ANALYST")


def test_an_opening_date_acts_once(owner_client, owner):
    study = create_study(slug="s", questionnaire=pets(), owner=owner)
    assert after_the_sweep(study, opens_at=timezone.now() + HOUR) == "draft"
    assert after_the_sweep(study, opens_at=timezone.now() - HOUR) == "open"
    press(owner_client, "paused")
    assert after_the_sweep(study) == "paused"


def test_an_open_study_given_a_later_opening_date_waits_for_it(study):
    assert after_the_sweep(study, opens_at=timezone.now() + HOUR) == "paused"


def test_the_workers_sweep_closes_a_study_on_its_date(owner_client, study):
    change_settings(study=study, user=None, closes_at=timezone.now() - HOUR)
    sweep.sweep()
    state, page = press(owner_client, "open")
    assert state == "closed"
    assert "The closing date has passed" in page


def test_a_window_missed_while_no_worker_ran_leaves_the_study_closed(owner_client, owner):
    study, now = create_study(slug="s", questionnaire=pets(), owner=owner), timezone.now()
    assert after_the_sweep(study, opens_at=now - 2 * HOUR, closes_at=now - HOUR) == "closed"
    after_the_sweep(study, closes_at=None)
    assert press(owner_client, "open")[0] == "open"


def test_a_draft_that_cannot_be_published_does_not_stop_the_sweep(db):
    study = create_study(slug="s", questionnaire=pets('"walks"', '"status"'))
    assert after_the_sweep(study, opens_at=timezone.now() - HOUR) == "draft"
    assert "failed: Question 'status'" in study.events.first().detail


def test_only_valid_completes_count_towards_the_target(study, respond):
    for fields in ({}, {"included": False}, {"source": "test"}, {"source": "simulated"}):
        respond(**fields)
    respond("partial")
    assert after_the_sweep(study, target_completes=2) == "open"
    respond()
    assert after_the_sweep(study) == "closed"
    assert "target" in study.events.first().detail


def test_opening_removes_simulated_people_whatever_the_study_is_called(owner_client, owner):
    study = create_study(slug="demo", questionnaire=pets(), owner=owner)
    add_simulated(study=study, people=5)
    assert study.events.filter(action="publish").exists()
    assert "Opening removes the simulated" in owner_client.get("/studies/demo/field/").text
    press(owner_client, "open", "demo")
    assert not study.responses.exists()


def test_the_first_real_participant_removes_simulated_people_from_an_open_study(client, study):
    add_simulated(study=study, people=5)
    client.post(f"/s/s/test/{study.test_key}/", {"consent": "yes"})
    assert study.responses.count() == 6
    client.post("/s/s/", {"consent": "yes"})
    study.refresh_from_db()
    assert sorted(study.responses.values_list("source", flat=True)) == ["survey", "test"]
    assert not study.has_simulated


def test_progress_counts_starts_drop_off_and_times(study, respond):
    respond(page_seconds=pack_seconds([10, 20, 30, 60]), pages_done=4)
    respond(page_seconds=pack_seconds([30, 40, float("nan"), 170]), pages_done=4, included=False)
    respond("partial", page_seconds=pack_seconds([80]), pages_done=1, page_shown_at=timezone.now())
    respond("partial", page_shown_at=timezone.now() - HOUR)
    respond("screened_out")
    respond(source="imported")
    respond(source="test", page_seconds=pack_seconds([999] * 4))
    progress = fieldwork.progress(study, study.versions.get())
    assert (progress.started, progress.valid, progress.active) == (6, 2, 1)
    pages = [(page.reached, page.stopped, page.median_seconds) for page in progress.pages]
    assert pages == [(4, 1, 30), (3, 1, 30), (2, 0, 30), (2, 0, 115)]
    assert progress.median_minutes == 3


def test_page_times_come_from_a_recent_sample_that_is_named(owner_client, respond, monkeypatch):
    monkeypatch.setattr(fieldwork, "RECENT_PEOPLE", 2)
    for seconds in (900, 900, 900, 5, 7):
        respond(page_seconds=pack_seconds([seconds]))
    page = owner_client.get("/studies/s/field/")
    first = page.context["progress"].pages[0]
    assert (first.reached, first.median_seconds) == (5, 6)
    assert "the 2 most recent starters" in page.text


def test_the_review_is_of_the_version_that_will_be_fielded(owner_client, owner):
    faulty = pets().replace(markdown=True, debrief="{{gone}}")
    study = create_study(slug="s", questionnaire=pets(), owner=owner)
    publish(study=study, user=None)
    seen = draft_state(study).fingerprint
    replace_questionnaire(study=study, questionnaire=faulty, seen=seen, user=None)
    publish(study=study, user=None)
    assert "no question has that key" in owner_client.get("/studies/s/field/?version=1").text
