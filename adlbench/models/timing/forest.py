"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), grown until each leaf has one class."""
# ruff: noqa: NPY002 (in a kernel, np.random is Numba's generator, which each thread has to itself)

import numpy as np
from numba import njit
from numpy.typing import NDArray

from adlbench.arrays import Features, Floats, Ints
from adlbench.models.timing.cuts import NOISE, WIDTH, Table, cell, draw_cuts

Tree = NDArray[np.int32]  # (nodes, 3): a column, its cut and the first child; or LEAF, 0 and a class
LEAF = -1


@njit(cache=True, nogil=True, error_model="numpy")
def _purities(table: Table, rows: Ints, offset: int, work: Features, sums: NDArray[np.float32]) -> None:
    """Fill `sums[0]` with each cut's weight less its Gini impurity, or 0 where it splits nothing."""
    cells, _, classes, weights = table
    sums[:] = 0
    total, i, tiny = np.float32(0), 0, np.float32(1e-9)
    while i < len(rows):
        k, began = classes[rows[i]], i
        while i < len(rows) and classes[rows[i]] == k:
            row = rows[i]
            for f in range(WIDTH):
                sums[0, f] += np.float32(cell(cells, row, offset, f) > work[0, f])
            i += 1
        weight = np.float32(weights[k])
        whole = weight * np.float32(i - began)
        total += whole
        for f in range(WIDTH):
            above, sums[0, f] = weight * sums[0, f], 0
            sums[1, f] += above
            sums[2, f] += above * above
            sums[3, f] += (whole - above) * (whole - above)
    for f in range(WIDTH):
        purity = sums[2, f] / max(sums[1, f], tiny) + sums[3, f] / max(total - sums[1, f], tiny)
        sums[0, f] = purity if work[1, f] < work[2, f] else np.float32(0)


@njit(cache=True, nogil=True)
def _partition(values: Features, cut: int, rows: Ints, spare: Ints) -> int:
    """Move the rows above the cut to the end, keeping their order, and count the others."""
    below = above = 0
    for row in rows:
        rows[below] = spare[above] = row
        above += values[row] > cut
        below += values[row] <= cut
    for i in range(above):
        rows[below + i] = spare[i]
    return below


@njit(cache=True, nogil=True)
def grow(table: Table, seed: int) -> Tree:
    np.random.seed(seed)
    cells, columns, classes, _ = table
    count, width, noise = len(cells), len(columns) - WIDTH, np.random.random(NOISE)
    order, spare = np.arange(count), np.empty(count, np.int64)
    tree, spans = np.zeros((2 * count, 3), np.int32), np.zeros((2 * count, 2), np.int64)
    work, sums = np.empty((3, WIDTH), np.uint8), np.empty((4, WIDTH), np.float32)
    spans[0, 1], node, size = count, 0, 1
    while node < size:
        start, stop = spans[node, 0], spans[node, 1]
        rows, first = order[start:stop], np.random.randint(width)
        tree[node, 0], tree[node, 2] = LEAF, classes[rows[np.random.randint(len(rows))]]
        mixed = classes[rows[0]] != classes[rows[-1]]
        for place in range(first, first + width * mixed, WIDTH):  # until a window has a column that varies
            offset = place % width
            draw_cuts(cells, rows, offset, noise, work)
            _purities(table, rows, offset, work, sums)
            best = sums[0].argmax()
            if sums[0, best] > 0:
                middle = start + _partition(cells[:, offset + best], work[0, best], rows, spare)
                tree[node, 0], tree[node, 1], tree[node, 2] = columns[offset + best], work[0, best], size
                spans[size, 0], spans[size, 1] = start, middle
                spans[size + 1, 0], spans[size + 1, 1] = middle, stop
                size += 2
                break
        node += 1
    return tree[:size].copy()


@njit(cache=True, nogil=True)
def vote(tree: Tree, features: Features, votes: Floats) -> None:
    """Add the tree's vote for each slice to `votes` (slices, classes)."""
    for t in range(len(features)):
        node = 0
        while tree[node, 0] != LEAF:
            node = tree[node, 2] + (features[t, tree[node, 0]] > tree[node, 1])
        votes[t, tree[node, 2]] += 1
