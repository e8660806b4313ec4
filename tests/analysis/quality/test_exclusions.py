from copy import copy

import numpy as np
import pytest

from analysis.models.quality import Assessment, Screening, UnfilteredHeadline
from analysis.quality import exclusions, unfiltered
from analysis.quality.charts import flow_chart
from analysis.quality.comparison import compare_exclusions
from analysis.quality.queries import participant_flow, preview_rules, quality_frame
from analysis.quality.review import load_people
from analysis.scales.queries import reliability_frame
from surveys.core.careless.catalogue import COLUMNS
from surveys.core.careless.rules import Rules
from surveys.core.errors import InputError
from surveys.core.instruments import load_template
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Response
from surveys.studies import responses
from surveys.studies.revisions import mark_changed
from surveys.studies.services import create_study
from tests.inventories import inventory
from tests.people import add_person, diligent_answers

INCLUDE, EXCLUDE, UNDO = Response.Review.INCLUDE, Response.Review.EXCLUDE, Response.Review.NONE


@pytest.fixture
def sample(study):
    add_simulated(study=study, people=80, seed=1, careless=0)
    assert responses.included(study).count() == 80
    return study


def straight_liner(study, **changes):
    """Passes the attention checks, and gives every item the same answer."""
    questions = study.versions.last().questionnaire.questions
    flat = {q.key: 3 for q in questions if q.role in ("item", "repeat")}
    return add_person(study, diligent_answers(study, **flat | changes))


def failing(study, **fields):
    return add_person(study, diligent_answers(study, attention_1=1, attention_2=1), **fields)


def is_included(response):
    response.refresh_from_db()
    return response.included


def revision(study):
    study.refresh_from_db()
    return study.revision


def review(study, people, decision, note=""):
    ids = [person.pk for person in people]
    return exclusions.review(study=study, response_ids=ids, decision=decision, note=note, user=None)


def test_one_slip_never_excludes_and_two_do_with_their_reasons_stored(study):
    slipped = add_person(study, diligent_answers(study, attention_1=1))
    failed = add_person(study, diligent_answers(study, attention_1=1, neo_E1=1, neo_E1_again=5))
    assert (slipped.included, failed.included, failed.status) == (True, False, "complete")
    assert [check["reason"] for check in failed.checks if not check["passed"]] == [
        "Chose “Very inaccurate” when asked to choose “Moderately inaccurate”.",
        "Answered “Feel comfortable around people.” with “Very inaccurate”, "
        "and later with “Very accurate”.",
    ]
    with pytest.raises(ValueError, match="greater than or equal to 2"):
        Rules(failed_checks=1)


def test_by_default_indices_flag_and_never_exclude(sample, run_jobs):
    flat = straight_liner(sample)
    run_jobs("assessments")
    assert is_included(flat)
    assert Assessment.objects.get(pk=flat.pk).flagged
    row = quality_frame(sample).set_index("response_id").loc[flat.pk]
    assert (row.longstring, row.irv, row.reasons) == (50, 0, "")
    assert "same answer to 50 items in a row" in row["flags"]


def test_the_quality_table_has_everyone_with_answers_and_says_why_they_are_out(sample):
    failed, partial = failing(sample), add_person(sample, {"neo_E1": 2}, finished=False)
    add_person(sample, {}, finished=False, status=Response.Status.WITHDRAWN)
    add_person(sample, diligent_answers(sample), source=Response.Source.TEST)
    first = sample.responses.order_by("id").first()
    review(sample, [first], EXCLUDE, "A colleague.")
    frame = quality_frame(sample)
    assert frame.response_id.tolist() == sorted(r.pk for r in responses.with_answers(sample))
    assert frame[~frame.included].set_index("response_id").reasons.to_dict() == {
        first.pk: "Excluded by a reviewer. A colleague.",
        failed.pk: "Failed 2 consistency checks.",
        partial.pk: "Not finished.",
    }
    assert frame.careless_score.isna().tolist() == [False] * 81 + [True]


def test_a_preview_changes_nothing_and_foretells_what_applying_does(sample):
    flat, failed = straight_liner(sample), failing(sample)
    rules, before = Rules(failed_checks=3, longstring=25), revision(sample)
    preview = preview_rules(sample, rules)
    assert (preview.newly_excluded, preview.newly_included, preview.analysed_after) == (1, 1, 81)
    assert (is_included(flat), is_included(failed), revision(sample)) == (True, False, before)
    exclusions.set_rules(study=sample, rules=rules, user=None)
    assert (is_included(flat), is_included(failed)) == (False, True)
    assert failing(sample).included
    exclusions.set_rules(study=sample, rules=Rules(), user=None)
    assert (is_included(flat), is_included(failed)) == (True, False)


