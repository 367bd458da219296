"""Newton boosting of the softmax loss, with oblivious trees on random cuts.

All nodes at one depth of an oblivious tree share a cut, so finding leaves is comparing whole columns.
A tree is grown on rows drawn by the size of their gradient, which soon leaves out nearly all of them.
"""
# ruff: noqa: NPY002 (in a kernel, np.random is Numba's generator, which each thread has to itself)

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from adlbench.arrays import Features, Floats, Ints
from adlbench.models.timing.cuts import NOISE, WIDTH, Table, cell, draw_cuts

DEPTH = 5
RATE = 0.12
L2 = 3.0
LONGEST_STEP = 2.0  # or an activity of a few slices overshoots in the first rounds
SURE_GRADIENT = 0.1  # a row with this much is always drawn
RANGE_ROWS = 200  # about so many show a column's range


class Booster(NamedTuple):
    columns: Ints  # (rounds, classes, DEPTH)
    cuts: Features  # (rounds, classes, DEPTH)
    values: Floats  # (rounds, classes, 2**DEPTH)


@njit(cache=True, nogil=True)
def _find_leaves(by_column: Features, columns: Ints, cuts: Features, leaves: Features) -> None:
    leaves[:] = 0
    for depth in range(DEPTH):
        values, cut = by_column[columns[depth]], cuts[depth]
        for i in range(len(leaves)):
            leaves[i] += leaves[i] + np.uint8(values[i] > cut)


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    cells: Features, rows: Ints, slopes: NDArray[np.float32], noise: Floats, columns: Ints, cuts: Features
) -> Floats:
    """Fill in a tree's columns and cuts, and give its leaves' values. `slopes` is each row's g and h."""
    nodes, totals = np.zeros(len(rows), np.uint64), np.zeros((2**DEPTH, 2), np.float32)
    work, gains = np.empty((3, WIDTH), np.uint8), np.empty(WIDTH, np.float32)
    above, l2 = np.empty((2**DEPTH, 2, WIDTH), np.float32), np.float32(L2)
    some = rows[:: 1 + len(rows) // RANGE_ROWS].copy()
    for depth in range(DEPTH + 1):
        totals[:] = 0
        for j in range(len(rows)):
            totals[nodes[j], 0] += slopes[j, 0]
            totals[nodes[j], 1] += slopes[j, 1]
        if depth == DEPTH:
            break
        offset = np.random.randint(cells.shape[1] - WIDTH)
        draw_cuts(cells, some, offset, noise, work)
        above[: 2**depth], gains[:] = 0, 0
        for j in range(len(rows)):
            row, node, g, h = rows[j], nodes[j], slopes[j, 0], slopes[j, 1]
            for f in range(WIDTH):
                side = np.float32(cell(cells, row, offset, f) > work[0, f])
                above[node, 0, f] += side * g
                above[node, 1, f] += side * h
        for m in range(2**depth):
            for f in range(WIDTH):
                g, h = above[m, 0, f], above[m, 1, f]
                gains[f] += g * g / (h + l2) + (totals[m, 0] - g) ** 2 / (totals[m, 1] - h + l2)
        best = int(gains.argmax())
        columns[depth], cuts[depth] = offset + best, work[0, best]
        for j in range(len(rows)):
            nodes[j] += nodes[j] + np.uint64(cell(cells, rows[j], offset, best) > cuts[depth])
    values = np.empty(2**DEPTH)
    for m in range(2**DEPTH):
        values[m] = RATE * max(-LONGEST_STEP, min(LONGEST_STEP, totals[m, 0] / (totals[m, 1] + L2)))
    return values


@njit(cache=True, nogil=True, error_model="numpy")
def _boost(table: Table, by_column: Features, booster: Booster, seed: int) -> None:
    np.random.seed(seed)
    cells, _, classes, weights = table
    count, noise, weight = len(cells), np.random.random(len(cells) + NOISE), weights[classes]
    # A probability is odds * scale. Multiplying in each leaf's factor spares an exponential for each row.
    odds, scale = np.ones((len(weights), count)), np.empty(count)
    rows, slopes = np.empty(count, np.int64), np.empty((count, 2), np.float32)
    leaves = np.empty(count, np.uint8)
    for r in range(len(booster.values)):
        scale[:] = 0
        for k in range(len(weights)):
            for i in range(count):
                scale[i] += odds[k, i]
        for i in range(count):
            scale[i] = 1 / scale[i]
        for k in range(len(weights)):
            drawn, luck = 0, noise[np.random.randint(NOISE) :]
            for i in range(count):
                p = odds[k, i] * scale[i]
                g = weight[i] * ((classes[i] == k) - p)
                if abs(g) > luck[i] * SURE_GRADIENT:
                    chance = min(abs(g) / SURE_GRADIENT, 1.0)
                    rows[drawn] = i
                    slopes[drawn, 0], slopes[drawn, 1] = g / chance, weight[i] * p * (1 - p) / chance
                    drawn += 1
            columns, cuts = booster.columns[r, k], booster.cuts[r, k]
            values = _grow(cells, rows[:drawn], slopes, noise, columns, cuts)
            for m in range(2**DEPTH):
                booster.values[r, k, m], values[m] = values[m], np.exp(values[m])
            _find_leaves(by_column, columns, cuts, leaves)
            for i in range(count):
                odds[k, i] *= values[leaves[i]] * scale[i]


def boost(table: Table, rounds: int, seed: int) -> Booster:
    trees = (rounds, len(table.weights))
    booster = Booster(
        np.zeros((*trees, DEPTH), np.int64), np.zeros((*trees, DEPTH), np.uint8), np.zeros((*trees, 2**DEPTH))
    )
    _boost(table, table.cells.T.copy(), booster, seed)
    return booster._replace(columns=table.columns[booster.columns])


@njit(cache=True, nogil=True)
def add_scores(booster: Booster, by_column: Features, scores: Floats) -> None:
    """Add the logits of `by_column` (features, slices) to `scores` (classes, slices)."""
    leaves = np.empty(by_column.shape[1], np.uint8)
    for r in range(len(booster.values)):
        for k in range(len(scores)):
            _find_leaves(by_column, booster.columns[r, k], booster.cuts[r, k], leaves)
            for t in range(len(leaves)):
                scores[k, t] += booster.values[r, k, leaves[t]]
