"""Named arrays as bytes, in NumPy's .npz format. Nothing is pickled, so loading runs no code."""

import io
from collections.abc import Mapping

import numpy as np


def pack(arrays: Mapping[str, np.ndarray], *, compress: bool = False) -> bytes:
    """
    >>> unpack(pack({"weights": np.arange(3)}, compress=True))
    {'weights': array([0, 1, 2])}
    """
    packed = io.BytesIO()
    save = np.savez_compressed if compress else np.savez
    save(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def unpack(packed: bytes | memoryview) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        return dict(arrays)