def test_the_job_applies_rules_to_newcomers_and_then_comes_to_rest(sample, run_jobs):
    exclusions.set_rules(study=sample, rules=Rules(careless_score=6), user=None)
    flat = straight_liner(sample)
    run_jobs("assessments")
    assert not is_included(flat)
    settled = revision(sample)
    run_jobs("assessments")
    exclusions.set_rules(study=sample, rules=Rules(careless_score=6), user=None)
    assert revision(sample) == settled == sample.screening.revision


def test_a_reviewer_beats_the_rules_until_the_review_is_undone(sample, run_jobs):
    sample.responses.update(source=Response.Source.IMPORTED)
    exclusions.set_rules(study=sample, rules=Rules(longstring=25), user=None)
    flat, failed, fine = straight_liner(sample), failing(sample), sample.responses.earliest("id")
    review(sample, [flat, failed], INCLUDE, "Wrote to explain.")
    review(sample, [fine], EXCLUDE)
    run_jobs("assessments")
    exclusions.set_rules(study=sample, rules=Rules(longstring=20), user=None)
    assert [is_included(one) for one in (flat, failed, fine)] == [True, True, False]
    assert participant_flow(sample).kept_by_reviewer == 2
    assert review(sample, [flat, failed, fine], UNDO) == 3
    assert [is_included(one) for one in (flat, failed, fine)] == [False, False, True]
    assert (flat.review, flat.review_note) == ("", "Wrote to explain.")
    assert sample.events.filter(action="review").count() == 3


def test_a_review_that_moves_nobody_starts_no_retraining(sample):
    failed = failing(sample)
    before = revision(sample)
    review(sample, [failed], EXCLUDE)
    review(sample, [failed], UNDO)
    assert (is_included(failed), revision(sample)) == (False, before)


def test_a_review_that_names_a_stranger_changes_nobody(sample):
    other = create_study(slug="other", questionnaire=inventory(3), state="open")
    ours = sample.responses.earliest("id")
    for stranger in (add_person(other, {"i0": 1}), add_person(sample, {}, finished=False)):
        with pytest.raises(InputError, match="not among those who finished"):
            review(sample, [ours, stranger], EXCLUDE)
    assert is_included(ours)


def test_of_exact_copies_all_are_flagged_and_a_rule_keeps_the_first(sample):
    answers = diligent_answers(sample)
    copies = [add_person(sample, answers) for _ in range(3)]
    assert quality_frame(sample).duplicates.tolist() == [0] * 80 + [2] * 3
    exclusions.set_rules(study=sample, rules=Rules(duplicates=True), user=None)
    assert [is_included(copy) for copy in copies] == [True, False, False]


def test_rules_lock_only_before_collection_and_then_for_good(sample):
    exclusions.set_rules_lock(study=sample, locked=True, user=None)
    with pytest.raises(InputError, match="locked"):
        exclusions.set_rules(study=sample, rules=Rules(longstring=20), user=None)
    exclusions.set_rules_lock(study=sample, locked=False, user=None)
    exclusions.set_rules(study=sample, rules=Rules(longstring=20), user=None)
    exclusions.set_rules_lock(study=sample, locked=True, user=None)
    add_person(sample, {}, finished=False)
    with pytest.raises(InputError, match="before the first person starts"):
        exclusions.set_rules_lock(study=sample, locked=False, user=None)


def test_the_flow_counts_each_person_once(sample):
    straight_liner(sample)
    both = straight_liner(sample, attention_1=1, attention_2=1)
    for status in ("partial", "partial", "screened_out", "withdrawn"):
        add_person(sample, {}, finished=False, status=status)
    add_person(sample, {}, finished=False, source=Response.Source.TEST)
    exclusions.set_rules(study=sample, rules=Rules(longstring=25), user=None)
    review(sample, [sample.responses.earliest("id"), both], EXCLUDE)
    assert flow_chart(participant_flow(sample)).rows == [
        ["Started", 86],
        ["Not finished", 2],
        ["Screened out", 1],
        ["Withdrew", 1],
        ["Finished", 82],
        ["Failed the consistency checks", 1],
        ["Long run of one answer", 1],
        ["Excluded by a reviewer", 1],
        ["Analysed", 79],
    ]


