"""Studies made from real answers, in which the items' content predicts nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.stats import zscore

from analysis.core.prediction.background import Covariate
from analysis.core.prediction.habits import correlations
from analysis.core.prediction.numeric import NumericTarget
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.significance import weigh_evidence
from analysis.core.prediction.targets import MISSING, Target
from benchmarks.designs import UNSEEN, Design, in_order
from benchmarks.harness import SHARED_DATA
from benchmarks.prediction_problems import Problem
from surveys.core.kinds import Kind
from surveys.core.question import Question

Rng = np.random.Generator
# Draws the column, from 0 to 4, that one person ticks for each of so many questions.
Style = Callable[[int, Rng], np.ndarray]
# Moves one column of answers.
Move = Callable[[np.ndarray], np.ndarray]
OLDEST = 70
PATTERNS = ([0, 1, 2, 3, 4], [0, 1, 2, 3, 4, 3, 2, 1], [0, 4], [1, 3], [4, 3, 2, 1, 0], [2, 3])


@dataclass(frozen=True)
class NullStudy:
    items: np.ndarray
    targets: list[Target]
    background: list[Covariate] = field(default_factory=list)
    keys: np.ndarray | None = None

    def sample(self, people: int | None = None) -> Sample:
        """As it stood when this many people had answered."""
        return Sample.everyone(self.items, self.background, keys=self.keys).take(slice(people))


def answers_of(problem: Problem, rows: np.ndarray) -> list[Target]:
    return [target.take(rows) for target in problem.targets]


def unlinked(problem: Problem, people: int, rng: Rng) -> NullStudy:
    """Each person's items are paired with someone else's answers."""
    mine, theirs = (rng.permutation(len(problem.items))[:people] for _ in range(2))
    return NullStudy(problem.items[mine], answers_of(problem, theirs), keys=problem.keys)


def with_gaps(problem: Problem, people: int, rng: Rng) -> NullStudy:
    """As `unlinked`, but those who are high on some item skip a question three times as often."""
    study = unlinked(problem, people, rng)
    for target in study.targets:
        item = study.items[:, rng.integers(study.items.shape[1])]
        chance = np.where(item > np.nanmean(item), 0.3, 0.1)
        target.labels[rng.random(people) < chance] = MISSING
    return study


def habits_only(problem: Problem, people: int, rng: Rng) -> NullStudy:
    """Each person's answers are shuffled among their items."""
    rows = rng.permutation(len(problem.items))[:people]
    return NullStudy(rng.permuted(problem.items[rows], axis=1), answers_of(problem, rows))


def with_agreement(problem: Problem, people: int, rng: Rng, *, sd: float = 0.25) -> NullStudy:
    """As `unlinked`, but each person's items and answers shift alike, by `sd` points."""
    study, shift = unlinked(problem, people, rng), rng.normal(0, sd, people)
    return _with_habit(study, lambda values: values + shift, rng)


def with_yea_saying(problem: Problem, people: int, rng: Rng) -> NullStudy:
    """As `unlinked`, but each person gives one of the top two answers up to 60% of the time."""
    study, share = unlinked(problem, people, rng), rng.uniform(0, 0.6, people)

    def habit(values: np.ndarray) -> np.ndarray:
        agreed = np.nanmax(values) - rng.integers(2, size=people)
        return np.where((rng.random(people) < share) & ~np.isnan(values), agreed, values)

    return _with_habit(study, habit, rng)


def with_extremity(problem: Problem, people: int, rng: Rng) -> NullStudy:
    """As `unlinked`, but each person's distances from the middle of the scale stretch alike."""
    study, stretch = unlinked(problem, people, rng), rng.lognormal(0, 0.3, people)

    def habit(values: np.ndarray) -> np.ndarray:
        middle = (np.nanmin(values) + np.nanmax(values)) / 2
        return middle + stretch * (values - middle)

    return _with_habit(study, habit, rng)


def _with_habit(study: NullStudy, habit: Move, rng: Rng) -> NullStudy:
    _move_answers(study.targets, habit, rng)
    return replace(study, items=np.transpose([_moved(item, habit, rng) for item in study.items.T]))


def _moved(values: np.ndarray, move: Move, rng: Rng) -> np.ndarray:
    """Rounded up or down at random, within the scale."""
    rounded = np.floor(move(values) + rng.random(values.shape))
    return np.clip(rounded, np.nanmin(values), np.nanmax(values))


