"""Explanations and learning curves. They take longer than verdicts, so they have their own job."""

from functools import partial

from analysis.core.prediction.explanations import explain
from analysis.jobs import runner
from analysis.models import Job
from analysis.models.served import StoredExplanation
from analysis.prediction import runs
from analysis.prediction.data import load_training_data
from analysis.prediction.question import Explained, Trait
from analysis.prediction.serving import scored_traits, scoring_keys
from surveys.core.questionnaire import Role


def explain_study(job: Job) -> None:
    study = runner.study_of(job)
    data = load_training_data(study)
    inputs = f"{data.inputs_digest} {scoring_keys(data)} {runs.library_versions()['persense']}"
    targets = [target for target in map(data.target, data.keys) if target.trainable]
    wanted = {target.question.key: target.fingerprint(inputs) for target in targets}
    stored = dict(study.explanations.values_list("question_key", "fingerprint"))
    stale = [key for key, fingerprint in stored.items() if wanted.get(key) != fingerprint]
    waiting = [t for t in targets if stored.get(t.question.key) != wanted[t.question.key]]
    rows = []
    if waiting:
        traits, scores = scored_traits(data)
        items = [item.text for item in data.dataset.questionnaire.with_role(Role.ITEM)]
        progress = partial(runner.report, job)
        found = explain(data.items, scores, waiting, seed=data.seed, on_progress=progress)
        for target, explanation in zip(waiting, found, strict=True):
            explained = Explained(
                explanation=explanation,
                traits=[Trait(key=scale.key, name=scale.name) for scale in traits],
                item_count=len(items),
                item_texts={
                    each.column: items[each.column]
                    for each in explanation.importances
                    if each.column < len(items)
                },
                codes=[group.codes for group in target.groups],
            )
            rows.append(
                StoredExplanation(
                    study=study,
                    question_key=target.question.key,
                    grouping=target.grouping,
                    fingerprint=wanted[target.question.key],
                    data=explained.model_dump(mode="json"),
                )
            )
    with runner.finishing(job):
        study.explanations.filter(question_key__in=stale).delete()
        StoredExplanation.objects.bulk_create(rows)
