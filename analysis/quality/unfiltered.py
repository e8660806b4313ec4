"""Running the live model on everyone who finished, to show what the exclusions change."""

import hashlib

from analysis.core.prediction.verdicts import Verdict, judge
from analysis.jobs import runner
from analysis.models import Job
from analysis.models.quality import UnfilteredHeadline
from analysis.prediction.data import TrainingData, current_merges
from analysis.prediction.plans import stopping_of
from analysis.quality.comparison import mean_skill
from surveys.studies import responses
from surveys.studies.datasets import load_dataset


def train_on_everyone(job: Job) -> None:
    study = runner.study_of(job)
    stored = UnfilteredHeadline.objects.filter(study=study)
    if not responses.finished(study).filter(included=False).exists():
        with runner.finishing(job):
            stored.delete()
        return
    everyone = load_dataset(study, responses.finished(study))
    data = TrainingData(everyone, current_merges(study), study.revision, study.seed)
    targets = data.outcomes()
    stopping = stopping_of(study)
    work = " ".join(t.fingerprint(f"{data.verdict_inputs(t)} {stopping}") for t in targets)
    fingerprint = hashlib.blake2b(work.encode(), digest_size=16).hexdigest()
    fields: dict[str, object] = {"revision": study.revision, "fingerprint": fingerprint}
    # Reviews and rules change who is analysed, but not who finished.
    if not stored.filter(fingerprint=fingerprint).exists():
        findings = (
            judge(data.everyone, targets, seed=study.seed, stopping=stopping) if targets else []
        )
        fields["predictable"] = sum(one.verdict == Verdict.PREDICTABLE for one in findings)
        fields["mean_skill"] = mean_skill(one.scores.skill for one in findings if one.scores)
    with runner.finishing(job):
        UnfilteredHeadline.objects.update_or_create(study=study, defaults=fields)
