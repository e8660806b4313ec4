"""A live model as plain arrays, for storing."""

import io
from collections.abc import Mapping
from dataclasses import asdict, fields

import numpy as np

from analysis.core.prediction.features import Features
from analysis.core.prediction.live import LiveModel


def pack(arrays: Mapping[str, np.ndarray]) -> bytes:
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def unpack(packed: bytes | memoryview) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        return dict(arrays)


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
