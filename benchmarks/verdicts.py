"""The verdicts' false findings, power, stability and speed, and the planner's promise."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.stats import binomtest

from analysis.core.prediction.numeric import Outcome
from analysis.core.prediction.planning import people_needed
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.significance import associations, weigh_evidence
from analysis.core.prediction.tails import e_holm
from analysis.core.prediction.targets import MISSING
from analysis.core.prediction.verdicts import ALPHA, Stopping, Verdict, decide, judge
from benchmarks import designs
from benchmarks import null_studies as nulls
from benchmarks import prediction_problems as problems
from benchmarks.harness import cpu_seconds, print_table
from benchmarks.null_studies import NullStudy, Rng
from benchmarks.prediction_problems import Problem

PEOPLE = 300
LOOKS = range(30, PEOPLE + 1, 10)
Row = Sequence[object]
Maker = Callable[[Problem, int, Rng], NullStudy]
NEUROTICISM = partial(nulls.with_keys, columns=slice(10, 20))
NULLS: list[tuple[str, Maker, str, int]] = [
    ("No link", nulls.unlinked, "young-people", PEOPLE),
    ("No link", nulls.unlinked, "grit", 40),
    ("No link", nulls.unlinked, "grit", 2000),
    ("No link; a fifth of the answers missing", nulls.with_gaps, "young-people", PEOPLE),
    ("Only habits remain", nulls.habits_only, "young-people", PEOPLE),
    ("Only habits remain", nulls.habits_only, "grit", 2000),
    ("A habit of agreeing is added", nulls.with_agreement, "young-people", PEOPLE),
    ("A habit of agreeing is added", nulls.with_agreement, "grit", PEOPLE),
    *(
        (name, partial(nulls.with_careless, style=style), "young-people", PEOPLE)
        for name, style in [
            ("20 tick one column", nulls.straight),
            ("20 follow a pattern", nulls.patterned),
            ("20 do either, with slips", nulls.with_slips),
            ("20 answer at random", nulls.at_random),
        ]
    ),
    ("20 answer at random", partial(nulls.with_careless, style=nulls.at_random), "grit", PEOPLE),
    ("Gender alone", partial(nulls.background_only, name="gender"), "young-people", PEOPLE),
    ("Gender alone", partial(nulls.background_only, name="gender"), "young-people", 1000),
    ("Age alone", partial(nulls.background_only, name="age"), "grit", 1000),
    ("Very strong agreeing", partial(nulls.with_agreement, sd=0.6), "young-people", PEOPLE),
    ("Very strong agreeing", partial(nulls.with_agreement, sd=0.6), "grit", PEOPLE),
    ("Very strong agreeing", partial(nulls.with_agreement, sd=0.6), "young-people", 1000),
    ("Very strong agreeing", partial(nulls.with_agreement, sd=0.6), "grit", 2000),
    ("Strong agreeing", partial(nulls.with_agreement, sd=0.35), "grit", 2000),
    ("Overwhelming agreeing, with keys", partial(nulls.with_keys, sd=1), "young-people", 1000),
    ("Overwhelming agreeing, with keys", partial(nulls.with_keys, sd=1), "grit", 2000),
    *(
        (f"{name}; ten items, two reversed", partial(NEUROTICISM, sd=sd), "grit", 1000)
        for name, sd in [("Strong agreeing", 0.35), ("Very strong agreeing", 0.6)]
    ),
    ("Saying yes whatever is asked", nulls.with_yea_saying, "grit", 2000),
    ("A habit of extremes is added", nulls.with_extremity, "grit", 2000),
    *(
        (name, partial(nulls.with_interaction, size=size, pair=pair, others=others), "grit", people)
        for name, pair, size, others, people in [
            ("Age by gender", ("age", "gender"), 0.3, 0, 2000),
            ("Age by gender, strongly", ("age", "gender"), 0.6, 0, PEOPLE),
            ("Condition by gender, among ten variables", ("condition", "gender"), 0.3, 8, 2000),
            ("Condition by age, strongly, among ten", ("condition", "age"), 0.6, 8, 100),
            ("Condition by age, strongly, among ten", ("condition", "age"), 0.6, 8, PEOPLE),
        ]
    ),
    (
        "One in seven answers like a real careless person",
        partial(nulls.with_careless, style=nulls.like_real_people, one_in=7),
        "grit",
        2000,
    ),
    *(
        (
            f"A third of the items each; {name}",
            partial(nulls.with_careless, style=style, one_in=7, design=designs.a_third_each),
            "grit",
            2000,
        )
        for name, style in [
            ("one in seven answers at random", nulls.at_random),
            ("one in seven ticks a column or a pattern", nulls.with_slips),
        ]
    ),
    (
        "Thirty items; one in seven answers like a real careless person",
        partial(nulls.with_fewer_items, columns=slice(20, 50)),
        "grit",
        2000,
    ),
]


def passing(everyone: Sample, targets: Sequence[Outcome], *tests: Stopping) -> list[np.ndarray]:
    """What passes each test. A verdict also asks for skill, so it errs no more often."""
    evidence = weigh_evidence(everyone.informative, targets)
    return [
        np.array([each.verdict for each in decide(evidence, [True] * len(targets), test)])
        == Verdict.PREDICTABLE
        for test in tests
    ]


def may_stop(everyone: Sample, targets: Sequence[Outcome]) -> bool:
    """As `passing` for a study that collects, without the cost of the fixed test."""
    found = associations(everyone.informative, targets)
    return min(e_holm([each.log_e if each else 0 for _, each in found]), default=1) <= ALPHA


def rate(erred: Sequence[bool]) -> str:
    interval = binomtest(int(sum(erred)), len(erred)).proportion_ci()
    return f"{np.mean(erred):.1%} ({interval.low:.1%} to {interval.high:.1%})"


def any_finding(
    make: Maker, problem: Problem, people: int, *, row: int, studies: int
) -> list[bool]:
    made = (make(problem, people, np.random.default_rng([seed, row])) for seed in range(studies))
    return [passing(each.sample(), each.targets, Stopping.FIXED)[0].any() for each in made]


def false_findings(studies: int) -> Iterator[Row]:
    yield "Study", "Data", "People", "Any false finding (95% interval)"
    loaded = {name: load() for name, load in problems.HELD_BACK.items()}
    for row, (name, make, data, people) in enumerate(NULLS):
        erred = any_finding(make, loaded[data], people, row=row, studies=studies)
        yield name, data, people, rate(erred)


def short_scales(studies: int) -> Iterator[Row]:
    samples = [(7, PEOPLE), (7, 2000)]
    yield "Items", "Careless people", *(f"One in {one_in} of {n:,}" for one_in, n in samples)
    for name, load in problems.SHORT.items():
        problem = load()
        for style in (nulls.straight, nulls.at_random, nulls.like_real_people):
            shares = []
            for one_in, people in samples:
                make = partial(nulls.with_careless, style=style, one_in=one_in)
                shares.append(np.mean(any_finding(make, problem, people, row=85, studies=studies)))
            yield name, style.__name__, *(f"{share:.1%}" for share in shares)


def patterns(studies: int) -> Iterator[Row]:
    cases = [
        (nulls.zigzag_with_slips, 7, PEOPLE),
        (nulls.zigzag_with_slips, 7, 1000),
        (nulls.zigzag_with_slips, 20, 1000),
        (nulls.with_slips, 7, 1000),
        (nulls.pairs_with_slips, 7, 1000),
        (nulls.ends_with_slips, 7, 1000),
        (nulls.own_cycle_with_slips, 7, 1000),
    ]
    makers: dict[str, tuple[Maker, int]] = {
        f"{style.__name__}, 1 in {one_in} of {people:,}": (
            partial(nulls.with_careless, style=style, one_in=one_in),
            people,
        )
        for style, one_in, people in cases
    }
    makers["a shared cycle, 1 in 7 of 1,000"] = nulls.with_shared_cycle, 1000
    yield "Items", *makers
    for name, load in (problems.SHORT | problems.HELD_BACK | problems.YES_OR_NO).items():
        problem = load()
        erred = (
            any_finding(make, problem, people, row=88, studies=studies)
            for make, people in makers.values()
        )
        yield name, *(f"{np.mean(each):.1%}" for each in erred)


def sections(studies: int) -> Iterator[Row]:
    styles = (nulls.steps_with_slips, nulls.zigzag_with_slips, nulls.pairs_with_slips)
    makers = [partial(nulls.with_careless, style=style, one_in=7) for style in styles]
    makers.append(partial(nulls.with_shared_cycle))
    shown: dict[str, designs.Design] = {
        "All, with a check after every twelve": designs.around_checks,
        "All, in shuffled sections of twelve": partial(designs.sections, size=12, shown=5),
        "Three sections of seven": partial(designs.sections, size=7, shown=3),
        "Two sections of eight": partial(designs.sections, size=8, shown=2),
        "Two sections of five": partial(designs.sections, size=5, shown=2),
    }
    yield "Items", *(style.__name__ for style in styles), "a shared cycle"
    problem = problems.grit()
    for name, design in shown.items():
        erred = (
            any_finding(partial(make, design=design), problem, 1000, row=89, studies=studies)
            for make in makers
        )
        yield name, *(f"{np.mean(each):.1%}" for each in erred)


def reviewing(studies: int) -> Iterator[Row]:
    """These are findings of the test. The first two rows' would be marked as exploratory."""
    yield "Excluded at most", "Chosen among", "Any false finding (95% interval)"
    problem = problems.young_people()
    for most, among in [(3, PEOPLE), (10, PEOPLE), (15, 15), (30, 30)]:
        make = partial(nulls.with_hand_exclusions, most=most, among=among)
        yield most, among, rate(any_finding(make, problem, PEOPLE, row=86, studies=studies))


