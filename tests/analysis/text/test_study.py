import pytest

from analysis import sweep
from analysis.core.text import storage
from analysis.core.text.methods import METHODS
from analysis.core.text.settings import TextSettings
from analysis.jobs import runner
from analysis.models import Job
from analysis.models.text import TextModel
from analysis.text import training
from analysis.text.answers import add_simulated_writing, answers_from_text
from surveys.core.instruments import load_template
from surveys.fieldwork.simulation import add_simulated
from surveys.models import TextSample
from surveys.studies.revisions import mark_changed
from tests.analysis.text import planted
from tests.keying import keys_of


def trained(study, run_jobs, *, people, signal=1.0):
    add_simulated(study=study, people=people, seed=1, careless=0)
    add_simulated_writing(study=study, signal=signal)
    training.create_model(name="m", source=study, user=None, settings=TextSettings(folds=3))
    run_jobs("text_")
    return TextModel.objects.get()


def test_text_predicts_answers_through_the_items(study, run_jobs, owner_client):
    model = trained(study, run_jobs, people=300, signal=2)
    figures = model.report["answers"]
    assert 0 < figures["skill_low"] < figures["skill"] < figures["skill_from_items"]
    assert figures["item_mae"] < figures["baseline_item_mae"]
    run_jobs("live.")
    outgoing, retiring = (
        answers_from_text(model=model, text=text) for text in (planted.OUTGOING, planted.RETIRING)
    )
    assert (len(outgoing.items), len(outgoing.predictions)) == (50, 67)
    for (item, high), (_, low) in zip(outgoing.items, retiring.items, strict=True):
        trait, reverse = keys_of(load_template("persense"))[item.key]
        assert trait != "E" or (high < low) == reverse
    page = owner_client.post(f"/text/{model.pk}/answers/", {"text": planted.OUTGOING})
    assert "Estimated item answers" in page.text
    assert "Simulated data." in page.text


def test_writing_without_signal_predicts_nothing(study, run_jobs):
    report = trained(study, run_jobs, people=150, signal=0).report
    assert report["answers"]["skill_low"] < 0
    assert report["mean"]["rmse"] == pytest.approx(report["mean"]["baseline_rmse"], rel=0.03)


def test_a_writer_who_leaves_is_forgotten(study, run_jobs):
    model = trained(study, run_jobs, people=24)
    first = TextSample.objects.filter(response__included=True).earliest("id")
    first.text += " My secret is zanzibar."
    first.save()
    TextSample.objects.create(response=first.response, number=1, text=f"Again. {first.text}")
    training.queue_comparison(model=model, methods=[METHODS["tfidf"]])
    mark_changed(study.pk)
    run_jobs("text_")
    model = TextModel.objects.get()
    assert "zanzibar" in storage.load(model.fitted).fitted.views[0].names
    assert (model.report["texts"] - model.report["authors"], bool(model.comparison)) == (1, True)

    mark_changed(study.pk)
    run_jobs("text_")
    assert TextModel.objects.get().trained_at == model.trained_at

    first.response.texts.all().delete()
    mark_changed(study.pk)
    run_jobs("text_")
    stored = TextModel.objects.values().get()
    assert b"zanzibar" not in bytes(stored["fitted"])
    assert (bool(stored["trained_at"]), stored["comparison"]) == (True, {})

    # Too few are left to retrain, and the old model must not stay in use.
    TextSample.objects.filter(id__lt=first.id + 10).delete()
    mark_changed(study.pk)
    sweep.queue_changed_studies()
    runner.complete(Job.objects.filter(handler__startswith="text_"))
    stored = TextModel.objects.values().get()
    assert (bytes(stored["fitted"]), stored["report"], stored["trained_at"]) == (b"", {}, None)
