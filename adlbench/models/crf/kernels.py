"""Forward-backward over a `Grammar`, with scaled numbers instead of logs.

A step takes a belief α to (α A) ⊙ e, where e holds the exponentiated scores of the step's vector. For one
slice, A is the transition matrix. For twice the slices of A, it is A diag(e) A.

Rows are padded with zeros to a multiple of LANES, the `width`. Matrix m is the rows of `matrices` from
m × width on. The caller owns every array, so nothing is allocated here.
"""

import numpy as np
from numba import njit

from adlbench.arrays import Features, Floats, Ints
from adlbench.models.crf.lanes import LANES, Lanes, fill, load, spread, store, total

kernel = njit(cache=True, nogil=True, error_model="numpy")


@njit(forceinline=True)
def _times(left: Floats, row: int, right: Floats, first: int, classes: int, j: int) -> Lanes:
    """Lanes j of `left[row] @ right[first:]`. Two sums halve the wait for each addition."""
    even = odd = fill(0.0)
    for half in range((classes + 1) >> 1):
        i = 2 * half
        even += spread(left, row, i) * load(right, first + i, j)
        odd += spread(left, row, i + 1) * load(right, first + i + 1, j)
    return even + odd


@kernel
def score_vectors(
    bounds: Ints,
    columns: Ints,
    values: Features,
    weights: Floats,
    classes: int,
    scores: Floats,
    peaks: Floats,
) -> None:
    """Sparse vectors times `weights`, each row less its peak."""
    for p in range(len(scores)):
        for j in range(0, scores.shape[1], LANES):
            score = fill(0.0)
            for n in range(np.uintp(bounds[p]), np.uintp(bounds[p + 1])):
                score += fill(values[n]) * load(weights, columns[n], j)
            store(scores, p, j, score)
    for p in range(len(scores)):
        peak = scores[p, 0]
        for k in range(classes):
            peak = max(peak, scores[p, k])
        peaks[p] = peak
        for j in range(0, scores.shape[1], LANES):
            store(scores, p, j, load(scores, p, j) + fill(-peak))
        for k in range(classes, scores.shape[1]):
            scores[p, k] = 0  # its exponential only has to be finite


@kernel
def count_features(bounds: Ints, columns: Ints, values: Features, visits: Floats, counts: Floats) -> None:
    """Add the transposed sparse vectors times `visits` to `counts`."""
    for p in range(len(visits)):
        for j in range(0, visits.shape[1], LANES):
            visit = load(visits, p, j)
            for n in range(np.uintp(bounds[p]), np.uintp(bounds[p + 1])):
                store(counts, columns[n], j, load(counts, columns[n], j) + fill(values[n]) * visit)


@kernel
def double(
    rules: Ints, classes: int, emission: Floats, matrices: Floats, transposed: Floats, sums: Floats
) -> None:
    """Make each rule's matrix from its half, and divide it by its sum."""
    width = emission.shape[1]
    for rule in range(len(rules)):
        whole, half, p = rules[rule, 0] * width, rules[rule, 1] * width, rules[rule, 2]
        mass = fill(0.0)
        for j in range(0, width, LANES):
            for i in range(classes):  # diag(e) A waits where the transpose will go
                store(transposed, whole + i, j, spread(emission, p, i) * load(matrices, half + i, j))
            for i in range(classes):
                row = _times(matrices, half + i, transposed, whole, classes, j)
                store(matrices, whole + i, j, row)
                mass += row
        sums[rule] = total(mass)
        scale = fill(1 / sums[rule])
        for i in range(classes):
            for j in range(0, width, LANES):
                store(matrices, whole + i, j, load(matrices, whole + i, j) * scale)
        for i in range(classes):
            for k in range(classes):
                transposed[np.uintp(whole + k), np.uintp(i)] = matrices[np.uintp(whole + i), np.uintp(k)]


@kernel
def forward(
    steps: Ints, classes: int, emission: Floats, matrices: Floats, alpha: Floats, sums: Floats
) -> None:
    """Row t + 1 of `alpha` is the belief after step t, times `sums[t + 1]`. Row 0 is given."""
    width = emission.shape[1]
    for t in range(len(steps)):
        first, p = steps[t, 0] * width, steps[t, 1]
        scale, mass = fill(1 / sums[t]), fill(0.0)
        for j in range(0, width, LANES):
            belief = _times(alpha, t, matrices, first, classes, j) * (load(emission, p, j) * scale)
            store(alpha, t + 1, j, belief)
            mass += belief
        sums[t + 1] = total(mass)


@kernel
def backward(
    steps: Ints,
    classes: int,
    emission: Floats,
    transposed: Floats,
    alpha: Floats,
    sums: Floats,
    beta: Floats,
    slopes: Floats,
    visits: Floats,
) -> None:
    """Add the derivatives of log Z: to `slopes` by each transposed matrix, to `visits` by each score.

    Row 0 of `beta` is the derivative by the current belief and starts as ones. Row 1 is working space.
    """
    width = emission.shape[1]
    for t in range(len(steps) - 1, -1, -1):
        first, p = steps[t, 0] * width, steps[t, 1]
        scale, earlier = fill(1 / sums[t + 1]), fill(1 / sums[t])
        for j in range(0, width, LANES):
            later = load(beta, 0, j) * scale
            store(visits, p, j, load(visits, p, j) + later * load(alpha, t + 1, j))
            store(beta, 1, j, later * load(emission, p, j))
        for j in range(0, width, LANES):
            belief, message = load(alpha, t, j) * earlier, fill(0.0)
            for k in range(classes):
                later = spread(beta, 1, k)
                message += later * load(transposed, first + k, j)
                store(slopes, first + k, j, load(slopes, first + k, j) + later * belief)
            store(beta, 0, j, message)


@kernel
def halve(
    rules: Ints,
    classes: int,
    emission: Floats,
    matrices: Floats,
    transposed: Floats,
    sums: Floats,
    slopes: Floats,
    visits: Floats,
) -> None:
    """Send each rule's slope back to its half and to the slice in its middle."""
    width = emission.shape[1]
    for rule in range(len(rules) - 1, -1, -1):
        whole, half, p = rules[rule, 0] * width, rules[rule, 1] * width, rules[rule, 2]
        scale = fill(1 / sums[rule])
        for j in range(0, width, LANES):
            visit = load(visits, p, j)
            for i in range(classes):
                left = _times(slopes, whole + i, matrices, half, classes, j) * load(emission, p, j) * scale
                right = _times(matrices, half + i, slopes, whole, classes, j) * spread(emission, p, i) * scale
                store(slopes, half + i, j, load(slopes, half + i, j) + left + right)
                visit += left * load(transposed, half + i, j)
            store(visits, p, j, visit)
