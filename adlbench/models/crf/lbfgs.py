"""Preconditioned L-BFGS for a strictly convex loss. SciPy's takes no preconditioner."""

from collections.abc import Callable

import numpy as np
from numba import njit

from adlbench.arrays import Floats
from adlbench.errors import TrainingError

MEMORY = 40  # steps that are remembered
PATIENCE = 10  # iterations over which progress is judged
NEARLY = 1000  # times the tolerance: with less progress the end is too near for a revision to pay
TRIALS = 40  # of one line search
SUFFICIENT = 1e-4  # share of the promised decrease that a step must deliver

Loss = Callable[[Floats], tuple[float, Floats]]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _two_loops(history: Floats, products: Floats, count: int, gradient: Floats, direction: Floats) -> None:
    """Turn `direction` from the preconditioned gradient into the quasi-Newton step. Spoils `gradient`.

    `history` is a ring of (step s, change of gradient y, preconditioned y). Row 0 of `products` holds each
    s·y, and row 1 is working space.
    """
    oldest, size = max(count - MEMORY, 0), len(gradient)
    for age in range(count - 1, oldest - 1, -1):
        m, share = age % MEMORY, 0.0
        for i in range(size):
            share += history[m, 0, i] * gradient[i]
        products[1, m] = share = share / products[0, m]
        for i in range(size):
            gradient[i] -= share * history[m, 1, i]
            direction[i] -= share * history[m, 2, i]
    m, bend = (count - 1) % MEMORY, 0.0
    for i in range(size):
        bend += history[m, 1, i] * history[m, 2, i]
    scale = products[0, m] / bend
    for i in range(size):
        direction[i] *= scale
    for age in range(oldest, count):
        m, share = age % MEMORY, 0.0
        for i in range(size):
            share += history[m, 1, i] * direction[i]
        share = products[1, m] - share / products[0, m]
        for i in range(size):
            direction[i] += share * history[m, 0, i]


def _search(
    objective: Loss, weights: Floats, loss: float, direction: Floats, promise: float
) -> tuple[Floats, float, Floats]:
    """Step back until the loss falls enough. Convexity makes a test of the slope needless."""
    reach = 1.0
    for _ in range(TRIALS):
        trial = weights - reach * direction
        trial_loss, gradient = objective(trial)
        if trial_loss <= loss - SUFFICIENT * reach * promise:
            return trial, trial_loss, gradient
        parabola = reach * promise / (2 * (trial_loss - loss + reach * promise))
        reach *= min(0.5, max(0.1, parabola))
    raise TrainingError(f"training did not converge: no step lowers the loss of {loss:.6g}; raise c2")


def minimise(
    objective: Loss,
    solve: Callable[[Floats], Floats],
    revise: Callable[[int], bool],
    weights: Floats,
    tolerance: float,
    max_iterations: int,
) -> tuple[Floats, float]:
    """The weights at the minimum and their loss, or a TrainingError.

    `revise` is given the iteration, just after `objective` got its weights, and says if `solve` changed.
    """
    history, products, count = np.empty((MEMORY, 3, weights.size)), np.empty((2, MEMORY)), 0
    loss, gradient = objective(weights)
    solved, losses = solve(gradient), [loss]
    while True:
        direction = solved.copy()
        if count:
            _two_loops(history, products, count, gradient.flatten(), direction.ravel())
        promise, negligible = float(np.vdot(gradient, direction)), tolerance * max(loss, 1)
        gain = losses[-1 - PATIENCE] - loss if len(losses) > PATIENCE else np.inf
        # On an easy problem the loss sinks into its own rounding before PATIENCE iterations have passed.
        if gain <= negligible or abs(promise) <= 1e-3 * negligible:
            return weights, loss
        if len(losses) > max_iterations:
            raise TrainingError(
                f"training did not converge in {max_iterations} iterations; raise max_iterations or c2"
            )
        if not count:
            shrink = 1 / max(1, np.abs(direction).max())
            direction, promise = direction * shrink, promise * shrink
        moved, loss, new_gradient = _search(objective, weights, loss, direction, promise)
        new_solved = solve(new_gradient)
        step, change = moved - weights, new_gradient - gradient
        if (product := np.vdot(step, change)) > 0:
            history[count % MEMORY] = step.ravel(), change.ravel(), (new_solved - solved).ravel()
            products[0, count % MEMORY] = product
            count += 1
        weights, gradient, solved = moved, new_gradient, new_solved
        if gain > NEARLY * negligible and revise(len(losses)):
            solved, count = solve(gradient), 0
        losses.append(loss)
