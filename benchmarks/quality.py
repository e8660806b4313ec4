"""CPU time of indices and reliabilities: beside peers, beside an export, and as studies grow."""

import json
import os
import subprocess
from collections.abc import Iterator
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from analysis.core.psychometrics import alpha, factors, reliability
from analysis.core.psychometrics.reliability import feldt_interval
from benchmarks.careless_people import Design, draw_sample
from benchmarks.harness import (
    ROOT,
    cpu_seconds,
    peer_python,
    print_table,
    scratch_folder,
    start_django,
)
from surveys.core.careless.screening import screen
from surveys.core.covariances import pairwise_moments
from surveys.core.instruments import load_template
from surveys.core.scores import keyed_points

SIZES = (300, 10_000, 100_000)
# factor_analyzer 0.5.1 fails on later releases of scikit-learn.
PEERS = ("pingouin", "factor_analyzer==0.5.1", "scikit-learn<1.8")
STATISTICS = (
    ("Alpha with its interval", "pingouin"),
    ("The same with omega, item-rest r and alpha if dropped", "both"),
    ("Varimax loadings", "factor_analyzer"),
)
LISTS = [f"quality/review/?list={name}" for name in ("flagged", "excluded", "reviewed", "everyone")]
PAGES = ("quality/", "quality/indices/", *LISTS, "quality/payment/", "scales/", "scales/structure/")


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.1f}"


def time_study(people: int) -> dict[str, float]:
    from django.test import Client

    from analysis.exports.services import export_table
    from analysis.exports.table import Choices
    from analysis.jobs import kinds, runner
    from analysis.models import Job
    from analysis.quality.screening import load_screened
    from analysis.scales.queries import describe_scales
    from surveys.accounts.services import ensure_user
    from surveys.fieldwork.simulation import add_simulated
    from surveys.studies import responses
    from surveys.studies.services import create_study

    owner, client = ensure_user(email="owner@example.org"), Client(HTTP_HOST="localhost")
    study = create_study(slug=f"n{people}", questionnaire=load_template("persense"), owner=owner)
    add_simulated(study=study, people=people)
    client.force_login(owner)
    fieldwork = load_screened(study, responses.finished(study)).fieldwork

    def export(name: str) -> None:
        for _ in export_table(study=study, name=name, choices=Choices()).content:
            pass

    def assess() -> None:
        runner.enqueue(kinds.ASSESS, subject=study.slug, study=study, delay=1)
        runner.complete(Job.objects.all())

    def visit(page: str) -> None:
        assert client.get(f"/studies/{study.slug}/{page}").status_code == 200

    return {
        "Loading and exporting the answers as CSV": cpu_seconds(lambda: export("responses")),
        "All indices and reliabilities": cpu_seconds(
            lambda: (screen(fieldwork), describe_scales(fieldwork.dataset))
        ),
        "Loading what they need": cpu_seconds(
            lambda: load_screened(study, responses.finished(study))
        ),
        "The `quality` table, from database to CSV": cpu_seconds(lambda: export("quality")),
        "The `reliability` table, likewise": cpu_seconds(lambda: export("reliability")),
        "Filling the review queue": cpu_seconds(assess, 1),
        "Bringing it up to date": cpu_seconds(assess, 1),
        **{f"Page `{page}`": cpu_seconds(lambda page=page: visit(page), 4) for page in PAGES},
    }


def beside_peers(people: int, missing: float) -> Iterator[list[Any]]:
    dataset = draw_sample(Design(people=people, careless=0), seed=people).dataset
    dataset.codes[np.random.default_rng(0).random(dataset.codes.shape) < missing] = 0
    questionnaire = dataset.questionnaire
    scales = [keyed_points(dataset, scale) for scale in questionnaire.scales]
    items, path = np.hstack(scales), scratch_folder() / "scales.npz"
    np.savez(path, *scales)
    command = [peer_python("psychometrics", *PEERS), "-m", "benchmarks.quality_peers", path]
    theirs = json.loads(
        subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    )

    def loadings() -> np.ndarray:
        correlation = pairwise_moments(items).correlation
        return factors.varimax(factors.extract_factors(correlation, len(scales)))

    ours = (
        lambda: [feldt_interval(alpha(keyed), *keyed.shape) for keyed in scales],
        lambda: [reliability(keyed) for keyed in scales],
        loadings,
    )
    # A time counts only if both sides found the same thing.
    np.testing.assert_allclose([alpha(keyed) for keyed in scales], theirs["alphas"], atol=1e-9)
    strongest = [np.abs(found).max(axis=1) for found in (loadings(), theirs["loadings"])]
    np.testing.assert_allclose(*strongest, atol=0.05)
    for (name, peer), work, their_seconds in zip(STATISTICS, ours, theirs["seconds"], strict=True):
        seconds = cpu_seconds(work)
        times = (milliseconds(seconds), milliseconds(their_seconds))
        yield [
            name,
            f"{people:,}",
            f"{missing:.0%}",
            peer,
            *times,
            f"{their_seconds / seconds:.1f}",
        ]


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The peers, too, get one thread.
    print("## Beside pingouin and factor_analyzer: five scales of ten items, CPU ms\n")
    print_table(
        ["Statistic", "People", "Missing", "Peer", "PerSense", "Peer's time", "Times faster"],
        (row for n in (SIZES[0], SIZES[-1]) for gaps in (0, 0.01) for row in beside_peers(n, gaps)),
    )
    start_django()
    timed = [time_study(people) for people in SIZES]
    print("## Simulated studies of 126 questions, CPU ms\n")
    print_table(
        ["Work", *(f"{people:,} people" for people in SIZES)],
        ([work, *(milliseconds(study[work]) for study in timed)] for work in timed[0]),
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
