import numpy as np
import pytest

from analysis import sweep
from analysis.core.prediction import live
from analysis.exports.report import render_report
from analysis.jobs import kinds, runner
from analysis.jobs.state import job_state
from analysis.models import Fusion, Job
from analysis.prediction.data import load_training_data
from analysis.prediction.guesses import held_out_guesses, held_out_predictions
from analysis.prediction.live import queue_live, train_live
from analysis.prediction.predicting import predict_answers
from analysis.prediction.results import results_frame
from analysis.prediction.verdicts import headline
from surveys.core.errors import InputError
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Study
from surveys.studies.revisions import mark_changed
from surveys.studies.simulated import remove_simulated


def fuse(study, key, codes, **fields):
    groups = [{"name": "Either", "codes": codes}] if codes else []
    Fusion.objects.create(study=study, question_key=key, groups=groups, **fields)
    mark_changed(study.pk)


@pytest.fixture
def fitted(monkeypatch):
    """How many targets each cross-validation was asked to fit."""
    calls, fit_folds = [], live.fit_folds

    def counting(items, targets, **options):
        calls.append(len(targets))
        return fit_folds(items, targets, **options)

    monkeypatch.setattr(live, "fit_folds", counting)
    return calls


def test_a_burst_of_responses_makes_one_retrain(study, run_jobs, fitted):
    for _ in range(4):
        add_simulated(study=study, people=40, careless=0, signal=2)
        sweep.queue_changed_studies()
    assert job_state(kinds.TRAIN_LIVE, study).retraining
    run_jobs("live")
    assert fitted == [6]
    summary, results = headline(study), results_frame(study)
    assert (summary.training.result.people, summary.training.stale) == (160, False)
    assert summary.predictable == (results["verdict"] == "predictable").sum() > 0
    assert (results.query("verdict == 'predictable'")["skill"] > 0).all()
    assert set(results["standing"]) == {"provisional"}
    study.state = Study.State.CLOSED
    assert set(results_frame(study)["standing"]) == {"final"}


def test_too_few_people_keep_their_rows_and_get_answer_shares(study, run_jobs):
    with pytest.raises(InputError, match="no model yet"):
        predict_answers(study=study, items=np.ones((1, 50)))
    add_simulated(study=study, people=12, careless=0)
    run_jobs("live")
    results = results_frame(study)
    assert list(results["verdict"]) == ["too few"] * 6
    assert results["skill"].isna().all()
    first = predict_answers(study=study, items=np.ones((1, 50)))[0]
    given = load_training_data(study).dataset.column(first.question.key)
    counts = np.array([np.sum(given == option.code) for option in first.options]) + 0.5
    assert first.probabilities[0] == pytest.approx(counts / counts.sum())
    assert held_out_guesses(study.responses.first()) == {}


def test_a_fusion_trains_that_question_alone_and_can_be_undone(trained, run_jobs, fitted):
    before = results_frame(trained)
    key = before["question"][0]
    mark_changed(trained.pk)
    run_jobs("live")
    assert fitted == []

    fuse(trained, key, [1, 2])
    run_jobs("live")
    assert fitted == [1]
    after = results_frame(trained).iloc[0]
    assert (after["fusion"], after["standing"]) == ("1+2", "exploratory")
    assert after["skill"] != before["skill"][0]
    assert trained.evaluations.count() == 7
    guesses = {held_out_guesses(person)[key] for person in trained.responses.all()[:12]}
    assert (1, 2) in guesses
    assert not {(1,), (2,)} & guesses

    fuse(trained, key, [])
    run_jobs("live")
    assert fitted == [1]
    assert results_frame(trained).equals(before)
    assert (trained.evaluations.count(), trained.runs.count()) == (6, 1)


def test_guesses_come_from_a_model_that_never_saw_the_person(trained):
    data = load_training_data(trained)
    held_out = live.cross_validate_one(data.items, data.target(data.keys[0]), seed=data.seed)
    for row in (0, 77):
        person = trained.responses.get(pk=data.dataset.response_ids[row])
        prediction, given = held_out_predictions(person)[0]
        assert prediction.probabilities[0] == pytest.approx(held_out.probabilities[row], abs=1e-4)
        assert given == data.dataset.codes[row, 50]

    add_simulated(study=trained, people=1, careless=0)
    prediction, _ = held_out_predictions(trained.responses.last())[0]
    served = predict_answers(study=trained, items=load_training_data(trained).items[-1:])[0]
    assert np.array_equal(prediction.probabilities, served.probabilities)


def test_a_cancelled_retrain_leaves_the_last_results(trained):
    before = results_frame(trained)
    add_simulated(study=trained, people=20)
    job = queue_live(study=trained)
    runner.cancel(Job.objects.all())
    with pytest.raises(runner.Superseded):
        train_live(job)
    assert results_frame(trained).equals(before)
    state = job_state(kinds.TRAIN_LIVE, trained)
    assert (state.result.people, state.stale, state.retraining) == (150, True, False)
    assert "has changed since the models were trained on 150" in render_report(trained)


def test_removed_people_leave_no_trace(trained, run_jobs):
    run_jobs("explaining")
    assert trained.explanations.count() == 6
    remove_simulated(study=trained, user=None)
    run_jobs("live")
    run_jobs("explaining")
    assert not trained.explanations.exists()
    assert not results_frame(trained)["n"].any()
    for each in predict_answers(study=trained, items=np.ones((1, 50))):
        assert each.probabilities == pytest.approx(1 / len(each.options))
