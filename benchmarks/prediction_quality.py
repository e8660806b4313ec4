"""The live model's skill beside its peers', its power and its projections."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from analysis.core.metrics import calibration, calibration_error, skill
from analysis.core.prediction import live, verdicts
from analysis.core.prediction.explanations import explain
from analysis.core.prediction.features import Features
from analysis.core.prediction.learning_curve import MORE_PEOPLE
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.targets import Target
from analysis.core.prediction.verdicts import Verdict
from benchmarks import prediction_problems as problems
from benchmarks.harness import print_table
from benchmarks.prediction_problems import Problem

TRAINING, MOST_TESTED = 300, 1500
Row = Sequence[object]


def split(problem: Problem, seed: int, training: int = TRAINING) -> tuple[np.ndarray, np.ndarray]:
    order = np.random.default_rng([seed, 77]).permutation(len(problem.items))
    return order[:training], order[training : training + MOST_TESTED]


def mean_skill(
    problem: Problem, predicted: Sequence[np.ndarray], train: np.ndarray, test: np.ndarray
) -> float:
    skills = []
    for target, probabilities in zip(problem.targets, predicted, strict=True):
        answered = target.answered[test]
        baseline = np.tile(problems.training_shares(target, train), (answered.sum(), 1))
        skills.append(skill(target.labels[test][answered], probabilities[answered], baseline))
    return float(np.mean(skills))


def live_probabilities(problem: Problem, train: np.ndarray, test: np.ndarray) -> list[np.ndarray]:
    return live.fit(problem.items, problem.targets, train).predict(problem.items[test])


def skill_row(name: str, problem: Problem, splits: int) -> Row:
    skills, errors = [], []
    for seed in range(splits):
        train, test = split(problem, seed)
        ours = live_probabilities(problem, train, test)
        with_habits = Features.learn(problem.items[train]).of(problem.items)
        peers = [
            [problems.peer_probabilities(peer(), given, t, train, test) for t in problem.targets]
            for peer, given in (
                (problems.forest, problem.items),
                (problems.tuned_logistic, problem.items),
                (problems.tuned_logistic, with_habits),
            )
        ]
        skills.append([mean_skill(problem, each, train, test) for each in (ours, *peers)])
        for target, probabilities in zip(problem.targets, ours, strict=True):
            answered = target.answered[test]
            happened = target.labels[test][answered, None] == np.arange(len(target.groups))
            bins = calibration(probabilities[answered].ravel(), happened.ravel())
            errors.append(calibration_error(bins))
    means = np.mean(skills, axis=0)
    return (
        name,
        f"{problem.items.shape[1]} / {len(problem.targets)}",
        *(f"{mean:.2%}" for mean in means),
        f"{means[0] / means[1:3].max():.2f}x",
        f"{means[0] / means[1:].max():.2f}x",
        f"{100 * np.mean(errors):.1f} points",
    )


def power_rows(studies: int) -> Iterator[Row]:
    """Effects are planted on real items, in 20 of a study's 67 questions."""
    items = np.nan_to_num(problems.grit().items, nan=3)
    extraversion = items[:, 0:10:2].sum(axis=1) - items[:, 1:10:2].sum(axis=1)
    for correlation in (0.2, 0.25, 0.3):
        found = []
        for seed in range(studies):
            rng = np.random.default_rng([seed, 79])
            people = rng.permutation(len(items))[:TRAINING]
            causes = [extraversion[people]] * 10 + list(items[people][:, 3::5].T)
            targets = problems.planted(causes, correlation, questions=67, rng=rng)
            findings = verdicts.judge(Sample.everyone(items[people]), targets, seed=seed)
            found.append([finding.verdict == Verdict.PREDICTABLE for finding in findings])
        hits = np.array(found)
        erred = hits[:, 20:].any(axis=1).sum()
        yield (
            correlation,
            f"{hits[:, :10].mean():.0%}",
            f"{hits[:, 10:20].mean():.0%}",
            f"{erred} of {studies}",
        )


def projection_row(name: str, problem: Problem, splits: int) -> Row:
    projected, actual = [], []
    for seed in range(splits):
        more, test = split(problem, seed, TRAINING + MORE_PEOPLE)
        train = more[:TRAINING]
        targets: list[Target] = [replace(t, labels=t.labels[train]) for t in problem.targets]
        folds = live.fit_folds(problem.items[train], targets, seed=seed)
        found = explain(problem.items[train], np.empty((TRAINING, 0)), targets, folds, seed=seed)
        projected.append(np.mean([each.curve.added.value for each in found]))
        before, after = (
            mean_skill(problem, live_probabilities(problem, rows, test), train, test)
            for rows in (train, more)
        )
        actual.append(after - before)
    return name, f"{100 * np.mean(projected):.2f}", f"{100 * np.mean(actual):.2f}"


def print_skill(sources: dict[str, Callable[[], Problem]], splits: int) -> None:
    print_table(
        [
            "Data",
            "Items / questions",
            "Live",
            "Forest",
            "Logistic",
            "Logistic with habits",
            "Lead",
            "Fair lead",
            "Calibration error",
        ],
        (skill_row(name, load(), splits) for name, load in sources.items()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ("skill", "fresh", "development", "power", "projection")
    parser.add_argument("--only", choices=parts, help="default: all but fresh and development")
    parser.add_argument("--splits", type=int, default=1)
    parser.add_argument("--studies", type=int, default=20)
    options = parser.parse_args()
    if options.only in (None, "skill"):
        print_skill(problems.HELD_BACK, options.splits)
    if options.only == "fresh":
        print_skill(problems.FRESH, options.splits)
    if options.only == "development":
        print_skill(problems.DEVELOPMENT, options.splits)
    if options.only in (None, "power"):
        print_table(
            [
                "Correlation",
                "Found, from a trait",
                "Found, from one item",
                "Studies with a false finding",
            ],
            power_rows(max(options.studies // 10, 1)),
        )
    if options.only in (None, "projection"):
        print_table(
            ["Data", f"Points of skill projected for {MORE_PEOPLE} more", "Points gained"],
            (projection_row(n, load(), options.splits) for n, load in problems.HELD_BACK.items()),
        )


if __name__ == "__main__":
    main()
