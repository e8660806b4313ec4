"""Explanations and learning curves. They take longer than verdicts, so they have their own job."""

from collections.abc import Iterator, Sequence

from analysis.core.prediction import live
from analysis.core.prediction.explanations import explain
from analysis.core.prediction.fair_models import fair_models
from analysis.core.prediction.numeric import Outcome
from analysis.core.prediction.scrutiny import scrutinise
from analysis.core.prediction.targets import Target
from analysis.jobs import runner
from analysis.models import Job
from analysis.models.served import StoredExplanation
from analysis.prediction import runs
from analysis.prediction.data import TrainingData, load_training_data
from analysis.prediction.question import Explained, Trait
from analysis.prediction.serving import scored_traits, scoring_keys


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
    rows = [
        StoredExplanation(
            study=study,
            question_key=target.question.key,
            grouping=target.grouping,
            fingerprint=wanted[target.question.key],
            data=explained.model_dump(mode="json"),
        )
        for target, explained in (_explained(job, data, waiting, len(family)) if waiting else ())
    ]
    with runner.finishing(job):
        study.explanations.filter(question_key__in=stale).delete()
        StoredExplanation.objects.bulk_create(rows)


def _explained(
    job: Job, data: TrainingData, targets: Sequence[Outcome], questions: int
) -> Iterator[tuple[Outcome, Explained]]:
    traits, scores = scored_traits(data)
    folds = live.fit_folds(data.items, targets, seed=data.seed)
    scrutinies = scrutinise(data.everyone, targets, folds, questions=questions)
    done = 0
    for part, members, models in fair_models(data.everyone, targets, folds, seed=data.seed):
        items = part.overlap.items
        found = explain(part.items, scores, list(members.values()), models, seed=data.seed)
        for (index, target), explanation in zip(members.items(), found, strict=True):
            shown = (each.column for each in explanation.importances if each.column < len(items))
            groups = target.groups if isinstance(target, Target) else ()
            explained = Explained(
                explanation=explanation,
                scrutiny=scrutinies[index],
                traits=[Trait(key=scale.key, name=scale.name) for scale in traits],
                item_count=len(items),
                item_texts={column: items[column].text for column in shown},
                codes=[group.codes for group in groups],
            )
            yield target, explained
            runner.report(job, (done := done + 1) / len(targets))
