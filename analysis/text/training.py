"""Making text models, keeping a study's up to date, and comparing methods."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from analysis.core.text import answers, fitting, storage, training
from analysis.core.text.categories import parse_dic
from analysis.core.text.corpus import LabelledCorpus
from analysis.core.text.documents import Documents
from analysis.core.text.methods import DEFAULT_METHOD, METHODS, Method, method_named
from analysis.core.text.settings import TextSettings
from analysis.jobs import blocks, kinds, runner
from analysis.models import Job
from analysis.models.text import StoredTexts, TextModel
from analysis.quality.exclusions import apply_rules
from analysis.text.corpora import TrainingSet, load_training_set, scored_traits, writing_samples
from surveys.core.errors import InputError
from surveys.models import Study
from surveys.studies import audit
from surveys.studies.queries import pooled_questionnaire

LONGEST_NAME = 100
DEFAULTS = TextSettings()


def create_model(
    *,
    name: str,
    source: LabelledCorpus | Study,
    user: User | None,
    method: str = DEFAULT_METHOD,
    settings: TextSettings = DEFAULTS,
    allow_namesake: bool = False,
) -> TextModel:
    """Queue its training. A corpus comes from `analysis.core.text.reading.read_corpus`."""
    chosen, name = method_named(method), name.strip()
    if not name.isprintable() or not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"A model's name needs 1 to {LONGEST_NAME} characters, on one line.")
    if settings.dictionary:
        parse_dic(settings.dictionary)
    model = TextModel(name=name, method=chosen.key, options=asdict(settings))
    if isinstance(source, Study):
        scored_traits(pooled_questionnaire(source))
        chosen.usable_groups()
        apply_rules(study=source)
        model.study = source
    else:
        fitting.check_suits(chosen, source.truth.labels)
        training.folds_of(source.truth, settings)
        model.owner = user
    table = nullcontext() if model.study else blocks.storing(StoredTexts, storage.dump(source))
    with table as model.table, transaction.atomic():
        if not allow_namesake and namesakes(model).exists():
            raise InputError(f"There is already a model called “{name}”. Choose another name.")
        if model.study:
            audit.record(study=model.study, user=user, action="train", detail=f"text model {name}")
        model.save()
        queue_training(model=model)
    return model


def namesakes(model: TextModel) -> QuerySet[TextModel]:
    same = TextModel.objects.filter(name=model.name, owner=model.owner, study=model.study)
    return same.exclude(pk=model.pk or 0)


def delete_model(*, model: TextModel, user: User | None) -> None:
    with transaction.atomic():
        runner.cancel(kinds.TRAIN_TEXT.jobs(model.pk) | kinds.COMPARE_TEXT.jobs(model.pk))
        if model.study:
            detail = f"text model {model.name}"
            audit.record(study=model.study, user=user, action="erase", detail=detail)
        model.delete()
    blocks.delete_unused()


def queue_training(*, model: TextModel) -> Job:
    return runner.enqueue(kinds.TRAIN_TEXT, subject=str(model.pk), study=model.study)


def queue_comparison(*, model: TextModel, methods: Sequence[Method]) -> Job:
    arguments = {"methods": [method.key for method in methods]}
    return runner.enqueue(
        kinds.COMPARE_TEXT, subject=str(model.pk), study=model.study, arguments=arguments
    )


def stop_comparison(*, model: TextModel) -> None:
    runner.cancel(kinds.COMPARE_TEXT.jobs(model.pk))


def refresh_study(job: Job) -> None:
    for model in TextModel.objects.filter(study=job.study_id or 0):
        queue_training(model=model)


def train(job: Job) -> None:
    if not (model := TextModel.objects.filter(pk=job.subject).first()):
        return
    vectors = storage.load(model.vectors) if model.vectors else {}
    _erase_if_texts_were_removed(model)
    training_set, method, settings = (
        load_training_set(model),
        METHODS[model.method],
        TextSettings(**model.options),
    )
    fitting.check_suits(method, training_set.corpus.truth.labels)
    if (fingerprint := training_set.fingerprint(method.usable_groups())) == model.fingerprint:
        return
    documents = _documents(job, training_set, settings, vectors)
    runner.report(job, 0, "Reading the texts")

    def progress(share: float) -> None:
        runner.report(job, share, "Testing on held-out authors")

    fitted, report = training.train(method, documents, training_set.corpus, settings, progress)
    item_model, report["answers"] = _learn_answers(job, training_set, documents, settings)
    fields = {
        "trained_at": timezone.now(),
        "fingerprint": fingerprint,
        "sample_ids": training_set.sample_ids,
        "vectors": storage.dump(documents.vectors),
        "fitted": storage.dump(fitted),
        "item_model": item_model,
        "report": report,
    }
    with runner.finishing(job):
        TextModel.objects.filter(pk=model.pk).update(**fields)


def compare(job: Job) -> None:
    """Each method's figures are stored as they come, so stopping early loses none."""
    if not (model := TextModel.objects.filter(pk=job.subject).first()):
        return
    training_set, settings = load_training_set(model), TextSettings(**model.options)
    fingerprint = training_set.fingerprint(METHODS[model.method].usable_groups())
    found = {model.method: model.report} if model.fingerprint == fingerprint else {}
    if model.comparison.get("fingerprint") == fingerprint:
        found |= model.comparison["methods"]
    keys = dict.fromkeys([model.method, *job.arguments["methods"]])
    wanted = [METHODS[key] for key in keys if "mean" not in found.get(key, {})]
    documents = _documents(
        job, training_set, settings, storage.load(model.vectors) if model.vectors else {}
    )
    comparison = {"fingerprint": fingerprint, "texts": len(documents.texts), "methods": found}

    def progress(method: Method, share: float) -> None:
        runner.report(job, share, method.name)

    results = training.compare(wanted, documents, training_set.corpus.truth, settings, progress)
    for done, figures in enumerate(results, 1):
        found[figures["method"]] = figures
        with transaction.atomic():
            runner.report(job, done / len(wanted))
            TextModel.objects.filter(pk=model.pk).update(comparison=comparison)


