"""A live model as plain arrays, for storing."""

from dataclasses import asdict, fields

import numpy as np

from analysis.core.arrays import pack, unpack
from analysis.core.prediction.features import Features
from analysis.core.prediction.live import LiveModel


def pack_model(model: LiveModel) -> bytes:
    return pack(
        asdict(model.features)
        | {
            "weights": np.concatenate(model.weights or [np.zeros(0)]),
            "shares": np.concatenate(model.shares or [np.zeros(0)]),
            "ends": np.cumsum([len(shares) for shares in model.shares], dtype=np.int64),
        }
    )


def unpack_model(packed: bytes | memoryview) -> LiveModel:
    arrays = unpack(packed)
    features = Features(**{field.name: arrays[field.name] for field in fields(Features)})
    weights, shares = (
        np.split(arrays[name], arrays["ends"])[:-1] for name in ("weights", "shares")
    )
    return LiveModel(features, weights, shares)
