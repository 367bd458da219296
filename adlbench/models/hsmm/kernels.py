"""Recursions over segments, in logs, at a cost for each bin of durations rather than for each duration.

Within a bin, a segment's score is a term for its start plus a term for its end. So the best
over a bin is a sliding window over starts. Cut the starts into blocks as wide as the window: every window is
then a suffix of one block and a prefix of the next, and both take constant time per slice.

The bins of class k are rows `bounds[k]` to `bounds[k + 1]` of `edges` and `lines`. A row of `lines` holds a,
b and c such that log P(D ≥ d) = a + b d and log P(D = d) = a + b d + c. Row t of `totals` is the sum of the
log emissions before slice t. Row t of `opening` scores a first segment that ends with slice t.
"""

import numpy as np
from numba import njit

from adlbench.arrays import Floats, Ints


@njit(cache=True, nogil=True)
def sweep(
    log_transition: Floats,
    bounds: Ints,
    edges: Ints,
    lines: Floats,
    totals: Floats,
    opening: Floats,
    entered: Floats,
    lasting: Floats,
    ended: Floats,
    prefixes: Floats,
    suffixes: Floats,
) -> None:
    """Score the best path in which a segment has `entered`, is `lasting` or has `ended`.

    Those are (slices, classes), less `totals`; only `ended` covers first segments. `prefixes` (bins,) and
    `suffixes` (classes, longest edge) are working space. All five come filled with −∞.
    """
    slices, classes = opening.shape
    for t in range(slices):
        for k in range(classes if t else 0):
            score = -np.inf
            for i in range(classes):
                score = max(score, ended[t - 1, i] + totals[t, i] + log_transition[i, k])
            entered[t, k] = score - totals[t, k]
        for k in range(classes):
            alive, over = -np.inf, opening[t, k]
            for b in range(bounds[k], bounds[k + 1]):
                newest, stay = t + 1 - edges[b], lines[b, 1]
                if newest < 0:
                    break
                window = prefixes[b] = max(prefixes[b], entered[newest, k] - stay * newest)
                if b + 1 < bounds[k + 1]:
                    width = edges[b + 1] - edges[b]
                    filled = np.uint32(newest) % np.uint32(width) + 1
                    if filled < width:
                        window = max(window, suffixes[k, edges[b] + filled])
                    else:
                        prefixes[b] = suffix = -np.inf
                        for back in range(width - 1):
                            start = newest - back
                            suffix = max(suffix, entered[start, k] - stay * start)
                            suffixes[k, edges[b + 1] - 1 - back] = suffix
                window += lines[b, 0] + stay * (t + 1)
                alive, over = max(alive, window), max(over, window + lines[b, 2])
            lasting[t, k], ended[t, k] = alive, over


@njit(cache=True, nogil=True)
def trace(
    log_transition: Floats,
    bounds: Ints,
    edges: Ints,
    lines: Floats,
    totals: Floats,
    opening: Floats,
    entered: Floats,
    lasting: Floats,
    ended: Floats,
    k: int,
    path: Ints,
) -> None:
    """Fill in the best path whose last segment is of class k, and is not also the first.

    Scores are rounded as in `sweep`, so the search for a segment's start stops on reaching it.
    """
    t, goal = len(path) - 1, lasting[-1, k]
    while True:
        b, start = bounds[k], t
        while start > 0:
            if b + 1 < bounds[k + 1] and t + 1 - start == edges[b + 1]:
                b += 1
            path[start], stay = k, lines[b, 1]
            score = (entered[start, k] - stay * start) + (lines[b, 0] + stay * (t + 1))
            if score + (lines[b, 2] if t + 1 < len(path) else 0.0) >= goal:
                break
            start -= 1
        if not start:
            path[0] = k
            return
        t, following, top = start - 1, k, -np.inf
        for i in range(len(log_transition)):
            score = ended[t, i] + totals[start, i] + log_transition[i, following]
            if score > top:
                top, k = score, i
        goal = np.inf if opening[t, k] >= ended[t, k] else ended[t, k]
