"""Simulated respondents, for the demo, tests and power checks. Never evidence about people."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from surveys.core.codes import NUMBER_GIVEN
from surveys.core.dataset import pack_answers
from surveys.core.kinds import KINDS, Kind
from surveys.core.paging import page_slots, shown_order
from surveys.core.question import Option, Question, Role
from surveys.core.questionnaire import Questionnaire, as_read
from surveys.core.route import VersionLayout
from surveys.core.scoring import Scale
from surveys.core.sections import Ending
from surveys.core.simulated_answers import as_numbers, made_up_text
from surveys.core.simulated_flow import SimulatedFlow, Tally, needs_walking

CARELESS_STYLES = ("random", "straight", "pattern", "halfway")
# Neuroticism runs against the other four traits, which go mildly together.
TRAIT_CORRELATION = 0.18
LINKED_SHARE = 0.55
# Of an item's own variance, the share that is the same when it is asked again.
STABLE_SHARE = 0.55
ATTENTION_SLIP_RATE = 0.02
CHOSEN_KINDS = (Kind.CHOICE, Kind.TICK)


@dataclass(frozen=True)
class Simulation:
    codes: np.ndarray  # uint8 (people, questions)
    # Both as a response stores them, with a row for each person.
    answers: np.ndarray
    not_shown: np.ndarray
    texts: dict[str, list[str]]  # by key; "" where it was not asked for
    screened_out: np.ndarray
    page_seconds: np.ndarray  # (people, pages); NaN for a page that was not shown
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
            anything = rng.choice([one.code for one in question.asked_options], people)
            codes[:, position] = np.where(slipped, anything, question.expected or 0)
        elif question.kind in CHOSEN_KINDS:
            has_link = question.role is Role.QUESTION and population.random() < LINKED_SHARE
            strength = signal * population.uniform(0.4, 1.3) * has_link
            codes[:, position] = _choose(question, traits, strength, population, rng)
            if strength:
                linked.add(question.key)

    order_seeds = rng.integers(2**31, size=people)
    styles = np.where(rng.random(people) < careless, rng.choice(CARELESS_STYLES, people), "")
    _answer_carelessly(questionnaire, codes, styles, order_seeds, rng)
    seconds = _page_seconds(questionnaire, styles, rng)
    numbers = {}
    for question in questionnaire.numbers():
        has_link = question.role is Role.QUESTION and population.random() < LINKED_SHARE
        strength = signal * population.uniform(0.2, 0.6) * has_link
        pull = strength * (styles == "") * (traits @ _leaning(traits, population))
        standing = (pull + rng.standard_normal(people)) / np.hypot(strength, 1)
        numbers[question.key] = as_numbers(question, standing)
        codes[:, questionnaire.positions[question.key]] = NUMBER_GIVEN
        if strength:
            linked.add(question.key)
    answers = pack_answers(questionnaire, codes, numbers)
    prompts = questionnaire.with_role(Role.TEXT)
    texts = {one.key: _write(questionnaire, one, people, rng) for one in prompts}
    not_shown, screened_out = _follow_flows(
        questionnaire, answers, texts, order_seeds, seconds, rng
    )
    return Simulation(
        codes=answers[:, : len(questionnaire.questions)],
        answers=answers,
        not_shown=not_shown,
        texts=texts,
        screened_out=screened_out,
        page_seconds=seconds,
        order_seeds=order_seeds,
        styles=styles,
        linked_keys=frozenset(linked),
    )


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
    options = _likely_options(question)
    declines = np.array([option.declines for option in options])
    appeal = np.where(declines, -2.0, population.normal(0, 0.55, len(options)))
    leaning = _leaning(traits, population)
    pull = np.linspace(-1.2, 1.2, len(options))
    pull = np.where(declines, 0, pull if question.ordered else population.permutation(pull))
    utility = appeal + strength * np.outer(traits @ leaning, pull)
    chosen = np.argmax(utility + rng.gumbel(size=utility.shape), axis=1)
    return np.array([option.code for option in options])[chosen]


def _leaning(traits: np.ndarray, population: np.random.Generator) -> np.ndarray:
    """How much each trait counts towards one question."""
    leaning = population.dirichlet(np.full(traits.shape[1], 0.3))
    return np.asarray(
        leaning * (population.choice([-1, 1], len(leaning)) / np.linalg.norm(leaning))
    )


def _write(
    questionnaire: Questionnaire, prompt: Question, people: int, rng: np.random.Generator
) -> list[str]:
    """Some give a text that a condition looks for, so that a pilot takes every branch."""
    conditions = [
        *(section.show_if for section in questionnaire.sections),
        *(group.show_if for group in questionnaire.groups),
        *(question.show_if for question in questionnaire.questions),
        *(option.when for question in questionnaire.questions for option in question.options),
    ]
    leaves = (leaf for one in conditions if one for leaf in one.leaves())
    named = {one.value for one in leaves if one.key == prompt.key and "{{" not in one.value}
    fitting = [text for text in named if prompt.min_length <= len(text) <= prompt.max_length]
    sought = ["", *sorted(filter(None, fitting))]
    picks = enumerate(rng.integers(len(sought), size=people).tolist())
    return [sought[pick] or made_up_text(prompt, person) for person, pick in picks]


def _answer_carelessly(
    questionnaire: Questionnaire,
    codes: np.ndarray,
    styles: np.ndarray,
    order_seeds: np.ndarray,
    rng: np.random.Generator,
) -> None:
    choices = [
        [one.code for one in _likely_options(question)] or [0]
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


def _page_seconds(
    questionnaire: Questionnaire, styles: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """(people, pages): the seconds taken, if the page shows all that it can."""
    pages = page_slots(questionnaire)
    reading = [sum(map(_seconds_for, questionnaire.questions[p.start : p.stop])) for p in pages]
    pace = rng.lognormal(0, 0.3, (len(styles), 1))
    seconds = pace * reading * rng.lognormal(0, 0.25, (len(styles), len(pages)))
    turned = np.array([page.start >= _halfway_slot(questionnaire) for page in pages], dtype=bool)
    hurried = (styles != "")[:, None] & ((styles != "halfway")[:, None] | turned)
    seconds = np.where(hurried, seconds * rng.uniform(0.25, 0.8, (len(styles), 1)), seconds)
    least = [max(q.least_seconds for q in questionnaire.questions[p.start : p.stop]) for p in pages]
    return np.asarray(np.maximum(seconds, least))


def _seconds_for(question: Question) -> float:
    return KINDS[question.kind].seconds + len(question.text) / 25


def _follow_flows(
    questionnaire: Questionnaire,
    answers: np.ndarray,
    texts: dict[str, list[str]],
    order_seeds: np.ndarray,
    seconds: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Amends `answers`, `texts` and `seconds`. Returns `not_shown`, and who was screened out."""
    people = len(answers)
    not_shown = np.zeros((people, questionnaire.flag_bytes), dtype=np.uint8)
    screened_out = np.zeros(people, dtype=bool)
    if not needs_walking(questionnaire):
        return not_shown, screened_out
    layout, tally = VersionLayout(questionnaire), Tally(Counter)
    columns = {questionnaire.positions[key]: column for key, column in texts.items()}
    for person, seed in enumerate(order_seeds.tolist()):
        own = {position: column[person] for position, column in columns.items()}
        drawn = answers[person].tobytes()
        flow = SimulatedFlow(questionnaire, layout.tree, seed, drawn, own, tally, rng)
        answers[person] = np.frombuffer(flow.settled_answers(), np.uint8)
        for position, column in columns.items():
            is_kept = position not in flow.hidden or position in layout.parameters
            column[person] = own[position] if is_kept else ""
        not_shown[person] = np.frombuffer(flow.not_shown(), np.uint8)
        screened_out[person] = flow.ending is not None and flow.ending.ends is Ending.SCREENED_OUT
        for _, node, blocks in flow.walked:
            for page, slots in layout.pages[node]:
                if not any(blocks[slot] for slot in slots):
                    seconds[person, page] = np.nan
    return not_shown, screened_out


def _likely_options(question: Question) -> list[Option]:
    asked = question.asked_options
    return [option for option in asked if not option.screens_out] or list(asked)
