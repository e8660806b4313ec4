"""Refitting the judge on a user's labelled acts."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial

import numpy as np
from django.contrib.auth.models import User

from analysis.core.praise.acts import Act
from analysis.core.praise.encoders import best_encoder
from analysis.core.praise.reading import LONGEST_ACT, Unreadable, read_act
from analysis.core.praise.settings import PraiseSettings, checked_name
from analysis.jobs import kinds, runner
from analysis.models import Job
from analysis.models.praise import Corpus, PraiseJudge
from analysis.praise.judging import DEFAULTS, Searcher
from analysis.praise.queries import refit_subject
from surveys.core.errors import InputError

MOST_ACTS = 15_000  # with embeddings, memory grows with the square: 1.1 GB here
FEWEST_OF_EACH = 10


def start_refit(
    *,
    name: str,
    labelled: Sequence[tuple[str, int]],
    corpus: Corpus | None = None,
    settings: PraiseSettings = DEFAULTS,
    user: User | None,
) -> Job:
    """Labels are -1, 0 or 1. With a corpus, the semantic categories are weighted too."""
    name = checked_name(name)
    if len(labelled) > MOST_ACTS:
        raise InputError(f"A judge can be refitted on up to {MOST_ACTS:,} acts. Take a sample.")
    arguments = {
        "name": name,
        "owner": user and user.pk,
        "labelled": [pair for pair in labelled if len(pair[0]) <= LONGEST_ACT],
        "corpus": corpus and corpus.pk,
        "settings": asdict(settings),
    }
    return runner.enqueue(kinds.REFIT_JUDGE, subject=refit_subject(user, name), arguments=arguments)


def refit_judge(job: Job) -> None:
    from analysis.core.praise.refitting import refit, weigh_categories  # slow to import

    acts, labels = _usable(job.arguments["labelled"])
    language, settings = acts[0].language, PraiseSettings(**job.arguments["settings"])
    corpus = Corpus.objects.filter(pk=job.arguments["corpus"]).first()
    if job.arguments["corpus"] and not corpus:
        raise InputError("Its corpus was deleted before the judge was refitted.")
    searcher = Searcher(corpus, settings) if corpus else None
    mentions = [searcher.mentions(act) for act in acts] if searcher else []
    encoder, progress = best_encoder(language), partial(runner.report, job)
    judge, figures = refit(acts, labels, encoder=encoder, mentions=mentions, progress=progress)
    weights: dict[str, float] = {}
    if mentions:
        weights, of_corpus = weigh_categories(acts, labels, mentions, settings.threshold)
        figures += of_corpus
    fields = {
        "language": language,
        "acts": len(acts),
        "weights": judge.to_bytes(),
        "category_weights": weights,
        "figures": list(map(asdict, figures)),
    }
    with runner.finishing(job):
        name, owner = job.arguments["name"], job.arguments["owner"]
        PraiseJudge.objects.update_or_create(fields, name=name, owner_id=owner)
        # The acts were the user's, and the job's record outlives the judge.
        Job.objects.filter(pk=job.pk).update(arguments={})


def discard_refit(*, job: Job) -> None:
    """Forget a refit and its acts. One that is running stops, and a stored judge stays."""
    kinds.REFIT_JUDGE.jobs(job.subject).filter(pk__lte=job.pk).delete()


def _usable(labelled: Sequence[tuple[str, int]]) -> tuple[list[Act], np.ndarray]:
    """The readable acts in the list's main language."""
    read = []
    for text, label in labelled:
        with suppress(Unreadable):
            read.append((read_act(text), label))
    languages = Counter(act.language for act, _ in read)
    main = max(languages, key=languages.__getitem__, default="")
    acts = [act for act, _ in read if act.language == main]
    labels = np.array([label for act, label in read if act.language == main])
    good, bad = (labels > 0).sum(), (labels < 0).sum()
    if min(good, bad, len({act.gist for act in acts})) < FEWEST_OF_EACH:
        raise InputError(
            f"Refitting needs {FEWEST_OF_EACH} different good acts and as many bad ones, in "
            f"English or (with its extra) Japanese. This list has {good} good and {bad} bad."
        )
    return acts, labels