def numbers(studies: int) -> Iterator[Row]:
    yield "Ten numbers", "40 people", "300 people", "1,000 people", "Watched to 300"
    problem = problems.grit()
    for row, shape in enumerate(nulls.SHAPES):
        erred: list[list[bool]] = []
        for seed in range(studies):
            rng = np.random.default_rng([seed, 84, row])
            made = [
                nulls.unlinked_numbers(problem, n, rng, shape=shape) for n in (40, PEOPLE, 1000)
            ]
            sample, targets = made[1]
            looks = (may_stop(sample.take(slice(n)), targets) for n in LOOKS[::3])
            erred.append([*(passing(*each, Stopping.FIXED)[0].any() for each in made), any(looks)])
        yield shape, *(f"{share:.1%}" for share in np.mean(erred, axis=0))


def watching(studies: int) -> Iterator[Row]:
    yield "Data", "A finding at some look", "Or at the planned size"
    for name, load in problems.HELD_BACK.items():
        problem, at_a_look, at_the_end = load(), [], []
        for seed in range(studies):
            study = nulls.unlinked(problem, PEOPLE, np.random.default_rng([seed, 80]))
            at_a_look.append(any(may_stop(study.sample(n), study.targets) for n in LOOKS))
            at_the_end.append(passing(study.sample(), study.targets, Stopping.PLANNED)[0].any())
        yield name, rate(at_a_look), rate(np.logical_or(at_a_look, at_the_end).tolist())