def _move_answers(targets: list[Target], move: Move, rng: Rng) -> None:
    for target in targets:
        labels = _moved(np.where(target.answered, target.labels, np.nan), move, rng)
        target.labels[:] = np.nan_to_num(labels, nan=MISSING)


def with_keys(
    problem: Problem, people: int, rng: Rng, *, sd: float, columns: slice = slice(None)
) -> NullStudy:
    """As `with_agreement`, on some items, with a scoring that says that some are reversed."""
    problem = replace(problem, items=problem.items[:, columns])
    keys = np.sign(np.linalg.eigh(correlations(problem.items))[1][:, -1:])
    return replace(with_agreement(problem, people, rng, sd=sd), keys=keys)


def background_only(problem: Problem, people: int, rng: Rng, *, name: str) -> NullStudy:
    """Answers are swapped among people who have the same value of a background variable."""
    covariate = problem.background[name]
    groups = np.nan_to_num(covariate.values, nan=-1)
    theirs = np.empty(len(groups), dtype=int)
    theirs[np.argsort(groups)] = np.lexsort([rng.random(len(groups)), groups])
    rows = rng.permutation(len(groups))[:people]
    return NullStudy(problem.items[rows], answers_of(problem, theirs[rows]), [covariate.take(rows)])


def with_interaction(
    problem: Problem, people: int, rng: Rng, *, size: float, pair: tuple[str, str], others: int = 0
) -> NullStudy:
    """As `unlinked`, but a fifth of items and questions move with two variables' product.

    `size` is in points for one SD of the product. There are `others` that have no effect.
    """
    study = unlinked(problem, people, rng)
    known = problem.background | {"condition": _categories("condition", 2, len(problem.items), rng)}
    rows = rng.permutation(len(problem.items))[:people]
    crossed = [known[name].take(rows) for name in pair]
    scores = (zscore(each.values.clip(max=OLDEST), nan_policy="omit") for each in crossed)
    shift = size * np.nan_to_num(np.multiply(*scores))
    background = [*crossed, *(_categories(f"{n}", 2 + n % 5, people, rng) for n in range(others))]
    trait = np.nan_to_num(correlations(study.items)[rng.integers(study.items.shape[1])])
    moving = np.argsort(-np.abs(trait))[: len(trait) // 5]
    for item in moving:
        move = partial(np.add, np.sign(trait[item]) * shift)
        study.items[:, item] = _moved(study.items[:, item], move, rng)
    _move_answers(study.targets[::5], partial(np.add, shift), rng)
    return replace(study, background=background)


def _categories(name: str, levels: int, people: int, rng: Rng) -> Covariate:
    return Covariate(name, rng.integers(levels, size=people).astype(float), is_number=False)


def with_careless(
    problem: Problem,
    people: int,
    rng: Rng,
    *,
    style: Style,
    one_in: int = 15,
    design: Design = in_order,
) -> NullStudy:
    """As `unlinked`, but some people answer the items and questions in this style."""
    study, highest = unlinked(problem, people, rng), np.nanmax(problem.items, axis=0)
    places = design(*study.items.shape, rng)
    for person in rng.permutation(people)[: people // one_in]:
        count = places[person].max() + 1
        ticked = style(count + len(study.targets), rng)
        study.items[person] = np.minimum(ticked[places[person]] + 1, highest)
        for target, column in zip(study.targets, ticked[count:], strict=True):
            target.labels[person] = min(column, len(target.groups) - 1)
    study.items[places == UNSEEN] = np.nan
    return study


def with_shared_cycle(
    problem: Problem, people: int, rng: Rng, *, design: Design = in_order
) -> NullStudy:
    """As `with_careless`, where one in seven repeats the same four to eight answers, with slips."""
    cycle = at_random(int(rng.integers(4, 9)), rng)

    def style(count: int, rng: Rng) -> np.ndarray:
        return _slipping(np.resize(cycle, count), rng)

    return with_careless(problem, people, rng, style=style, one_in=7, design=design)


def with_fewer_items(problem: Problem, people: int, rng: Rng, *, columns: slice) -> NullStudy:
    """These items alone, where one in seven answers like a real careless person."""
    fewer = replace(problem, items=problem.items[:, columns])
    return with_careless(fewer, people, rng, style=like_real_people, one_in=7)


def with_hand_exclusions(
    problem: Problem, people: int, rng: Rng, *, most: int, among: int
) -> NullStudy:
    """As `unlinked`, but those who most contradict the nearest thing to a finding are excluded.

    The reviewer chooses `among` so many people, and excludes at `most` so many of them.
    """
    study = unlinked(problem, people, rng)
    tested = weigh_evidence(study.sample(), study.targets)
    target = study.targets[np.argmin([each.fixed_p if each else 1 for each in tested])]
    answers = (target.labels - target.labels[target.answered].mean()) * target.answered
    products = answers[:, None] * np.nan_to_num(zscore(study.items, nan_policy="omit"))
    links = products.sum(axis=0)
    strongest = np.abs(links).argmax()
    support = products[:among, strongest] * np.sign(links[strongest])
    kept = np.delete(np.arange(people), np.argsort(support)[: min(most, (support < 0).sum())])
    return NullStudy(study.items[kept], [each.take(kept) for each in study.targets])


def unlinked_numbers(
    problem: Problem, people: int, rng: Rng, *, shape: str
) -> tuple[Sample, list[NumericTarget]]:
    """Real items, with ten numbers of one of the SHAPES that have nothing to do with them."""
    items = problem.items[rng.permutation(len(problem.items))[:people]]
    drawn = (SHAPES[shape](problem, items, rng).astype(float) for _ in range(10))
    number = Question(key="number", text="Number", kind=Kind.NUMBER)
    return Sample.everyone(items), [NumericTarget.of(number, values) for values in drawn]


def _ages(problem: Problem, items: np.ndarray, rng: Rng) -> np.ndarray:
    ages = rng.choice(problem.background["age"].values, len(items))
    ages[:2] = 228, 350
    return ages


def _uneven(problem: Problem, items: np.ndarray, rng: Rng) -> np.ndarray:
    item = np.nan_to_num(items[:, rng.integers(items.shape[1])], nan=3)
    return rng.standard_normal(len(items)) * item


SHAPES: dict[str, Callable[[Problem, np.ndarray, Rng], np.ndarray]] = {
    "Normal": lambda _, items, rng: rng.standard_normal(len(items)),
    "Other people's ages, with 228 and 350": _ages,
    "Log-normal, like incomes": lambda _, items, rng: rng.lognormal(0, 1.5, len(items)),
    "Nine in ten are zero": lambda _, items, rng: rng.negative_binomial(0.05, 0.1, len(items)),
    "Cauchy": lambda _, items, rng: rng.standard_cauchy(len(items)),
    "Only the spread depends on an item": _uneven,
}


def straight(count: int, rng: Rng) -> np.ndarray:
    return np.full(count, rng.integers(5))


def at_random(count: int, rng: Rng) -> np.ndarray:
    return rng.integers(5, size=count)


def like_real_people(count: int, rng: Rng) -> np.ndarray:
    """Drawn from the answers of one person who was told to answer carelessly."""
    return rng.choice(rng.choice(_careless_answers()), count)


@cache
def _careless_answers() -> np.ndarray:
    table = pd.read_csv(SHARED_DATA / "careless" / "responses.csv")
    answers = table[table["Careless"] == 1].filter(like="HE01").to_numpy(int)
    return answers - answers.min()


def patterned(count: int, rng: Rng) -> np.ndarray:
    return np.resize(PATTERNS[rng.integers(len(PATTERNS))], count)


def with_slips(count: int, rng: Rng) -> np.ndarray:
    """A straight line or a pattern, with one answer in five at random."""
    return _slipping((straight, patterned)[rng.integers(2)](count, rng), rng)


def zigzag_with_slips(count: int, rng: Rng) -> np.ndarray:
    return _slipping(patterned(count, rng), rng)


def steps_with_slips(count: int, rng: Rng) -> np.ndarray:
    return _slipping(np.resize(PATTERNS[0], count), rng)


def pairs_with_slips(count: int, rng: Rng) -> np.ndarray:
    return _slipping(np.resize([0, 0, 4, 4], count), rng)


def ends_with_slips(count: int, rng: Rng) -> np.ndarray:
    return _slipping(np.resize([0, 4], count), rng)


def own_cycle_with_slips(count: int, rng: Rng) -> np.ndarray:
    """Each person repeats three to six answers of their own choosing."""
    return _slipping(np.resize(at_random(int(rng.integers(3, 7)), rng), count), rng)


def _slipping(regular: np.ndarray, rng: Rng) -> np.ndarray:
    return np.where(rng.random(len(regular)) < 0.2, at_random(len(regular), rng), regular)
