"""The 8 x 67 x 10 grid beside a plain scikit-learn loop and scikit-learn-intelex.

All get the same simulated people, folds and settings. Each runs on one core and is timed in CPU
seconds, without start-up or compiling.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from analysis.core.evaluation import assign_folds, splits
from analysis.core.grid.classifiers import classify, score_classifiers
from analysis.core.grid.folds import prepare
from analysis.core.model_names import PAPER_CLASSIFIER_NAMES
from analysis.core.prediction.targets import Target, make_target
from benchmarks.harness import ROOT, cpu_seconds, peer_python, print_table, scratch_folder
from persense_site.processes import ONE_THREAD
from surveys.core.dataset import Dataset
from surveys.core.instruments import load_template
from surveys.core.question import Role
from surveys.core.simulation import simulate

QUESTIONS = 67
Problem = tuple[np.ndarray, np.ndarray, np.ndarray]  # items, labels, folds


def simulated(people: int, questions: int) -> tuple[np.ndarray, list[Target]]:
    questionnaire = load_template("persense")
    data = Dataset(questionnaire, np.arange(people), simulate(questionnaire, people, seed=7).codes)
    asked = questionnaire.with_role(Role.QUESTION)
    chosen = [asked[at] for at in np.random.default_rng(0).permutation(len(asked))[:questions]]
    return data.item_points(np.float32), [make_target(q, data.column(q.key)) for q in chosen]


def run_ours(problems: list[Problem]) -> dict[str, Any]:
    seconds = dict.fromkeys(["prepare", *PAPER_CLASSIFIER_NAMES], 0.0)
    right: dict[str, list[bool]] = {name: [] for name in PAPER_CLASSIFIER_NAMES}
    for items, labels, folds in problems:
        for train, test in splits(folds):
            started = time.process_time()
            fold = prepare(items[train], labels[train], items[test])
            seconds["prepare"] += time.process_time() - started
            for name in PAPER_CLASSIFIER_NAMES:
                started = time.process_time()
                predicted = classify(name, fold, 0)
                seconds[name] += time.process_time() - started
                right[name] += (predicted == labels[test]).tolist()
    return {"seconds": seconds, "accuracy": {name: np.mean(hits) for name, hits in right.items()}}


def run_peer(python: Path, flavour: str, problems: list[Problem]) -> dict[str, Any]:
    path = scratch_folder() / "questions.npz"
    arrays: dict[str, Any] = {
        f"{part}{number}": array
        for number, problem in enumerate(problems)
        for part, array in zip(("items", "labels", "folds"), problem, strict=True)
    }
    np.savez(path, **arrays)
    command = [python, "-m", "benchmarks.grid_peer", path, flavour]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=os.environ | ONE_THREAD))


def beside_peers(questions: int) -> None:
    items, targets = simulated(300, questions)
    answers = [(items[t.answered], t.labels[t.answered].astype(np.intp)) for t in targets]
    problems = [(rows, labels, assign_folds(labels, seed=0)) for rows, labels in answers]
    run_ours(problems[:1])
    results = {
        "PerSense": run_ours(problems),
        "scikit-learn": run_peer(Path(sys.executable), "plain", problems),
    }
    if platform.machine() in ("x86_64", "AMD64"):
        python = peer_python("intelex", "scikit-learn-intelex")
        results["intelex"] = run_peer(python, "intelex", problems)

    def cell(result: dict[str, Any], step: str) -> str:
        accuracy = f" ({result['accuracy'][step]:.1%})" if step in result["accuracy"] else ""
        return f"{result['seconds'][step] * QUESTIONS / questions:.1f}{accuracy}"

    steps = {"prepare": "Impute, filter, scale", **PAPER_CLASSIFIER_NAMES}
    rows = [
        [name, *(cell(each, step) for each in results.values())] for step, name in steps.items()
    ]
    totals = [sum(each["seconds"].values()) * QUESTIONS / questions for each in results.values()]
    rows.append(["Whole grid", *(f"{total:.1f}" for total in totals)])
    rows.append(["Times PerSense's", *(f"{total / totals[0]:.1f}x" for total in totals)])
    baseline = np.mean([np.bincount(labels).max() / len(labels) for _, labels in answers])
    print(
        f"300 simulated people: CPU seconds for {QUESTIONS} questions, from {questions} of them "
        f"(and accuracy; the baseline is {baseline:.1%}).\n"
    )
    print_table(["Step", *results], rows)


def as_people_grow(questions: int) -> None:
    def seconds(people: int) -> float:
        items, targets = simulated(people, questions)
        once = cpu_seconds(lambda: [score_classifiers(items, t, seed=0) for t in targets], 1)
        return once * QUESTIONS / questions

    times = {people: seconds(people) for people in (300, 3000, 100_000)}
    print(f"PerSense's whole grid, from {questions} of the {QUESTIONS} questions.\n")
    print_table(
        ["People", "CPU seconds", "Times the cost at 300"],
        [[f"{n:,}", f"{spent:.0f}", f"{spent / times[300]:.1f}x"] for n, spent in times.items()],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--questions",
        type=int,
        choices=range(1, QUESTIONS + 1),
        default=3,
        metavar="N",
        help=f"how many to sample (default: 3); all {QUESTIONS} take about half an hour",
    )
    parser.add_argument("--only", choices=("peers", "growth"))
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        # intelex sizes its own thread pool by the cores it may use. Children inherit this.
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with threadpool_limits(1):
        if options.only != "growth":
            beside_peers(options.questions)
        if options.only != "peers":
            as_people_grow(options.questions)


if __name__ == "__main__":
    main()
