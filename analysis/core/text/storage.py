"""Fitted models as JSON and plain arrays. Unlike a pickle, loading one runs no code."""

import json
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from analysis.core.arrays import pack, unpack

Class = TypeVar("Class", bound=type)
_STORABLE: dict[str, type] = {}


def storable(cls: Class) -> Class:
    """Let a dataclass be stored. Its sequences come back as lists."""
    _STORABLE[cls.__name__] = cls
    return cls


def dump(value: Any) -> bytes:
    """
    >>> load(dump({"weights": [np.arange(2)], "name": "a"}))
    {'weights': [array([0, 1])], 'name': 'a'}
    """
    arrays: dict[str, np.ndarray] = {}

    def describe(part: Any) -> Any:
        if isinstance(part, np.generic):
            return part.item()
        if isinstance(part, np.ndarray):
            arrays[name := f"array{len(arrays)}"] = part
            return {"$array": name}
        if isinstance(part, csr_array):
            return {"$sparse": [part.data, part.indices, part.indptr], "shape": part.shape}
        if is_dataclass(part) and (kind := type(part).__name__) in _STORABLE:
            return {"$class": kind} | {one.name: getattr(part, one.name) for one in fields(part)}
        raise TypeError(f"{type(part).__name__} is not storable")

    layout = json.dumps(value, default=describe).encode()
    return pack(arrays | {"layout": np.frombuffer(layout, dtype=np.uint8)})


def load(packed: bytes | memoryview) -> Any:
    arrays = unpack(packed)

    def build(part: dict[str, Any]) -> Any:
        if "$array" in part:
            return arrays[part["$array"]]
        if "$sparse" in part:
            return csr_array(tuple(part["$sparse"]), shape=part["shape"])
        return _STORABLE[part.pop("$class")](**part) if "$class" in part else part

    return json.loads(arrays["layout"].tobytes(), object_hook=build)
