"""The sums over all paths: `kernels.sweep` with addition for its maximum.

Adding logs takes an exponential and a logarithm, several times for each bin, and plain floats underflow.
So a `Wide` number (m, e) stands for m × UNIT^e, with a whole e and an m within about √UNIT of 1.
"""

import numpy as np
from numba import njit

from adlbench.arrays import Floats, Ints

Wide = tuple[float, float]

UNIT, ROOT = 2.0**200, 2.0**100
LOG_UNIT = float(np.log(UNIT))
ZERO, ONE = (1.0, -1e18), (1.0, 0.0)

inline = njit(forceinline=True, error_model="numpy")


@inline
def _exp(log: float) -> Wide:
    if log < -1e15:
        return ZERO
    exponent = np.rint(log / LOG_UNIT)
    return np.exp(log - exponent * LOG_UNIT), exponent


@inline
def _log(number: Wide) -> float:
    return np.log(number[0]) + number[1] * LOG_UNIT


@inline
def _times(one: Wide, other: Wide) -> Wide:
    m, e = one[0] * other[0], one[1] + other[1]
    if m < 1 / ROOT:
        return m * UNIT, e - 1
    return (m / UNIT, e + 1) if m > ROOT else (m, e)


@inline
def _plus(one: Wide, other: Wide) -> Wide:
    if one[1] == other[1]:
        return one[0] + other[0], one[1]
    high, low = (one, other) if one[1] > other[1] else (other, one)
    return high[0] + (low[0] / UNIT if high[1] - low[1] == 1 else 0.0), high[1]


@inline
def _get(table: Floats, row: int, column: int) -> Wide:
    return table[np.uintp(row), np.uintp(column), 0], table[np.uintp(row), np.uintp(column), 1]


@inline
def _put(table: Floats, row: int, column: int, number: Wide) -> None:
    table[np.uintp(row), np.uintp(column), 0], table[np.uintp(row), np.uintp(column), 1] = number


# The columns of a bin's row: P(D ≥ its edge), 1 − hazard, hazard, the sum over the starts in the current
# block, and what the last block's sums have decayed by.
REACH, STAY, HAZARD, PREFIX, DECAY = range(5)


@njit(cache=True, nogil=True, error_model="numpy")
def sum_paths(
    log_transition: Floats,
    bounds: Ints,
    edges: Ints,
    lines: Floats,
    totals: Floats,
    opening: Floats,
    entered: Floats,
    lasting: Floats,
    ended: Floats,
) -> None:
    slices, classes = opening.shape
    bins, moves = np.empty((len(edges), 5, 2)), np.empty((classes, classes, 2))
    starts, suffixes = np.empty((classes, slices, 2)), np.empty((classes, slices + 1, 2))
    left = np.empty((1, classes, 2))
    for b in range(len(edges)):
        _put(bins, b, REACH, _exp(lines[b, 0] + lines[b, 1] * edges[b]))
        _put(bins, b, STAY, _exp(lines[b, 1]))
        _put(bins, b, HAZARD, _exp(lines[b, 2]))
        _put(bins, b, PREFIX, ZERO)
    for k in range(classes):
        _put(left, 0, k, ZERO)
        for i in range(classes):
            _put(moves, k, i, _exp(log_transition[i, k]))

    for t in range(slices):
        for k in range(classes):
            arriving = ZERO
            for i in range(classes):
                arriving = _plus(arriving, _times(_get(left, 0, i), _get(moves, k, i)))
            entered[t, k] = _log(arriving) - totals[t, k]
            _put(starts, k, t, _exp(entered[t, k]))
        for k in range(classes):
            alive, over = ZERO, _exp(opening[t, k])
            for b in range(bounds[k], bounds[k + 1]):
                newest, stay = t + 1 - edges[b], _get(bins, b, STAY)
                if newest < 0:
                    break
                window = _plus(_times(_get(bins, b, PREFIX), stay), _get(starts, k, newest))
                _put(bins, b, PREFIX, window)
                if b + 1 < bounds[k + 1]:
                    width = edges[b + 1] - edges[b]
                    filled = np.uint32(newest) % np.uint32(width) + 1
                    if filled == width:
                        suffix, decay = ZERO, ONE
                        for back in range(width - 1):
                            suffix = _plus(suffix, _times(_get(starts, k, newest - back), decay))
                            decay = _times(decay, stay)
                            _put(suffixes, k, edges[b + 1] - 1 - back, suffix)
                        _put(bins, b, PREFIX, ZERO)
                        _put(bins, b, DECAY, ONE)
                    elif newest >= width:
                        decay = _times(_get(bins, b, DECAY), stay)
                        _put(bins, b, DECAY, decay)
                        window = _plus(window, _times(_get(suffixes, k, edges[b] + filled), decay))
                window = _times(window, _get(bins, b, REACH))
                alive, over = _plus(alive, window), _plus(over, _times(window, _get(bins, b, HAZARD)))
            lasting[t, k], ended[t, k] = _log(alive), _log(over)
            _put(left, 0, k, _exp(ended[t, k] + totals[t + 1, k]))
