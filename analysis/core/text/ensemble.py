"""The default method: several linear views of a text, stacked and calibrated.

Stacking and calibration use answers for left-out authors, so they need no inner folds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.text.bags import Bag, Features
from analysis.core.text.calibration import Calibration, sigmoid
from analysis.core.text.labels import GroundTruth, RawPrediction
from analysis.core.text.storage import storable

COUNTED = ("tokens", "pairs")
MOST_TERMS = 6000
# The spike-and-slab parts use fewer terms, each of which must occur in this many texts.
MOST_SPARSE_TERMS, FEWEST_SPARSE_TEXTS = 2000, 8
MOST_DEVIATIONS = 4.0
# Each view is already shrunk towards the mean, so their prior weights add up to more than 1.
TOTAL_PRIOR_WEIGHT = 1.3
# The standard deviation of the weights around that prior is narrow, unless the wide one raises
# the log likelihood by more than EVIDENCE_FOR_WIDE.
NARROW_SPREAD, WIDE_SPREAD, EVIDENCE_FOR_WIDE = 0.07, 0.5, 5


@storable("View")
@dataclass(frozen=True)
class View:
    """One group of features, scaled as in the training texts and centred."""

    group: str
    names: Sequence[str]
    rarity: np.ndarray | None  # inverse document frequency, for counts
    centre: np.ndarray
    spread: np.ndarray | None

    @classmethod
    def learn(cls, group: str, bag: Bag, *, sparse: bool = False) -> tuple[Self, np.ndarray]:
        most, fewest = (MOST_SPARSE_TERMS, FEWEST_SPARSE_TEXTS) if sparse else (MOST_TERMS, 2)
        names = bag.commonest(most, min_texts=fewest)
        chosen, rarity, spread = Bag(names, bag.columns(names)), None, None
        if group in COUNTED:
            rarity = (1 + np.log(len(bag) / chosen.texts_with())).astype(np.float32)
        values = _weighted(chosen, rarity)
        if sparse or group == "style":
            spread = np.where((deviation := values.std(axis=0)) > 1e-5, deviation, np.inf)
        view = cls(group, names, rarity, values.mean(axis=0), spread)
        return view, view._scaled(values)

    def of(self, features: Features) -> np.ndarray:
        chosen = Bag(self.names, features[self.group].columns(self.names))
        return self._scaled(_weighted(chosen, self.rarity))

    def _scaled(self, values: np.ndarray) -> np.ndarray:
        values -= self.centre
        if self.spread is None:
            return values
        return (values / self.spread).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)


@storable("Ensemble")
@dataclass(frozen=True)
class Ensemble:
    views: Sequence[View]
    weights: Sequence[np.ndarray]  # for each view, (features, labels)
    intercept: np.ndarray
    calibrations: Sequence[Calibration]

    def predict(self, features: Features) -> list[RawPrediction]:
        pairs = zip(self.views, self.weights, strict=True)
        total = self.intercept + sum(view.of(features) @ weights for view, weights in pairs)
        return [RawPrediction(column) for column in total.T]

    def estimate(self, features: Features) -> np.ndarray:
        """(texts, labels, 3): calibrated estimate, low and high."""
        words = features["length"].totals()
        pairs = zip(self.calibrations, self.predict(features), strict=True)
        return np.stack(
            [calibration.apply(raw.values, words) for calibration, raw in pairs], axis=1
        )


def fit(features: Features, truth: GroundTruth) -> Ensemble:
    from analysis.core.text.ridge import ridge, spike_and_slab

    mean, deviation = np.nanmean(truth.values, axis=0), np.nanstd(truth.values, axis=0)
    # A missing label counts as average here, so that all labels share each decomposition.
    targets = np.nan_to_num((truth.values - mean) / np.maximum(deviation, 1e-12)).astype(np.float32)
    groups = [group for group in features if group != "length"]
    parts = [(group, ridge) for group in groups]
    if len(groups) > 1:
        parts += [(group, spike_and_slab) for group in ("tokens", "style")]
    views, weights, offsets, answers = [], [], [], []
    for group, solve in parts:
        view, values = View.learn(group, features[group], sparse=solve is spike_and_slab)
        offset = values.mean(axis=0)  # not quite zero where values were clipped
        part_weights, part_answers = solve(values - offset, targets, truth.authors)
        views.append(view)
        weights.append(part_weights)
        offsets.append(offset @ part_weights)
        answers.append(part_answers)

    total = TOTAL_PRIOR_WEIGHT if len(groups) > 1 else 1
    prior = np.array([total / len(groups) * (solve is ridge) for _, solve in parts])
    left_out, words = np.stack(answers, axis=2), features["length"].totals()
    shares, calibrations = np.empty((len(parts), len(truth.labels))), []
    for column, label in enumerate(truth.labels):
        rows = truth.known(column)
        stacked = _stack(left_out[rows, column], targets[rows, column], truth.authors[rows], prior)
        shares[:, column] = stacked * deviation[column]
        raw, actual = mean[column] + left_out[rows, column] @ shares[:, column], truth.values[rows]
        calibrations.append(
            Calibration.fit(label, raw, actual[:, column], words[rows], trusted=True)
        )
    return Ensemble(
        views,
        [(part * share).astype(np.float32) for part, share in zip(weights, shares, strict=True)],
        mean - (np.array(offsets) * shares).sum(axis=0),
        calibrations,
    )


def _stack(
    answers: np.ndarray, target: np.ndarray, authors: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """Stacked regression (Breiman, 1996), with the weights w shrunk towards `prior`.

    Minimises |target - answers w|² + (texts / authors) |w - prior|² / spread² over w >= 0, for a
    narrow and a wide spread, and blends the two solutions by how much better the wide one fits.
    """
    from scipy.optimize import nnls

    people = len(np.unique(authors))

    def within(spread: float) -> tuple[np.ndarray, float]:
        prior_weight = np.sqrt(len(target) / people) / spread
        weights = nnls(
            np.vstack([answers, prior_weight * np.eye(len(prior))]),
            [*target, *prior_weight * prior],
        )[0]
        return weights, -people / 2 * np.log(np.mean((target - answers @ weights) ** 2) + 1e-9)

    (narrow, narrow_fit), (wide, wide_fit) = within(NARROW_SPREAD), within(WIDE_SPREAD)
    return narrow + sigmoid(np.array(wide_fit - narrow_fit - EVIDENCE_FOR_WIDE)) * (wide - narrow)


def _weighted(bag: Bag, rarity: np.ndarray | None) -> np.ndarray:
    """Counts become (1 + log count) × idf, in rows of unit length. Other features are unchanged."""
    if rarity is None:
        return bag.values.toarray()
    weighted = bag.values.copy()
    weighted.data = (1 + np.log(weighted.data)) * rarity[weighted.indices]
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    weighted.data /= np.repeat(lengths, np.diff(weighted.indptr))
    return weighted.toarray()
