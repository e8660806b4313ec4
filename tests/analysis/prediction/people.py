"""Small made-up samples in which the truth is known."""

import numpy as np

from analysis.core.prediction.targets import make_target
from surveys.core.question import Option, Question


def rate(leanings):
    return np.digitize(leanings, [-1.2, -0.4, 0.4, 1.2]) + 1


def sample(people, seed=0):
    """Two traits, and twelve five-point items of which the first six measure the first trait."""
    rng = np.random.default_rng(seed)
    traits = rng.standard_normal((people, 2))
    items = rate(0.7 * np.repeat(traits, 6, axis=1) + 0.7 * rng.standard_normal((people, 12)))
    return items.astype(np.float32), traits, rng


def target_of(codes, *, ordered=True, options=None):
    choices = [Option(code=c, label=str(c)) for c in range(1, (options or int(max(codes))) + 1)]
    question = Question(key="q", text="Q", options=choices, ordered=ordered)
    return make_target(question, np.asarray(codes, dtype=int))


def driven_by(cause, correlation, rng):
    cause = (cause - cause.mean()) / cause.std()
    return rate(correlation * cause + np.sqrt(1 - correlation**2) * rng.standard_normal(len(cause)))
