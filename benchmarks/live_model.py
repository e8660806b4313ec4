"""The live model's speed: its fit beside scikit-learn's, a whole retrain, and a refresh as seen."""

import argparse
import random
import resource
import subprocess
import sys
import time
from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from analysis.core.prediction import live
from analysis.core.prediction.targets import make_target
from benchmarks.harness import cpu_seconds, print_table, start_django
from surveys.core.dataset import Dataset
from surveys.core.instruments import load_template
from surveys.core.question import Role
from surveys.core.simulation import simulate

# The peer is timed on every so many questions, and scaled up.
PEER_EVERY = 11
REFRESHES = 7
Row = Sequence[object]


def fit_row(people: int) -> Row:
    from benchmarks.prediction_problems import fit_peer, tuned_logistic

    threadpool_limits(1)
    questionnaire = load_template("persense")
    data = Dataset(questionnaire, np.arange(people), simulate(questionnaire, people, seed=1).codes)
    items = data.item_points(np.float32)
    targets = [make_target(q, data.column(q.key)) for q in questionnaire.with_role(Role.QUESTION)]
    sample = targets[::PEER_EVERY]
    ours = cpu_seconds(lambda: live.fit(items, targets))
    peer = cpu_seconds(
        lambda: [fit_peer(tuned_logistic(), items, t, data.response_ids) for t in sample], repeats=1
    )
    peer *= len(targets) / len(sample)
    preview = cpu_seconds(lambda: live.cross_validate_one(items, targets[0], seed=0))
    return (
        f"{people:,}",
        f"{ours:.3f} s",
        f"{peer:.1f} s",
        f"{peer / ours:.0f}x",
        f"{preview:.3f} s",
    )


def retrain_row(people: int) -> Row:
    """The jobs run in a process of their own, so that its peak memory is a worker's."""
    from surveys.fieldwork.simulation import add_simulated
    from surveys.studies.services import create_study

    study = create_study(slug=f"n{people}", questionnaire=load_template("persense"), owner=None)
    add_simulated(study=study, people=people)
    command = [sys.executable, "-m", "benchmarks.live_model", "--work-on", study.slug]
    measured = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return f"{people:,}", *measured.strip().split("|")


def work_on(slug: str) -> None:
    import django

    django.setup()
    from analysis.jobs import kinds, runner
    from surveys.studies.queries import study_named

    study, seconds = study_named(slug), []
    for kind in (kinds.TRAIN_LIVE, kinds.TRAIN_LIVE, kinds.EXPLAIN):
        started = time.process_time()
        runner.run_now(runner.enqueue(kind, subject=slug, study=study))
        seconds.append(f"{time.process_time() - started:.2f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(*seconds, f"{peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB", sep="|")


def refresh_row() -> Row:
    """From one more stored response to new verdicts, with a real worker and all its other jobs."""
    from analysis.jobs import kinds
    from analysis.jobs.state import job_state
    from surveys.fieldwork.simulation import add_simulated
    from surveys.studies.services import create_study
    from tests.support import stop, wait_for

    study = create_study(slug="refresh", questionnaire=load_template("persense"), owner=None)
    worker = subprocess.Popen([sys.executable, "-m", "persense_site", "worker"])
    seconds = []
    try:
        for people in (300, *[1] * REFRESHES):
            # People finish at any moment between two sweeps.
            time.sleep(random.uniform(1, 2))
            add_simulated(study=study, people=people, careless=0)
            started = time.monotonic()
            wait_for(lambda: not job_state(kinds.TRAIN_LIVE, study).retraining, "the retrain")
            seconds.append(time.monotonic() - started)
    finally:
        stop(worker)
    return "300", f"{np.median(seconds[1:]):.1f} s", f"{max(seconds[1:]):.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", default=[300, 10_000])
    parser.add_argument("--only", choices=("fit", "refresh", "retrain"))
    parser.add_argument("--work-on", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work_on:
        work_on(options.work_on)
        return
    start_django()
    if options.only in (None, "fit"):
        print(f"CPU time for 67 questions. The peer is timed on one in {PEER_EVERY}.\n")
        header = ["People", "Live fit", "LogisticRegressionCV", "Ratio", "One question, 10 folds"]
        print_table(header, map(fit_row, options.people))
    if options.only in (None, "refresh"):
        print_table(["People", "Response to verdicts, median", "Worst"], [refresh_row()])
    if options.only in (None, "retrain"):
        header = ["People", "Retrain", "Again, unchanged", "Explanations", "Peak memory"]
        print_table(header, map(retrain_row, options.people))


if __name__ == "__main__":
    main()
