import numpy as np
import pytest
from scipy.special import softmax

from analysis.core.prediction import answers, contrasts, link, live
from analysis.core.prediction.numeric import NumericTarget
from surveys.core.question import Question
from tests.analysis.prediction.people import sample, target_of

SHARES = np.array([[0.6, 0.3, 0.098, 0.002]])
SCORES = contrasts.unordered_contrasts(SHARES)


def regressed_scores(strength):
    """At 0.7, the one person with the rarest answer has logits that overflow."""
    labels = np.repeat(np.arange(4), [300, 150, 49, 1])
    noise = np.random.default_rng(0).standard_normal((1, 3, 500))
    return strength * SCORES[:, :, labels] + 0.05 * noise


def single(*arrays):
    return [each.astype(np.float32) for each in arrays]


@pytest.mark.parametrize("strength", [0, 0.1, 0.7])
def test_the_gains_follow_their_equations(strength):
    (scores,), (m,), (shares,) = SCORES, regressed_scores(strength), SHARES
    gain, a = 1 / (1 - (m**2).mean(axis=1)), np.log(shares)
    for _ in range(link.STEPS):
        p = softmax((scores.T * gain) @ m + a[:, None], axis=0)
        a += np.log(shares / p.mean(axis=1))
        mean = scores @ p
        derivative = (m**2 * (scores**2 @ p - mean**2)).sum(axis=1)
        moved = gain + link.DAMPING * (m * (m - mean)).sum(axis=1) / derivative
        gain = np.clip(moved, gain / link.MOST_CHANGE, gain * link.MOST_CHANGE)
    assert link.gains(*single(SCORES, m[None], SHARES))[0] == pytest.approx(gain, rel=1e-3)


@pytest.mark.parametrize("strength", [0, 0.1, 0.7])
def test_the_intercepts_follow_their_equation(strength):
    logits, a = SCORES.mT @ regressed_scores(strength), np.log(SHARES)
    for _ in range(link.STEPS):
        a += np.log(SHARES / softmax(logits + a[:, :, None], axis=1).mean(axis=2))
    assert link.intercepts(*single(logits, SHARES)) == pytest.approx(a, abs=1e-4)


@pytest.mark.parametrize("most_classes", [2, 12, 1000])
def test_batches_of_any_size_and_mixture_give_each_outcome_its_own_fit(monkeypatch, most_classes):
    monkeypatch.setattr(answers, "MOST_CLASSES_IN_A_BATCH", most_classes)
    items, traits, rng = sample(150)
    targets = []
    for at, options in enumerate([5, 2, 0, 7, 5, 0, 3, 0, 2, 0, 4, 5]):
        leaning = traits[:, at % 2] + rng.standard_normal(150)
        skipped = rng.random(150) < [0, 0.2, 0, 0.5, 0.95][at % 5]
        if options:
            codes = np.where(skipped, 0, 1 + leaning.argsort().argsort() * options // 150)
            targets.append(target_of(codes, options=options, ordered=at < 5))
        else:
            question = Question.model_construct(key="n", text="n")
            targets.append(NumericTarget.of(question, np.where(skipped, np.nan, leaning)))
    for target, together in zip(targets, live.fit(items, targets).predict(items), strict=True):
        assert together == pytest.approx(live.fit(items, [target]).predict(items)[0], abs=1e-4)
        assert (together.std(axis=0).max() > 0.01) == target.trainable
