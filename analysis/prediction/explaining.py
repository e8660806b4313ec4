"""Explanations and learning curves. They take longer than verdicts, so they have their own job."""

from functools import partial

from analysis.core.prediction import live
from analysis.core.prediction.explanations import explain
from analysis.core.prediction.scrutiny import scrutinise
from analysis.core.prediction.targets import Target
from analysis.jobs import runner
from analysis.models import Job
from analysis.models.served import StoredExplanation
from analysis.prediction import runs
from analysis.prediction.data import load_training_data
from analysis.prediction.question import Explained, Trait
from analysis.prediction.serving import scored_traits, scoring_keys
from surveys.core.question import Role


def explain_study(job: Job) -> None:
    study = runner.study_of(job)
    data = load_training_data(study)
    family = data.outcomes()
    inputs = f"{len(family)} {scoring_keys(data)} {runs.library_versions()['persense']}"
    targets = [target for target in family if target.trainable]
    wanted = {t.question.key: t.fingerprint(f"{data.verdict_inputs(t)} {inputs}") for t in targets}
    stored = dict(study.explanations.values_list("question_key", "fingerprint"))
    stale = [key for key, fingerprint in stored.items() if wanted.get(key) != fingerprint]
    waiting = [t for t in targets if stored.get(t.question.key) != wanted[t.question.key]]
    rows = []
    if waiting:
        traits, scores = scored_traits(data)
        items = [item.text for item in data.dataset.questionnaire.with_role(Role.ITEM)]
        progress = partial(runner.report, job)
        folds = live.fit_folds(data.items, waiting, seed=data.seed)
        scrutinies = scrutinise(data.everyone, waiting, folds, questions=len(family))
        found = explain(data.items, scores, waiting, folds, seed=data.seed, on_progress=progress)
        for target, explanation, scrutiny in zip(waiting, found, scrutinies, strict=True):
            explained = Explained(
                explanation=explanation,
                scrutiny=scrutiny,
                traits=[Trait(key=scale.key, name=scale.name) for scale in traits],
                item_count=len(items),
                item_texts={
                    each.column: items[each.column]
                    for each in explanation.importances
                    if each.column < len(items)
                },
                codes=[group.codes for group in target.groups]
                if isinstance(target, Target)
                else [],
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
