"""The report states what happened, and nothing else."""

import random

import pytest
from django.utils import timezone

from analysis.exports.report import render_report
from analysis.quality.exclusions import review
from surveys.fieldwork.simulation import add_simulated
from surveys.studies.queries import current_scoring, current_version
from surveys.studies.revisions import mark_changed
from surveys.studies.scoring import store_scoring
from tests.surveys.scoring.studies import STEPS, answer, file_text, open_study

POOLED, RESCORED, CHECKS_RULE = "were pooled", "scoring was changed", "or more consistency checks"


@pytest.fixture
def warmth(db):
    return open_study(file_text(), slug="warmth")


def report(study):
    mark_changed(study.pk)
    study.refresh_from_db()
    return " ".join(render_report(study).split())


def rescore(study, **changes):
    scoring = current_scoring(study)
    scales = (scoring.scales[0].replace(**changes),)
    store_scoring(study=study, scoring=scoring.replace(scales=scales), user=None)


def publish(study, questionnaire):
    number, definition = study.versions.count() + 1, questionnaire.as_stored()
    study.versions.create(number=number, definition=definition, published_at=timezone.now())


def test_each_scale_is_described_as_it_is_scored(warmth):
    assert "(a predictor): the mean of 8 items, on 7 steps from 1 to 7 (“Never”" in report(warmth)
    rescore(warmth, method="sum", purpose="outcome")
    text = report(warmth)
    assert "(an outcome): the sum of 8 items" in text
    assert "Reversed: w2, w5, w8." in text
    assert "prorated" in text


def test_only_a_change_to_scores_after_the_first_answer_is_reported(warmth):
    rescore(warmth, reversed=("w2", "w5"))
    answer(warmth)
    rescore(warmth, name="Kindness", feedback=True)
    assert RESCORED not in report(warmth)
    rescore(warmth, reversed=("w2", "w5", "w8"))
    text = report(warmth)
    assert "came in, and everyone was rescored (W: reversed w8)" in text
    assert POOLED not in text


def test_versions_are_pooled_only_if_people_answered_different_questions(warmth):
    asked = current_version(warmth).questionnaire
    answer(warmth)
    # Release 0.1.0 made a version like this for every corrected key.
    publish(warmth, asked)
    answer(warmth)
    first, *rest = asked.questions
    publish(warmth, asked.replace(questions=(first.replace(text="Reworded."), *rest)))
    assert POOLED not in report(warmth)
    answer(warmth)
    assert "Answers from 2 versions" in report(warmth)


def test_the_rule_about_checks_is_listed_only_where_there_are_checks(warmth, study):
    add_simulated(study=study, people=3, careless=0)
    for each, first in ((warmth, answer(warmth)), (study, study.responses.first())):
        review(study=each, response_ids=[first.pk], decision="exclude", note="Odd", user=None)
    assert CHECKS_RULE not in report(warmth)
    assert CHECKS_RULE in report(study)


def test_a_wrong_key_is_pointed_out_until_it_is_corrected(warmth):
    rng = random.Random(0)
    for _ in range(80):
        level = rng.randint(1, 5)
        steps = [level + rng.randint(-1, 1) for _ in range(8)]
        answer(warmth, [STEPS[6 - s if n in (2, 5) else s] for n, s in enumerate(steps, start=1)])
    assert "w8 runs against the rest of the scale" in report(warmth)
    rescore(warmth, reversed=("w2", "w5"))
    assert "Check the keys" not in report(warmth)
