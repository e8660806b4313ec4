"""Simulated people who are hard to tell apart, for choosing and testing the careless score.

The demo's careless people are caricatures. Here diligent people differ in pace, consistency and
use of the scale, and take breaks; careless ones are only somewhat faster, and most of them still
answer part of the items truly.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from surveys.core.dataset import Dataset
from surveys.core.questionnaire import Questionnaire
from tests.inventories import keyed_inventory

STYLE_SHARES = {"skimming": 0.6, "random": 0.1, "straight": 0.1, "pattern": 0.1, "halfway": 0.1}
PAGE_SIZE = 10


@dataclass(frozen=True)
class Design:
    people: int = 500
    careless: float = 0.15
    traits: int = 5
    items_per_trait: int = 10
    points: int = 5
    loadings: tuple[float, float] = (0.35, 0.7)


@dataclass(frozen=True)
class Sample:
    dataset: Dataset
    page_seconds: np.ndarray
    styles: np.ndarray  # "" for a diligent person


def draw_sample(design: Design, seed: int) -> Sample:
    rng = np.random.default_rng(seed)
    reverse = rng.random(design.traits * design.items_per_trait) < 0.45
    answers = _diligent_answers(design, reverse, rng)
    everyone = Dataset(_questionnaire(design, reverse), np.arange(design.people), answers)
    return with_carelessness(everyone, design.careless, rng)


def with_carelessness(dataset: Dataset, share: float, rng: np.random.Generator) -> Sample:
    """Make some people careless, and give everyone page times. The items share one scale."""
    answers, points = dataset.codes.astype(np.uint8), int(dataset.codes.max())
    drawn = rng.choice(list(STYLE_SHARES), len(dataset), p=list(STYLE_SHARES.values()))
    styles = np.where(rng.random(len(dataset)) < share, drawn, "")
    for person in np.flatnonzero(styles != ""):
        answers[person] = _careless_answers(styles[person], answers[person], points, rng)
    seconds = _page_seconds(styles, math.ceil(answers.shape[1] / PAGE_SIZE), rng)
    return Sample(replace(dataset, codes=answers), seconds, styles)


def _questionnaire(design: Design, reverse: np.ndarray) -> Questionnaire:
    keys = [(f"i{n}", f"T{n % design.traits}", turned) for n, turned in enumerate(reverse)]
    return keyed_inventory(keys, design.points)


def _diligent_answers(design: Design, reverse: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    people, items = design.people, len(reverse)
    traits = 0.35 * rng.normal(size=(people, 1)) + 0.94 * rng.normal(size=(people, design.traits))
    loadings = rng.uniform(*design.loadings, items)
    standing = rng.normal(0.3, 0.4, items) + loadings * traits[:, np.arange(items) % design.traits]
    unsteadiness = rng.lognormal(0, 0.18, (people, 1))
    noise = unsteadiness * np.sqrt(1 - loadings**2) * rng.normal(size=(people, items))
    agreeing, extremity = rng.normal(0.05, 0.15, (people, 1)), rng.lognormal(0, 0.25, (people, 1))
    felt = extremity * (np.where(reverse, -standing, standing) + noise + agreeing)
    return 1 + np.searchsorted(np.linspace(-2.1, 2.1, design.points + 1)[1:-1], felt)


def _careless_answers(
    style: str, true: np.ndarray, points: int, rng: np.random.Generator
) -> np.ndarray:
    places = np.arange(len(true))
    anything = rng.integers(1, points + 1, len(true))
    if style == "random":
        return anything
    if style == "halfway":
        return np.where(places < len(true) // 2, true, anything)
    if style == "skimming":
        # Unread items get an answer near a favourite one, or the last answer again.
        near = rng.normal(points * rng.uniform(0.55, 0.8), points * 0.2, len(true))
        answers = np.clip(np.round(near), 1, points)
        read = rng.random(len(true)) < rng.uniform(0.3, 0.95)
        answers[read] = true[read]
        for place in np.flatnonzero(~read & (rng.random(len(true)) < rng.uniform(0, 0.5))):
            answers[place] = answers[place - 1]
        return answers
    cycle = [rng.integers(1, points + 1)]
    if style == "pattern":
        climb = list(range(1, rng.integers(2, min(points, 5) + 1) + 1))
        cycle = climb + climb[-2:0:-1] if rng.random() < 0.5 else climb
    return np.where(rng.random(len(true)) < 0.9, np.resize(cycle, len(true)), anything)


def _page_seconds(styles: np.ndarray, pages: int, rng: np.random.Generator) -> np.ndarray:
    shape = (len(styles), pages)
    pace = rng.normal(0, 0.38, (len(styles), 1))
    log_seconds = np.log(rng.uniform(45, 65, pages)) + pace + 0.18 * rng.standard_t(4, shape)
    late = np.arange(pages) >= pages // 2
    hurried = (styles != "")[:, None] & ((styles != "halfway")[:, None] | late)
    # Someone who reads nothing saves more time than someone who skims.
    saved = rng.gamma(2, np.where(styles == "skimming", 0.18, 0.4))[:, None]
    breaks = (rng.random(shape) < 0.04) * rng.lognormal(4.5, 1.2, shape)
    return np.exp(log_seconds - hurried * saved) + breaks
