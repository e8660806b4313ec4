"""Whether the items say anything about an answer that the controls do not: two linear-model tests.

Agreeing and guessing are taken out of the items (`ipsatising`, `guessing`). The controls Z are the
background, its `interactions` and the other habits. They are regressed out of the items, which
leaves X, and out of each contrast of the answers, which leaves e. Without a link, X'e is close to
normal with mean 0. Both tests weigh it in two ways: along the eigenvectors of X'X, where a link
through a trait shows, and item by item.

Answers are categories whose variance differs between people. So each variance is the larger of the
usual estimate and the sandwich estimate, sum_i x_i^2 e_i^2 / (1 - leverage_i) (HC2).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from analysis.core.evaluation import answer_shares
from analysis.core.prediction import contrasts
from analysis.core.prediction.background import Covariate
from analysis.core.prediction.fitting import by_who_answered
from analysis.core.prediction.guessing import Guessing
from analysis.core.prediction.habits import Habits
from analysis.core.prediction.interactions import interactions
from analysis.core.prediction.ipsatising import ipsatise
from analysis.core.prediction.numeric import NumericTarget, Outcome
from analysis.core.prediction.regression import POWERS, SINGLE_VARIANCE, Spectrum, log_priors
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.tails import cauchy_combination, chance_above_zero, normal_tail

MOST_UNORDERED_CONTRASTS = 4
FEWEST_DEGREES_OF_FREEDOM = 10
TYPICAL_STRENGTH = np.array([0.08])
# The part of each test that looks for a link through a single item.
SINGLE_SHARE = 0.25
# People times signal-to-noise ratio of a link that can just be found. The fixed test aims at it.
BORDERLINE_SIGNAL = 30
# A column is used up by the controls if they leave less than this share of its sum of squares.
USED_UP = 1e-4
# People times R^2 with agreeing, about 1 by chance. Below it, the habit cannot make a finding.
GOES_WITH_AGREEING = 10


@dataclass(frozen=True)
class LinkEvidence:
    # For a number of people that did not depend on the results.
    fixed_p: float
    # The log of an e-value: evidence that may be watched, and stopped on.
    log_e: float
    # True where the items cannot tell a trait from agreeing or carelessness.
    may_be_habit: bool = False


NOTHING_TO_TEST = LinkEvidence(1.0, 0.0)


@dataclass(frozen=True)
class Residualised:
    """The items with the controls regressed out."""

    basis: np.ndarray  # orthonormal columns that span the controls and a constant
    x: np.ndarray
    spectrum: Spectrum
    agreeing: np.ndarray  # orthonormal columns that span a constant and that habit, if it is known

    @classmethod
    def of(
        cls,
        items: np.ndarray,
        controls: np.ndarray,
        agreeing: np.ndarray,
        background: Sequence[Covariate],
    ) -> Self | None:
        """None if the controls leave nothing to test. The background's interactions join them."""
        basis = orthonormal_basis(controls)
        x = items - basis @ (basis.T @ items)
        if x.size and len(background) > 1:
            basis = orthonormal_basis(np.hstack([basis, interactions(background, x)]))
            x -= basis @ (basis.T @ x)
        x = x[:, np.vecdot(x.T, x.T) > USED_UP * len(x)]
        if not x.size or len(x) - basis.shape[1] < FEWEST_DEGREES_OF_FREEDOM:
            return None
        return cls(basis, x, Spectrum.of(x), orthonormal_basis(agreeing))

    @property
    def df(self) -> int:
        return len(self.x) - self.basis.shape[1]

    @cached_property
    def squares(self) -> np.ndarray:
        """x^2 / (1 - leverage), for the items and then for their principal components."""
        squares = np.concatenate([self.x, self.x @ self.spectrum.eigenvectors], axis=1)
        squares *= squares
        squares /= np.maximum(1 - np.vecdot(self.basis, self.basis), 0.05)[:, None]
        return squares

    def residuals(self, outcomes: np.ndarray, answered: np.ndarray) -> np.ndarray:
        """Regress the controls out of `outcomes`, (contrasts, people), among those who answered."""
        sums, skipped = outcomes @ self.basis, self.basis[~answered].astype(np.float64)
        if len(skipped):
            gram = np.eye(self.basis.shape[1]) - skipped.T @ skipped
            sums = sums @ np.linalg.pinv(gram, USED_UP, hermitian=True).astype(np.float32)
        return (outcomes - sums @ self.basis.T) * answered


