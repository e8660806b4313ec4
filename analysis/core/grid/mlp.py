"""A network with one hidden ReLU layer, fitted by L-BFGS (Nocedal and Wright, 2006, ch. 7).

Arrays hold a person per column, and each layer's input ends in a row of ones for its biases.
"""

import math

import numpy as np
import scipy.linalg  # noqa: F401 (Numba calls its BLAS; loaded now, a thread limit reaches it)
from numpy import float32

from analysis.core.compiling import kernel
from analysis.core.grid.folds import Fold

HIDDEN_UNITS = 15
PENALTY = 1e-5
# The rest are the defaults of scikit-learn and of SciPy's L-BFGS-B.
MOST_ITERATIONS = 200
GRADIENT_TOLERANCE = 1e-4
REMEMBERED_STEPS = 10
MOST_TRIALS = 20
SUFFICIENT_DECREASE, SUFFICIENT_CURVATURE = 1e-3, 0.9

Layers = tuple[np.ndarray, np.ndarray]


def mlp(fold: Fold, seed: int) -> np.ndarray:
    rng, classes = np.random.default_rng(seed), len(fold.classes)
    first, second = _glorot(fold.train.shape[1], HIDDEN_UNITS, rng), _output_layer(classes, rng)
    weights = np.concatenate([first.ravel(), second.ravel()])
    gradient = np.zeros_like(weights)

    def as_layers(flat: np.ndarray) -> Layers:
        return flat[: first.size].reshape(first.shape), flat[first.size :].reshape(second.shape)

    inputs = _with_ones(fold.train.T)
    hidden = np.ones((HIDDEN_UNITS + 1, len(fold.train)), float32)
    outputs = np.empty((classes, len(fold.train)), float32)
    scratch = (hidden, outputs, np.empty_like(hidden), np.empty((2, len(fold.train)), float32))
    problem = (inputs, inputs.T.copy(), fold.labels, *as_layers(weights), *as_layers(gradient))
    _minimise(weights, gradient, problem + scratch)
    first, second = as_layers(weights)
    return (second @ _with_ones(np.maximum(first @ _with_ones(fold.test.T), 0))).argmax(axis=0)


def _glorot(inputs: int, outputs: int, rng: np.random.Generator) -> np.ndarray:
    """Weights uniform within +-sqrt(6 / (inputs + outputs)) (Glorot and Bengio, 2010)."""
    bound = math.sqrt(6 / (inputs + outputs))
    return rng.uniform(-bound, bound, (outputs, inputs + 1)).astype(float32)


def _output_layer(classes: int, rng: np.random.Generator) -> np.ndarray:
    """Two classes share one logistic output: the first one's weights stay at zero."""
    if classes == 2:
        return np.pad(_glorot(HIDDEN_UNITS, 1, rng), ((1, 0), (0, 0)))
    return _glorot(HIDDEN_UNITS, classes, rng)


def _with_ones(columns: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.vstack([columns, np.ones(columns.shape[1], float32)]))


