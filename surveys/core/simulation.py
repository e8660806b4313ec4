"""Simulated respondents, for the demo, tests and power checks. Never evidence about people."""

from dataclasses import dataclass

import numpy as np

from surveys.core.paging import page_slots, shown_order
from surveys.core.questionnaire import Question, Questionnaire, Role, as_read
from surveys.core.scoring import Scale

CARELESS_STYLES = ("random", "straight", "pattern", "halfway")
# Neuroticism runs against the other four traits, which go mildly together.
TRAIT_CORRELATION = 0.18
LINKED_SHARE = 0.55
# Of an item's own variance, the share that is the same when it is asked again.
STABLE_SHARE = 0.55
ATTENTION_SLIP_RATE = 0.02


@dataclass(frozen=True)
class Simulation:
    codes: np.ndarray  # uint8 (people, questions)
    page_seconds: np.ndarray  # (people, pages)
    order_seeds: np.ndarray
    styles: np.ndarray  # "" for a diligent person, else one of CARELESS_STYLES
    linked_keys: frozenset[str]  # questions whose answers truly depend on personality


def simulate(
    questionnaire: Questionnaire,
    people: int,
    *,
    seed: int,
    careless: float = 0.08,
    signal: float = 1.0,
) -> Simulation:
    """Draw people from one fixed population, so that batches with different seeds agree."""
    population, rng = np.random.default_rng(0), np.random.default_rng([seed, 1])
    traits = _draw_traits(questionnaire, people, rng)
    scoring, scales = questionnaire.scoring, questionnaire.scoring.first_scales()
    trait_columns = {scale.key: column for column, scale in enumerate(questionnaire.scales)}
    codes = np.zeros((people, len(questionnaire.questions)), dtype=np.uint8, order="F")
    repeated = {question.repeats for question in questionnaire.questions}
    stable: dict[str, tuple[np.ndarray, float]] = {}
    linked = set()
    for position, question in enumerate(questionnaire.questions):
        question = as_read(question, scoring.variable(question.repeats or question.key))
        if (scale := scales.get(question.key)) or question.role is Role.ITEM:
            trait = traits[:, trait_columns[scale.key] if scale else 0]
            tendency = _item_tendency(question, scale, trait, population, rng)
            if question.key in repeated:
                stable[question.key] = tendency
            codes[:, position] = _rate(question, *tendency, rng)
        elif question.role is Role.REPEAT and question.repeats in stable:
            codes[:, position] = _rate(question, *stable[question.repeats], rng)
        elif question.role is Role.REPEAT:
            codes[:, position] = codes[:, questionnaire.positions[question.repeats or ""]]
        elif question.role is Role.ATTENTION:
            slipped = rng.random(people) < ATTENTION_SLIP_RATE
            anything = rng.choice(list(question.labels), people)
            codes[:, position] = np.where(slipped, anything, question.expected or 0)
        elif question.role is not Role.TEXT:
            has_link = question.role is Role.QUESTION and population.random() < LINKED_SHARE
            strength = signal * population.uniform(0.4, 1.3) * has_link
            codes[:, position] = _choose(question, traits, strength, population, rng)
            if strength:
                linked.add(question.key)

    order_seeds = rng.integers(2**31, size=people)
    styles = np.where(rng.random(people) < careless, rng.choice(CARELESS_STYLES, people), "")
    _answer_carelessly(questionnaire, codes, styles, order_seeds, rng)
    _hide_unmet_conditions(questionnaire, codes)
    seconds = _page_seconds(questionnaire, styles, rng)
    return Simulation(np.ascontiguousarray(codes), seconds, order_seeds, styles, frozenset(linked))


def _draw_traits(questionnaire: Questionnaire, people: int, rng: np.random.Generator) -> np.ndarray:
    signs = np.array([-1 if scale.key == "N" else 1 for scale in questionnaire.scales] or [1])
    shared = np.sqrt(TRAIT_CORRELATION) * rng.standard_normal((people, 1)) * signs
    return shared + np.sqrt(1 - TRAIT_CORRELATION) * rng.standard_normal((people, len(signs)))