@dataclass(frozen=True)
class Association:
    """X'e for one question, whose contrasts e are uncorrelated and have the variance 1."""

    design: Residualised
    # The prior probability that each contrast is linked to the items, if the question is.
    priors: np.ndarray
    # (contrasts, items): each item's squared partial correlation.
    single: np.ndarray
    # (contrasts, directions): z^2 for z = V'X'e, and the sandwich estimate of its mean.
    squares: np.ndarray
    sandwich: np.ndarray
    goes_with_agreeing: bool
    may_be_habit: bool = False

    @classmethod
    def of(
        cls, design: Residualised, outcomes: np.ndarray, priors: np.ndarray, answered: np.ndarray
    ) -> Self | None:
        """`outcomes` is (contrasts, people), with variances near 1. A number is one contrast."""
        residuals = design.residuals(np.where(answered, outcomes, 0), answered)
        kept: list[int] = []
        for index, e in enumerate(residuals):
            e -= (residuals[kept] @ e) @ residuals[kept] / design.df
            if (length := e @ e) > USED_UP * answered.sum():
                e *= np.sqrt(design.df / length)
                kept.append(index)
        if not kept:
            return None
        sums = (residuals[kept] @ design.x).astype(np.float64)
        # What is taken out of the items is itself estimated, so a trace of agreeing stays in X.
        # The variance is therefore raised by 1 / (1 - R^2), for the contrast's R^2 with agreeing.
        by_agreeing = ((residuals[kept] @ design.agreeing) ** 2).sum(axis=1) / design.df
        sums *= np.sqrt(np.maximum(1 - by_agreeing, 0))[:, None]
        sandwich = residuals[kept] ** 2 @ design.squares
        of_items, of_components = np.split(sandwich, [design.x.shape[1]], axis=1)
        single = sums**2 / np.maximum(of_items, design.spectrum.diagonal) / design.df
        squares = (sums @ design.spectrum.eigenvectors) ** 2
        goes_with = bool(design.df * by_agreeing.max() > GOES_WITH_AGREEING)
        return cls(design, priors[kept], np.minimum(single, 1), squares, of_components, goes_with)

    def _explained(self, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For priors with these variances d: the weights d u lambda, and sum(d u z^2) / e'e.

        The symbols are those of `regression.regress`. The second is (contrasts, priors).
        """
        eigenvalues = self.design.spectrum.eigenvalues.astype(np.float64)
        shrinkage = variances / (1 + variances * eigenvalues)
        inflation = np.maximum(self.sandwich @ shrinkage.T / (shrinkage @ eigenvalues), 1)
        return shrinkage * eigenvalues, self.squares @ shrinkage.T / inflation / self.design.df

    @property
    def evidence(self) -> LinkEvidence:
        return LinkEvidence(self.fixed_p, self.log_e, self.may_be_habit)

    @property
    def log_e(self) -> float:
        """The Bayes factor for a link, under priors that do not change as people arrive.

        With the controls' coefficients and the noise variance integrated out, it is a test
        martingale in the normal linear model (Lindon, Ham, Tingley and Bojinov, arXiv 2210.08589).
        Each prior gives log BF = sum(log u) / 2 - df / 2 log(1 - explained). A contrast's BF is the
        mean over the priors, and the question's is the product of (1 - prior + prior BF).
        """
        spectrum, half_df = self.design.spectrum, self.design.df / 2
        weights, explained = self._explained(spectrum.variances)
        dense = np.log1p(-weights).sum(axis=1) / 2 - half_df * _log_rest(explained)
        dense += log_priors(TYPICAL_STRENGTH) + np.log(1 - SINGLE_SHARE)
        u = 1 / (1 + SINGLE_VARIANCE * spectrum.diagonal)
        single = np.log(u) / 2 - half_df * _log_rest((1 - u) * self.single)
        single += np.log(SINGLE_SHARE / len(u))
        linked = np.logaddexp.reduce(np.concatenate([dense, single], axis=1), axis=1)
        return float(np.logaddexp(linked + np.log(self.priors), np.log1p(-self.priors)).sum())

    @property
    def fixed_p(self) -> float:
        """A Cauchy combination of tests of the first contrast, of all together, and of each item.

        For normal errors, `explained` is sum(weight_k X_k) / sum(X_k), over df chi-squared
        variables X_k. So it exceeds q when sum((weight_k - q) X_k) exceeds 0.
        """
        df, count = self.design.df, len(self.priors)
        eigenvalues = self.design.spectrum.eigenvalues.astype(np.float64)
        shapes = eigenvalues ** POWERS[:, None]
        weights, explained = self._explained(
            BORDERLINE_SIGNAL * shapes / (shapes @ eigenvalues)[:, None]
        )
        weights = np.pad(weights[:, -df:], [(0, 0), (1, 0)])
        dfs = np.ones(weights.shape[1])
        dfs[0] = df - len(dfs[1:])
        observed = np.stack([explained[0], explained.mean(axis=0)])[:, :, None]
        dense = chance_above_zero(weights - observed, np.array([1, count])[:, None, None] * dfs)
        shares = self.priors / self.priors.sum()
        # The strongest item's t as a normal deviate (Wallace, 1959), with Bonferroni's correction.
        z = np.sqrt((1.5 - df) * _log_rest(self.single.max(axis=1)))
        single = np.minimum(2 * self.single.shape[1] * normal_tail(z), 0.5)
        of_dense = np.repeat([shares[0], 1 - shares[0]], len(POWERS)) / len(POWERS)
        return cauchy_combination(
            np.concatenate([dense.ravel(), single]),
            np.concatenate([(1 - SINGLE_SHARE) * of_dense, SINGLE_SHARE * shares]),
        )


def associations(
    sample: Sample, targets: Sequence[Outcome], *, beyond_habits: bool = True
) -> Iterator[tuple[int, Association | None]]:
    """By the index of each target that enough people answered. None if nothing is left to test."""
    for part, members in sample.by_overlap(targets):
        versions, habits, agreeing, may_be_habit = _tested_columns(part, beyond_habits)
        controls = np.concatenate([part.coded_background(), habits], axis=1)
        for rows, waiting in by_who_answered({at: t.answered for at, t in members.items()}):
            background = [each.take(rows) for each in part.background]
            for items in versions:
                if not waiting:
                    break
                indices, waiting = waiting, []
                design = Residualised.of(items[rows], controls[rows], agreeing[rows], background)
                for index in indices:
                    target = members[index].take(rows)
                    outcome = (*_contrasts(target), target.answered)
                    found = Association.of(design, *outcome) if design else None
                    if found and found.goes_with_agreeing and items is not versions[-1]:
                        waiting.append(index)
                    else:
                        yield index, found and replace(found, may_be_habit=may_be_habit)


class _Columns(NamedTuple):
    # Of the items' values. The last is for answers that go with agreeing, as it costs some traits.
    versions: list[np.ndarray]
    habits: np.ndarray
    agreeing: np.ndarray
    may_be_habit: bool


def _tested_columns(sample: Sample, beyond_habits: bool) -> _Columns:
    if not (beyond_habits and (agreement := sample.agreement)):
        values, habits = sample.habits()
        none = habits[:, :0]
        return _Columns([values], habits if beyond_habits else none, none, may_be_habit=True)
    guessing = Guessing.among(sample.items)
    values, habits = Habits.learn(sample.items, agreement).split(guessing.items)
    others, measures = np.split(habits, [-agreement.weights.shape[1]], axis=1)
    agreeing, real = measures[:, :1], slice(len(sample))
    # Agreeing or disagreeing drives answers to the ends. As a control, that would bring it back.
    curve = np.hstack([np.ones_like(agreeing), agreeing, agreeing**2, np.abs(agreeing)])
    others, chances = (
        each - curve @ np.linalg.lstsq(curve[real], each[real])[0]
        for each in (others, guessing.chances)
    )
    honest = 1 - guessing.chances.sum(axis=1, keepdims=True)
    versions = [
        ipsatise(values, sample.items, thoroughly=thoroughly) * honest
        for thoroughly in ([True] if agreement.is_strong else [False, True])
    ]
    *versions, others = (guessing.evened(each, chances) for each in (*versions, others))
    return _Columns(versions, others, agreeing[real], not guessing.covers_patterns)


def weigh_evidence(
    sample: Sample, targets: Sequence[Outcome], *, beyond_habits: bool = True
) -> list[LinkEvidence | None]:
    """Both tests of each target, uncorrected. None where too few of the sample answered."""
    evidence: list[LinkEvidence | None] = [None] * len(targets)
    for index, found in associations(sample, targets, beyond_habits=beyond_habits):
        evidence[index] = found.evidence if found else NOTHING_TO_TEST
    return evidence


def orthonormal_basis(columns: np.ndarray) -> np.ndarray:
    """float32 orthonormal columns that span a constant and `columns`, which may be collinear."""
    columns = np.column_stack([np.ones(len(columns)), columns])
    eigenvalues, eigenvectors = np.linalg.eigh(columns.T @ columns)
    kept = eigenvalues > 1e-10 * eigenvalues[-1]
    return (columns @ (eigenvectors[:, kept] / np.sqrt(eigenvalues[kept]))).astype(np.float32)


def _log_rest(explained: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(1 - explained, 1e-6))


def _contrasts(target: Outcome) -> tuple[np.ndarray, np.ndarray]:
    """Scores, (contrasts, people), and each contrast's prior probability of an association."""
    if isinstance(target, NumericTarget):
        return target.standardised.astype(np.float32)[None], np.array([0.9])
    shares = answer_shares(target.labels[target.answered], len(target.groups))[None]
    scores = contrasts.unordered_contrasts(shares)[0, :MOST_UNORDERED_CONTRASTS]
    priors = np.full(len(scores), 0.5 if len(scores) > 1 else 0.9)
    if target.ordered and len(scores) > 1:
        trends = contrasts.ordered_contrasts(shares)[0, :2]
        scores, priors = np.concatenate([trends, scores[:1]]), np.array([0.9, 0.15, 0.1])
    return scores.astype(np.float32)[:, target.labels], priors
