"""A live model as plain arrays, for storing."""

from dataclasses import asdict, fields

import numpy as np

from analysis.core.arrays import pack, unpack
from analysis.core.prediction.features import Features
from analysis.core.prediction.heads import Linear, Logit
from analysis.core.prediction.live import LiveModel


def pack_model(model: LiveModel) -> bytes:
    """Its choices must come before its numbers."""
    logits = [head for head in model.heads if isinstance(head, Logit)]
    lines = [head for head in model.heads if isinstance(head, Linear)]
    return pack(
        asdict(model.features)
        | {
            "weights": np.concatenate([head.weights for head in logits] or [np.zeros(0)]),
            "shares": np.concatenate([head.baseline for head in logits] or [np.zeros(0)]),
            "ends": np.cumsum([len(head.baseline) for head in logits], dtype=np.int64),
            "lines": np.array([[*head.weights, head.mean, head.low, head.high] for head in lines]),
        }
    )


def unpack_model(packed: bytes | memoryview) -> LiveModel:
    arrays = unpack(packed)
    features = Features(**{field.name: arrays[field.name] for field in fields(Features)})
    weights, shares = (
        np.split(arrays[name], arrays["ends"])[:-1] for name in ("weights", "shares")
    )
    # Release 0.1.0 stored no numbers.
    lines = (Linear(row[:-3], *row[-3:].tolist()) for row in arrays.get("lines", ()))
    return LiveModel(features, [*map(Logit, weights, shares), *lines])