def _item_tendency(
    item: Question,
    scale: Scale | None,
    trait: np.ndarray,
    population: np.random.Generator,
    rng: np.random.Generator,
) -> tuple[np.ndarray, float]:
    """Where each person stands on the item, and the noise added each time they are asked."""
    loading = population.uniform(0.5, 0.75)
    desirability = population.normal(-0.1 if scale and scale.key == "N" else 0.35, 0.25)
    own_variance = 1 - loading**2
    quirk = np.sqrt(STABLE_SHARE * own_variance) * rng.standard_normal(len(trait))
    standing = (-1 if scale and item.key in scale.reversed else 1) * (
        desirability + loading * trait
    ) + quirk
    return standing, np.sqrt((1 - STABLE_SHARE) * own_variance)


def _rate(
    item: Question, standing: np.ndarray, noise: float, rng: np.random.Generator
) -> np.ndarray:
    codes = np.array(list(item.points))
    cuts = np.linspace(-2.1, 2.1, len(codes) + 1)[1:-1]
    return codes[np.searchsorted(cuts, standing + noise * rng.standard_normal(len(standing)))]


def _choose(
    question: Question,
    traits: np.ndarray,
    strength: float,
    population: np.random.Generator,
    rng: np.random.Generator,
) -> np.ndarray:
    options = [option for option in question.options if not option.screens_out] or question.options
    declines = np.array([option.declines for option in options])
    appeal = np.where(declines, -2.0, population.normal(0, 0.55, len(options)))
    leaning = population.dirichlet(np.full(traits.shape[1], 0.3))
    leaning *= population.choice([-1, 1], len(leaning)) / np.linalg.norm(leaning)
    pull = np.linspace(-1.2, 1.2, len(options))
    pull = np.where(declines, 0, pull if question.ordered else population.permutation(pull))
    utility = appeal + strength * np.outer(traits @ leaning, pull)
    chosen = np.argmax(utility + rng.gumbel(size=utility.shape), axis=1)
    return np.array([option.code for option in options])[chosen]


def _answer_carelessly(
    questionnaire: Questionnaire,
    codes: np.ndarray,
    styles: np.ndarray,
    order_seeds: np.ndarray,
    rng: np.random.Generator,
) -> None:
    choices = [
        [option.code for option in question.options if not option.screens_out] or [0]
        for question in questionnaire.questions
    ]
    sizes = np.array([len(choice) for choice in choices])
    by_place = np.array([choice + [0] * (sizes.max() - len(choice)) for choice in choices])
    steps = np.arange(len(choices))
    for person in np.flatnonzero(styles != ""):
        order = np.array(shown_order(questionnaire, int(order_seeds[person])))
        style, start = styles[person], 0
        places = rng.integers(sizes[order])
        if style == "straight":
            places = np.where(rng.random(len(steps)) < 0.95, rng.integers(5), places)
        elif style == "pattern":
            places = steps % rng.integers(2, 6)
        elif style == "halfway":
            start = _halfway_slot(questionnaire)
        careless = by_place[order, np.minimum(places, sizes[order] - 1)]
        codes[person, order[start:]] = careless[start:]


def _halfway_slot(questionnaire: Questionnaire) -> int:
    items = questionnaire.with_role(Role.ITEM) or questionnaire.questions
    return questionnaire.positions[items[len(items) // 2].key]


def _hide_unmet_conditions(questionnaire: Questionnaire, codes: np.ndarray) -> None:
    for position, question in enumerate(questionnaire.questions):
        if condition := question.show_if:
            met = np.isin(codes[:, questionnaire.positions[condition.key]], condition.codes)
            codes[~met, position] = 0


def _page_seconds(
    questionnaire: Questionnaire, styles: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    pages = page_slots(questionnaire)
    reading = [
        sum(2.5 + len(question.text) / 25 for question in questionnaire.questions[p.start : p.stop])
        for p in pages
    ]
    pace = rng.lognormal(0, 0.3, (len(styles), 1))
    seconds = pace * reading * rng.lognormal(0, 0.25, (len(styles), len(pages)))
    turned = np.array([page.start >= _halfway_slot(questionnaire) for page in pages])
    hurried = (styles != "")[:, None] & ((styles != "halfway")[:, None] | turned)
    return np.where(hurried, seconds * rng.uniform(0.25, 0.8, (len(styles), 1)), seconds)