def test_each_version_is_read_in_its_own_order_against_its_own_checks(sample):
    first = sample.versions.get()
    kept = [q for q in first.questionnaire.questions if q.role in ("item", "attention")]
    kept = [q.replace(section="statements") for q in kept]
    second = first.questionnaire.replace(
        questions=tuple(q.replace(expected=1) if q.expected else q for q in reversed(kept))
    )
    sample.versions.create(
        number=2, definition=second.model_dump(mode="json"), published_at=first.published_at
    )
    shown = [q.key for q in second.with_role("item")]
    answers = {key: 5 if place < 7 else 1 + place % 2 for place, key in enumerate(shown)}
    add_person(sample, answers | {"attention_1": 1, "attention_2": 1, "attention_3": 1})
    row = quality_frame(sample).iloc[-1]
    assert (row.longstring, row.attention_failed, row.answered_share) == (7, 0, 1)
    assert np.isnan(row.repeat_agreement)


def test_without_page_times_speed_comes_from_start_and_finish(db):
    study = create_study(slug="t", questionnaire=inventory(4), state="open")
    for seconds in [100] * 10 + [25, None]:
        add_person(study, {"i0": 1, "i1": 2}, elapsed=seconds, source=Response.Source.IMPORTED)
    frame = quality_frame(study)
    np.testing.assert_allclose(frame.speed[-3:], [1, 4, np.nan])
    np.testing.assert_allclose(frame.seconds_per_answer[-3:], [50, 12.5, np.nan])
    assert frame.fastest_page.isna().all()
    assert reliability_frame(study).empty


def test_the_job_rewrites_only_what_has_changed(sample, run_jobs):
    run_jobs("assessments")
    tampered = Assessment.objects.first()
    Assessment.objects.update(priority=-1)
    Assessment.objects.filter(pk=tampered.pk).update(flagged=not tampered.flagged)
    review(sample, [sample.responses.last()], EXCLUDE)
    run_jobs("assessments")
    assert [row.pk for row in Assessment.objects.exclude(priority=-1)] == [tampered.pk]


def test_results_without_exclusions_are_those_of_including_everyone(db, run_jobs, monkeypatch):
    template = load_template("persense")
    shorter = [*template.with_role("item", "attention"), *template.with_role("question")[:8]]
    study = create_study(slug="s", questionnaire=template.replace(questions=shorter))
    add_simulated(study=study, people=150, seed=2, careless=0.25, signal=2)
    assert compare_exclusions(study).retraining
    run_jobs("live")
    run_jobs("unfiltered")
    comparison = compare_exclusions(study)
    people, _, skill, openness, *_ = comparison.results
    assert not comparison.retraining
    assert people.analysed < people.everyone == 150
    assert skill.analysed != skill.everyone
    assert openness.analysed == pytest.approx(reliability_frame(study).alpha[0])

    # Who finished is the same after a review, so there is nothing to train.
    monkeypatch.delattr(unfiltered, "judge")
    review(study, [responses.included(study).first()], EXCLUDE)
    run_jobs("unfiltered")
    assert UnfilteredHeadline.objects.get().revision == revision(study)

    review(study, study.responses.all(), INCLUDE)
    run_jobs("live")
    with_everyone = [result.analysed for result in compare_exclusions(study).results]
    assert with_everyone == pytest.approx([result.everyone for result in comparison.results])


def test_assessments_from_before_an_index_was_added_still_read_right(sample, run_jobs):
    def indices():
        return load_people(sample, [sample.responses.earliest("id").pk], None)[0].indices

    run_jobs("assessments.")
    full, (added, *older) = indices(), COLUMNS
    Screening.objects.update(index_names=older)
    for row in sample.assessments.all():
        sample.assessments.filter(pk=row.pk).update(indices=bytes(row.indices)[4:])
    assert indices() == pytest.approx(full | {added: float("nan")}, nan_ok=True)

    mark_changed(sample.pk)
    run_jobs("assessments.")
    assert indices() == pytest.approx(full, nan_ok=True)


def test_a_decision_that_was_judged_by_rules_that_have_since_changed_is_refused(study, monkeypatch):
    person, judge = failing(study), exclusions._allowed_by_rules
    review(study, [person], EXCLUDE)

    def overtaken(*arguments):
        allowed = judge(*arguments)
        exclusions.set_rules(study=copy(study), rules=Rules(failed_checks=None), user=None)
        return allowed

    with monkeypatch.context() as patch:
        patch.setattr(exclusions, "_allowed_by_rules", overtaken)
        with pytest.raises(InputError, match="rules have just changed"):
            review(study, [person], UNDO)
    review(study, [person], UNDO)
    assert is_included(person)