@kernel
def _minimise(weights: np.ndarray, gradient: np.ndarray, problem: tuple[np.ndarray, ...]) -> None:
    """Minimise `_loss` in place by L-BFGS (Nocedal and Wright, 2006, algorithms 7.4 and 7.5).

    The latest pairs s_k = w_(k+1) - w_k and y_k = g_(k+1) - g_k of changes in the weights and the
    gradient are kept in a ring buffer, with sy = s'y. They define the inverse Hessian estimate H,
    starting from gamma I with gamma = s'y / y'y. The search direction is p = -H g, and the step t
    meets the Wolfe conditions

        f(w + t p) <= f(w) + c1 t g'p    and    g(w + t p)'p >= c2 g'p,

    where c1 is SUFFICIENT_DECREASE and c2 is SUFFICIENT_CURVATURE. `problem` holds views of
    `weights` and `gradient`, which `_loss` reads and fills.
    """
    size = len(weights)
    s = np.empty((REMEMBERED_STEPS, size), float32)
    y = np.empty((REMEMBERED_STEPS, size), float32)
    sy, alpha = np.empty(REMEMBERED_STEPS, float32), np.empty(REMEMBERED_STEPS, float32)
    direction, old_gradient = np.empty(size, float32), np.empty(size, float32)
    loss = _loss(problem)
    for k in range(MOST_ITERATIONS):
        largest_gradient = 0.0
        for at in range(size):
            direction[at], old_gradient[at] = -gradient[at], gradient[at]
            largest_gradient = max(largest_gradient, abs(gradient[at]))
        if largest_gradient <= GRADIENT_TOLERANCE:
            return

        # The two-loop recursion turns -g into -H g.
        oldest = max(k - REMEMBERED_STEPS, 0)
        for i in range(k - 1, oldest - 1, -1):
            slot = i % REMEMBERED_STEPS
            alpha[slot] = _dot(s[slot], direction) / sy[slot]
            _add(direction, -alpha[slot], y[slot])
        if k:
            slot = (k - 1) % REMEMBERED_STEPS
            gamma = sy[slot] / _dot(y[slot], y[slot])
        else:
            gamma = float32(1 / math.sqrt(_dot(gradient, gradient)))
        for at in range(size):
            direction[at] *= gamma
        for i in range(oldest, k):
            slot = i % REMEMBERED_STEPS
            alpha_less_beta = alpha[slot] - _dot(y[slot], direction) / sy[slot]
            _add(direction, alpha_less_beta, s[slot])

        # Bracket a step that meets the Wolfe conditions.
        slope, old_loss = _dot(gradient, direction), loss
        step, applied_step, too_short, too_long = 1.0, 0.0, 0.0, 0.0
        for _ in range(MOST_TRIALS):
            _add(weights, float32(step - applied_step), direction)
            applied_step, loss = step, _loss(problem)
            if loss > old_loss + SUFFICIENT_DECREASE * step * slope:
                too_long = step
                interpolated = -slope * step * step / (2 * (loss - old_loss - slope * step))
                step = max(interpolated, too_short + 0.1 * (too_long - too_short))
            elif _dot(gradient, direction) < SUFFICIENT_CURVATURE * slope:
                too_short = step
                step = (step + too_long) / 2 if too_long else 4 * step
            else:
                break
        else:
            _add(weights, float32(too_short - applied_step), direction)
            return

        slot = k % REMEMBERED_STEPS
        for at in range(size):
            s[slot, at] = float32(applied_step) * direction[at]
            y[slot, at] = gradient[at] - old_gradient[at]
        sy[slot] = _dot(s[slot], y[slot])
        if sy[slot] <= 0:
            return


@kernel
def _loss(problem: tuple[np.ndarray, ...]) -> float:
    """(-sum_i log p_i + PENALTY / 2 |W|^2) / n, where p_i is the softmax of person i's label.

    W leaves out the biases. Backpropagation fills `first_gradient` and `second_gradient`.
    """
    inputs, input_rows, labels, first, second, first_gradient, second_gradient = problem[:7]
    hidden, outputs, errors, per_person = problem[7:]
    largest, total = per_person[0], per_person[1]
    classes, people = outputs.shape

    np.dot(first, inputs, hidden[:HIDDEN_UNITS])
    for unit in range(HIDDEN_UNITS):
        for person in range(people):
            hidden[unit, person] = max(hidden[unit, person], float32(0))
    np.dot(second, hidden, outputs)

    loss = 0.0
    for person in range(people):
        largest[person], total[person] = outputs[0, person], 0
    for label in range(classes):
        for person in range(people):
            largest[person] = max(largest[person], outputs[label, person])
    for person in range(people):
        loss += largest[person] - outputs[labels[person], person]
    for label in range(classes):
        for person in range(people):
            outputs[label, person] = _exp(outputs[label, person] - largest[person])
            total[person] += outputs[label, person]
    for label in range(classes):
        for person in range(people):
            outputs[label, person] /= total[person]
    for person in range(people):
        loss += math.log(total[person])
        outputs[labels[person], person] -= 1
    if classes == 2:
        for person in range(people):
            outputs[0, person] = 0

    np.dot(outputs, hidden.T, second_gradient)
    np.dot(second.T, outputs, errors)
    for unit in range(HIDDEN_UNITS):
        for person in range(people):
            errors[unit, person] *= float32(hidden[unit, person] > 0)
    np.dot(errors[:HIDDEN_UNITS], input_rows, first_gradient)

    for layer, gradient in ((first, first_gradient), (second, second_gradient)):
        for unit in range(len(layer)):
            for at in range(layer.shape[1]):
                weight = layer[unit, at] if at < layer.shape[1] - 1 else float32(0)
                loss += PENALTY / 2 * weight * weight
                gradient[unit, at] = (gradient[unit, at] + PENALTY * weight) / people
    return loss / people


@kernel
def _exp(power: float32) -> float32:
    """exp(x) for x <= 0, as the Taylor series of exp(x / 32) to the power 32. It vectorises."""
    x = max(float(power), -30.0) / 32
    value = 1.0
    for term in range(9, 0, -1):
        value = 1 + value * x * (1 / term)
    for _ in range(5):
        value *= value
    return float32(value)


@kernel
def _dot(left: np.ndarray, right: np.ndarray) -> float32:
    total = float32(0)
    for at in range(len(left)):
        total += left[at] * right[at]
    return total


@kernel
def _add(target: np.ndarray, factor: float32, source: np.ndarray) -> None:
    for at in range(len(target)):
        target[at] += factor * source[at]
