"""Fitting the live model to choices.

The model is a multinomial logit, P(class k | x) = softmax_k(a + W x). It is fitted through linear
regressions, which have closed forms, and not by maximising its likelihood:

1. The K classes are coded as K - 1 contrasts with scores S (`contrasts`). There are two codings:
   one follows the order of the options, and the other ignores it.
2. Each contrast is regressed on the features, which gives coefficients B (`fitting`).
3. Each contrast gets a gain g, which converts its regressed score to log odds (`link`).
4. The codings are averaged by their posterior probabilities p: W = sum(p S' diag(g) B).
5. The intercepts a make the mean probabilities equal the answer shares (`link`).
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.prediction import contrasts, link
from analysis.core.prediction.fitting import (
    HIGHER_ORDER,
    UNORDERED,
    DesignMatrix,
    regress_in_blocks,
)
from analysis.core.prediction.heads import Logit
from analysis.core.prediction.targets import Target

# The log odds, before any answer is seen, that a question's options have a useful order.
ORDER_IF_DECLARED, ORDER_IF_NOT = 1.5, -2.0
# A contrast that sets only a few people apart has a high kurtosis and is harder to predict. Above
# this kurtosis, its typical strength is scaled down.
USUAL_KURTOSIS = 2.5


@dataclass(frozen=True)
class CodedChoices:
    """Step 1, for questions that have equally many classes."""

    indices: list[int]
    labels: np.ndarray  # (questions, people)
    shares: np.ndarray  # (questions, classes)
    log_priors: np.ndarray  # (questions, codings)
    scores: np.ndarray  # (questions, codings, contrasts, classes)
    # Both are (questions, codings, contrasts).
    kinds: np.ndarray
    strength_factor: np.ndarray

    @classmethod
    def of(
        cls, targets: Mapping[int, Target], rows: np.ndarray, shares: Mapping[int, np.ndarray]
    ) -> Self:
        own = np.array([shares[index] for index in targets])
        codings = [contrasts.ordered_contrasts(own), contrasts.unordered_contrasts(own)]
        scores = np.stack(codings, axis=1, dtype=np.float32)
        kinds = np.full(scores.shape[:3], UNORDERED)
        kinds[:, 0] = np.minimum(np.arange(scores.shape[2]), HIGHER_ORDER)
        kurtosis = np.vecdot(np.square(scores**2), own[:, None, None])
        log_priors = [
            (ORDER_IF_DECLARED if t.ordered else ORDER_IF_NOT, 0) for t in targets.values()
        ]
        return cls(
            indices=list(targets),
            labels=np.array([target.labels.take(rows) for target in targets.values()]),
            shares=own,
            log_priors=np.array(log_priors, dtype=np.float32),
            scores=scores,
            kinds=kinds,
            strength_factor=np.minimum(1, USUAL_KURTOSIS / kurtosis),
        )

    def cross_products(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """X'y, with a row for each contrast, and the factor by which each row was scaled.

        The factor corrects for using everyone's X'X where only some of them answered.
        """
        questions, classes = self.shares.shape
        each_class = np.arange(classes, dtype=self.labels.dtype)[:, None]
        chose = (self.labels[:, None] == each_class).astype(np.float32)
        counts = chose @ np.ones(len(values), dtype=np.float32)
        answered = counts.sum(axis=1)
        sums = (chose.reshape(-1, len(values)) @ values).reshape(questions, classes, -1)
        sums -= counts[:, :, None] * (sums.sum(axis=1) / answered[:, None])[:, None]
        xty = (self.scores @ sums[:, None]).reshape(self.kinds.size, -1)
        scale = np.sqrt(len(values) / answered).repeat(2 * (classes - 1))[:, None]
        return xty * scale, scale

    def weights(
        self, design: DesignMatrix, coefficients: np.ndarray, log_evidence: np.ndarray
    ) -> np.ndarray:
        """Steps 3 to 5: (questions, classes, features + 1), with the intercept last."""
        (questions, classes), shares = self.shares.shape, self.shares.astype(np.float32)
        log_odds = log_evidence.reshape(self.kinds.shape).sum(axis=2) + self.log_priors
        posterior = link.softmax(log_odds[:, :, None])
        gains = link.gains(
            self.scores.reshape(2 * questions, classes - 1, classes),
            (coefficients @ design.sample).reshape(2 * questions, classes - 1, -1),
            shares.repeat(2, axis=0),
        )
        weighted_scores = self.scores * (posterior * gains.reshape(self.kinds.shape))[..., None]
        by_question = coefficients.reshape(questions, 2 * (classes - 1), -1)
        slopes = weighted_scores.reshape(questions, -1, classes).mT @ by_question
        logits = slopes.reshape(questions * classes, -1) @ design.sample
        intercepts = link.intercepts(logits.reshape(questions, classes, -1), shares)
        intercepts -= slopes @ design.centre
        return np.concatenate([slopes, intercepts[:, :, None]], axis=2)


def fit_logits(design: DesignMatrix, batch: list[CodedChoices]) -> Iterator[tuple[int, Logit]]:
    """By index. One regression takes the contrasts of all the questions, whatever their size."""
    products, scales = zip(*(each.cross_products(design.values) for each in batch), strict=True)
    coefficients, log_evidence = regress_in_blocks(
        design,
        np.concatenate(products),
        np.concatenate([each.kinds for each in batch], axis=None),
        np.concatenate([each.strength_factor for each in batch], axis=None),
    )
    start = 0
    for choices, scale in zip(batch, scales, strict=True):
        own = slice(start, start + len(scale))
        start = own.stop
        weights = choices.weights(design, coefficients[own] * scale, log_evidence[own])
        yield from zip(choices.indices, map(Logit, weights, choices.shares), strict=True)