def real_findings(studies: int) -> Iterator[Row]:
    yield "young-people, 300 at random", "Mean", "Least", "Most"
    problem, counts = problems.young_people(), []
    for seed in range(studies):
        rows = np.random.default_rng([seed, 81]).permutation(len(problem.items))[:PEOPLE]
        plain, targets = Sample.everyone(problem.items[rows]), nulls.answers_of(problem, rows)
        known = replace(plain, background=[one.take(rows) for one in problem.background.values()])
        fixed, again, beyond = (
            np.array([each.verdict for each in judge(sample, targets, seed=folds)])
            == Verdict.PREDICTABLE
            for sample, folds in ((plain, 0), (plain, 1), (known, 0))
        )
        watched = passing(plain, targets, Stopping.PLANNED, Stopping.ANYTIME)
        found = [fixed, *(each & fixed for each in watched), beyond, fixed != again]
        counts.append(np.sum(found, axis=1))
    names = ("Fixed test", "At a planned size", "Watching", "Beyond age and gender", "Seed flips")
    for name, column in zip(names, np.transpose(counts), strict=True):
        yield name, f"{column.mean():.1f}", column.min(), column.max()


def short_power(studies: int) -> Iterator[Row]:
    """Five of 21 five-point questions correlate by 0.3 with a score, among 300 real people."""
    yield "Items", "Found"
    for name, load in problems.SHORT.items():
        problem, found = load(), []
        for seed in range(studies):
            rng = np.random.default_rng([seed, 87])
            study = nulls.unlinked(problem, PEOPLE, rng)
            scores = (np.nan_to_num(study.items, nan=3) @ problem.keys).T
            targets = problems.planted(
                list(np.resize(scores, (5, PEOPLE))), 0.3, questions=21, rng=rng
            )
            found.append(passing(study.sample(), targets, Stopping.FIXED)[0][:5].mean())
        yield name, f"{np.mean(found):.0%}"


