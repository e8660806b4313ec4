import numpy as np

from analysis.queries.guesses import unseen_guesses
from analysis.queries.results import results_frame
from analysis.queries.verdicts import headline
from analysis.services.predicting import predict_answers, predict_from_traits
from surveys.services.revisions import mark_changed
from surveys.services.simulation import add_simulated


def test_new_responses_bring_verdicts_and_a_served_model(study, run_jobs):
    mark_changed(study.pk)
    run_jobs("live")
    assert headline(study).too_few == 67
    add_simulated(study=study, people=200)
    run_jobs("live")
    results = results_frame(study)
    assert len(results) == 67
    assert headline(study).predictable > 5
    assert len(unseen_guesses(study.responses.first())) == 67
    by_items = predict_answers(study=study, items=np.full((2, 50), np.nan))
    for each in by_items + predict_from_traits(study=study, scores={"E": 4}):
        assert np.allclose(each.probabilities.sum(axis=1), 1)


def test_pages(study, run_jobs, owner_client):
    assert b"No verdicts yet" in owner_client.get("/studies/s/questions/").content
    add_simulated(study=study, people=200)
    run_jobs("live")
    run_jobs("explaining")
    assert b"Predictable" in owner_client.get("/studies/s/questions/").content
    for key in list(results_frame(study)["question"])[:8]:
        assert b"Through what" in owner_client.get(f"/studies/s/questions/{key}").content
