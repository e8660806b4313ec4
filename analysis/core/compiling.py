"""What the Numba kernels share.

Kernels use plain loops: array expressions and slice assignment take seconds longer to compile.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and keep the result beside the source or in the user's cache."""
    options: dict[str, Any] = {
        "nogil": True,
        "fastmath": True,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
    }
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        # Neither folder can be written, so each process compiles for itself.
        return njit(**options)(function)


@kernel
def advance(state: np.uint64) -> np.uint64:
    """The next state of a linear congruential generator, with Knuth's MMIX constants."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@kernel
def below(state: np.uint64, bound: np.uint64) -> np.uint64:
    """A number in range(bound), from the state's high bits."""
    return ((state >> np.uint64(32)) * bound) >> np.uint64(32)


def random_states(seed: int, count: int) -> np.ndarray:
    return np.random.default_rng(seed).integers(2**64, size=count, dtype=np.uint64)