def _documents(
    job: Job, training_set: TrainingSet, settings: TextSettings, vectors: dict
) -> Documents:
    return Documents(
        training_set.corpus.texts,
        dictionary=settings.dictionary,
        vectors=vectors,
        on_embedded=lambda share: runner.report(job, share, "Making sentence embeddings"),
    )


def _erase_if_texts_were_removed(model: TextModel) -> None:
    """Erase what was learnt from withdrawn or excluded writers, even if retraining then fails."""
    if model.study is None:
        return
    if set(model.sample_ids) <= set(writing_samples(model.study).values_list("id", flat=True)):
        return
    with transaction.atomic():
        stop_comparison(model=model)
        model.trained_at, model.fingerprint, model.sample_ids = None, "", []
        model.vectors = model.fitted = model.item_model = b""
        model.report, model.comparison = {}, {}
        model.save(force_update=True)


def _learn_answers(
    job: Job, training_set: TrainingSet, documents: Documents, settings: TextSettings
) -> tuple[bytes, dict[str, Any] | None]:
    """The step from text to item answers, and the figures of both steps together."""
    study, truth = training_set.answers, training_set.corpus.truth
    if study is None or not any(target.trainable for target in study.targets):
        return b"", None
    features = training.features_for(METHODS[DEFAULT_METHOD], documents)
    report = answers.evaluate(
        features,
        study.person_of_text,
        truth.authors,
        training.folds_of(truth, settings),
        study.items,
        study.targets,
        lambda share: runner.report(job, share, "Testing the step from text to answers"),
    )
    fitted = answers.fit_items(features, study.items[study.person_of_text], truth.authors)
    return storage.dump({"keys": study.item_keys, "model": fitted}), report
