"""Random cuts of features that are bytes, which both kinds of tree choose from.

A split tries one cut in each of `WIDTH` adjacent columns, which costs a row a few vector instructions. The
columns are shuffled beforehand, so adjacent ones are a random choice.

No kernel here may use `fastmath`. It rounds differently on each processor, and even once a kernel is cached,
and one other bit in a gain grows another tree.
"""
# ruff: noqa: NPY002 (in a kernel, np.random is Numba's generator, which each thread has to itself)

from typing import NamedTuple

import numpy as np
from numba import njit

from adlbench.arrays import Features, Floats, Ints

WIDTH = 64
NOISE = 4096  # random numbers are drawn once, and read from a random place on


class Table(NamedTuple):
    """Training slices, in order of class."""

    cells: Features  # (rows, columns + WIDTH), which wraps around so that a window can start at any column
    columns: Ints  # where each is in the features
    classes: Ints  # (rows,)
    weights: Floats  # (classes,)


def shuffled(
    features: Features, columns: Ints, classes: Ints, weights: Floats, random: np.random.Generator
) -> Table:
    """A column that is given twice is tried twice as often."""
    varying = columns[(features.min(axis=0) < features.max(axis=0))[columns]]
    order = np.resize(random.permutation(varying), max(len(varying), 1) + WIDTH)
    return Table(features.take(order, axis=1), order, classes, weights)


@njit(cache=True, nogil=True, inline="always")
def cell(cells: Features, row: int, offset: int, f: int) -> int:
    """Unsigned indices spare the check for negative ones, which would keep loops from vectorising."""
    return cells[np.uint64(row), np.uint64(offset) + np.uint64(f)]


@njit(cache=True, nogil=True)
def draw_cuts(cells: Features, rows: Ints, offset: int, noise: Floats, work: Features) -> None:
    """Fill `work` (3, WIDTH) with a uniform cut in each column's range over the rows, and that range."""
    for f in range(WIDTH):
        work[1, f], work[2, f] = 255, 0
    for row in rows:
        for f in range(WIDTH):
            value = cell(cells, row, offset, f)
            work[1, f], work[2, f] = min(work[1, f], value), max(work[2, f], value)
    at = np.random.randint(NOISE - WIDTH)
    for f in range(WIDTH):
        work[0, f] = work[1, f] + np.int32(noise[np.uint64(at + f)] * np.uint8(work[2, f] - work[1, f]))
