"""PerSense's aggregated adjective densities (Hezarjaribi et al., 2020, section 3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis.core.evaluation import held_out
from analysis.core.text.bags import Bag, Features, take
from analysis.core.text.labels import GroundTruth, Label, RawPrediction
from analysis.core.text.settings import TextSettings
from analysis.core.text.storage import storable
from surveys.core.errors import InputError

GROUPS = ("length", "adjectives")
FEWEST_TEXTS = 10
MOST_CONFIDENCE = 10
IMPOSSIBLE = -1e6
TEMPERINGS = np.concatenate([[0], np.geomspace(0.01, 1, 25)])
CONFIDENCE_GROUPS = 5


@storable("Densities")
@dataclass(frozen=True)
class Densities:
    """For one label: how each adjective's use is spread over the bins of the scale."""

    label: Label
    adjectives: Sequence[str]
    shares: np.ndarray  # (adjectives, bins); each row sums to 1
    texts: np.ndarray  # in each bin
    # The product treats words as independent, so it is overconfident until raised to this power.
    tempering: float = 1.0

    @property
    def centres(self) -> np.ndarray:
        return self.label.centres(len(self.texts))

    def most_informative(self, count: int) -> list[str]:
        """Of the commoner adjectives, those whose densities are furthest from flat."""
        unevenness = self.shares[: 5 * count, self.texts > 0].std(axis=1)
        return [self.adjectives[at] for at in np.argsort(-unevenness)[:count]]

    def log_product(self, adjectives: Bag) -> np.ndarray:
        """(texts, bins): the log of the paper's equation 1, before it is scaled to sum to 1.

        For each bin, that is the sum over adjectives of count × log(share in the bin).
        """
        product = adjectives.columns(self.adjectives) @ np.log(np.maximum(self.shares, 1e-300))
        # A text with no known adjective peaks in the fullest bin.
        return np.where(self.texts > 0, product + 1e-9 * self.texts, IMPOSSIBLE)

    def calibrated(self, adjectives: Bag) -> np.ndarray:
        return _softmax(self.tempering * self.log_product(adjectives) + np.log(self.texts + 0.5))

    def predict(self, features: Features) -> RawPrediction:
        product = self.log_product(features["adjectives"])
        if self.label.classes:
            return RawPrediction(0.5 + (product[:, 1] - product[:, 0]).clip(-50, 50))
        return RawPrediction(self.centres[product.argmax(axis=1)])


def usable_rows(
    features: Features, actual: np.ndarray, label: Label, by: TextSettings
) -> np.ndarray:
    """The training texts that pass the paper's filters."""
    words = features["length"].totals()
    usable = ~np.isnan(actual) & (words >= by.min_words) & (words <= (by.max_words or np.inf))
    if by.trim and not label.classes:
        edge = by.trim * (label.high - label.low)
        usable &= (actual >= label.low + edge) & (actual <= label.high - edge)
    if usable.sum() < FEWEST_TEXTS:
        raise InputError(f"The filters leave {usable.sum()} texts for {label.name}. Loosen them.")
    return np.flatnonzero(usable)


def common_adjectives(adjectives: Bag, settings: TextSettings) -> list[str]:
    """Commonest first. A word found in only one text is left out, however often it is used."""
    uses = adjectives.values.sum(axis=0)
    enough = np.flatnonzero((uses >= settings.min_adjective_uses) & (adjectives.texts_with() > 1))
    return [adjectives.names[at] for at in enough[np.argsort(-uses[enough], kind="stable")]]


def fit(features: Features, actual: np.ndarray, label: Label, settings: TextSettings) -> Densities:
    rows = usable_rows(features, actual, label, settings)
    bag, bins = features["adjectives"].take(rows), bin_count(label, len(rows), settings)
    names = common_adjectives(bag, settings)
    in_bin = np.eye(bins)[label.bins(actual[rows], bins)]
    texts = in_bin.sum(axis=0)
    # One extra use per bin, spread as the texts are, so that no zero wipes out a product.
    uses = bag.columns(names).T @ in_bin + bins * texts / texts.sum()
    per_text = uses / np.maximum(texts, 1)
    return Densities(label, names, per_text / per_text.sum(axis=1, keepdims=True), texts)


def bin_count(label: Label, texts: int, settings: TextSettings) -> int:
    return 2 if label.classes else settings.bins or min(max(texts // 50, 3), 10)


def confidence(log_product: np.ndarray) -> np.ndarray:
    """The paper's measure: the base-10 log of the highest value over the second, up to 10.

    >>> confidence(np.log([[1, 1000, 10]])).round(3).tolist()
    [2.0]
    """
    second, first = np.sort(log_product, axis=1)[:, -2:].T
    return np.minimum((first - second) / np.log(10), MOST_CONFIDENCE)


def fit_and_calibrate(
    features: Features,
    truth: GroundTruth,
    column: int,
    settings: TextSettings,
    fold_of_row: np.ndarray,
) -> tuple[Densities, list[dict[str, Any]]]:
    """Densities tempered on held-out texts, and the errors in each fifth of raw confidence."""
    label, known = truth.labels[column], truth.known(column)
    features, actual, folds = take(features, known), truth.values[known, column], fold_of_row[known]
    model = fit(features, actual, label, settings)
    settings = replace(settings, bins=len(model.texts))

    def of_fold(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        fitted = fit(take(features, train), actual[train], label, settings)
        return fitted.log_product(features["adjectives"].take(test))

    product, bins = held_out(of_fold, folds), label.bins(actual, settings.bins)
    peak, confidences, everyone = (
        product.argmax(axis=1),
        confidence(product),
        np.arange(len(actual)),
    )
    tempered = np.stack(
        [_softmax(power * product + np.log(model.texts + 0.5)) for power in TEMPERINGS]
    )
    losses = -np.log(tempered[:, everyone, bins] + 1e-6)
    # Each text is shown with the power that the other folds would choose.
    powers = held_out(
        lambda train, test: [losses[:, train].sum(axis=1).argmin()] * len(test), folds
    )
    measures = {
        "confidence": confidences,
        "error": np.abs(model.centres[peak] - actual),
        "right": peak == bins,
        "claimed": _softmax(product)[everyone, peak],
        "calibrated": tempered[powers, everyone, peak],
    }
    fifths = [
        {name: float(values[rows].mean()) for name, values in measures.items()}
        for rows in np.array_split(np.argsort(confidences), CONFIDENCE_GROUPS)
    ]
    return replace(model, tempering=float(TEMPERINGS[losses.sum(axis=1).argmin()])), fifths


def _softmax(logs: np.ndarray) -> np.ndarray:
    relative = np.exp(logs - logs.max(axis=1, keepdims=True))
    return relative / relative.sum(axis=1, keepdims=True)
