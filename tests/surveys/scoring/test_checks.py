"""A repeated item is judged as the scoring reads it, whenever the person finished."""

import pytest

from analysis.jobs import kinds, runner
from analysis.quality.exclusions import review
from analysis.quality.screening import load_screened
from surveys.models import Response
from surveys.studies import judging, responses
from tests.surveys.scoring.pages import question_page, restore, save
from tests.surveys.scoring.studies import file_text, open_study
from tests.taking import take_survey

REPEATS = "".join(f'[[questions]]\nkey = "again{n}"\nrepeats = "w{n}"\n' for n in (1, 2))
FAR_APART = {"w1": 7, "w2": 7, "again1": 1, "again2": 1}


def standing(study):
    """Each person's stored slips and inclusion, which the quality indices must agree with."""
    people = responses.finished(study).order_by("id")
    slips = [sum(not check["passed"] for check in one.checks) for one in people]
    indices = load_screened(study, people).indices["failed_checks"]
    assert [found if found > 0 else 0 for found in indices] == slips
    assert [one.passed_checks for one in people] == [n < 2 for n in slips]
    return list(zip(slips, (one.included for one in people), strict=True))


def test_a_rescoring_judges_everyone_again_and_leaves_reviews_alone(owner, owner_client):
    study = open_study(file_text(items=2) + REPEATS, owner)
    for _ in range(2):
        take_survey("/s/s/", type(owner_client)(), **FAR_APART)
    reviewed = study.responses.latest("id").pk
    review(study=study, response_ids=[reviewed], decision=Response.Review.EXCLUDE, user=owner)
    assert standing(study) == [(2, False), (2, False)]

    save(owner_client, question_page("w1"), everywhere="on", **{"points-7": "none"})
    take_survey("/s/s/", type(owner_client)(), **FAR_APART)
    assert standing(study) == [(0, True), (0, False), (0, True)]

    restore(owner_client, study.scorings.first())
    assert standing(study) == [(2, False)] * 3


def test_a_large_study_is_judged_in_steps_that_survive_a_crash(owner, owner_client, monkeypatch):
    study = open_study(file_text(items=2) + REPEATS, owner)
    for _ in range(3):
        take_survey("/s/s/", type(owner_client)(), **FAR_APART)
    monkeypatch.setattr(judging, "MOST_AT_ONCE", 2)
    monkeypatch.setattr(judging, "PEOPLE_PER_STEP", 2)
    save(owner_client, question_page("w1"), everywhere="on", **{"points-7": "none"})
    assert not responses.included(study).exists()
    next(judging._judging(study))
    assert responses.included(study).count() == 2
    assert owner_client.get("/studies/s/exports/table/?table=scores").getvalue().count(b"true") == 3

    restore(owner_client, study.scorings.first())
    runner.run_now(runner.enqueue(kinds.ASSESS, subject="s", study=study))
    assert standing(study) == [(2, False)] * 3


@pytest.mark.django_db
def test_the_repeat_of_a_scales_item_may_move_a_step(client):
    study = open_study(file_text(items=2, each="ordered = false") + REPEATS)
    take_survey("/s/s/", client, w1=3, w2=3, again1=4, again2=2)
    assert standing(study) == [(0, True)]