def planning(studies: int) -> Iterator[Row]:
    """One of 67 five-point questions depends on one of the five traits, in `big5`'s items."""
    yield "Correlation", "People advised", "Found"
    items = np.nan_to_num(problems.big5(lambda _: True, lambda _: False).items, nan=3)
    scales = [part - part.mean(axis=0) for part in np.split(items, 5, axis=1)]
    traits = [part @ np.sign(np.corrcoef(part.T)[0]) for part in scales]
    for correlation in (0.15, 0.2, 0.3):
        people, found = people_needed(correlation, questions=67, traits=5), []
        for seed in range(studies):
            rng = np.random.default_rng([seed, 82])
            rows = rng.permutation(len(items))[:people]
            # Cutting a normal leaning into five points keeps 95% of its correlation.
            cause, strength = traits[seed % 5][rows], correlation / 0.95
            targets = problems.planted([cause], strength, questions=67, rng=rng)
            found.append(passing(Sample.everyone(items[rows]), targets, Stopping.PLANNED)[0][0])
        yield correlation, people, rate(found)


def speed(studies: int) -> Iterator[Row]:
    """On simulated people, with five traits behind the items and questions."""
    yield "People", "Items", "Questions", "Answers missing", "CPU time"
    rng = np.random.default_rng(83)
    for people, items, questions, missing in [
        (300, 50, 67, 0),
        (1000, 50, 67, 0),
        (1000, 500, 134, 0.2),
        (1000, 1200, 700, 0),
    ]:
        traits = list(rng.standard_normal((5, people)))
        rated = problems.planted(traits * items, 0.6, questions=items, rng=rng)
        points = np.transpose([each.labels for each in rated]) * rng.choice([-1, 1], items)
        targets = problems.planted(traits * questions, 0.3, questions=questions, rng=rng)
        for target in targets:
            target.labels[rng.random(people) < missing] = MISSING
        work = partial(judge, Sample.everyone(points % 5), targets, seed=0)
        yield people, items, questions, f"{missing:.0%}", f"{cpu_seconds(work, repeats=1):.1f} s"


def main() -> None:
    errors = (false_findings, short_scales, patterns, sections, reviewing, numbers, watching)
    power = (real_findings, short_power, planning)
    parts = {part.__name__.replace("_", "-"): part for part in (*errors, *power, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--studies", type=int, default=10)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        rows = parts[name](options.studies)
        print_table(list(map(str, next(rows))), rows)


if __name__ == "__main__":
    main()
