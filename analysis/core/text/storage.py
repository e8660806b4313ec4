"""Fitted models as JSON and plain arrays. Unlike a pickle, loading one runs no code."""

import json
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from analysis.core.arrays import pack, unpack

Class = TypeVar("Class", bound=type)
_CLASS_NAMED: dict[str, type] = {}
_NAME_OF: dict[type, str] = {}


def storable(name: str) -> Callable[[Class], Class]:
    """Let a dataclass be stored under `name`. Its sequences come back as lists.

    Users' databases hold this name and those of the fields, so neither may change.
    """

    def register(cls: Class) -> Class:
        _CLASS_NAMED[name], _NAME_OF[cls] = cls, name
        return cls

    return register


def dump(value: Any) -> bytes:
    """Serialise JSON values, arrays and storable classes, nested in any way.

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
        if kind := _NAME_OF.get(type(part)):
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
        return _CLASS_NAMED[part.pop("$class")](**part) if "$class" in part else part

    return json.loads(arrays["layout"].tobytes(), object_hook=build)
