"""Training sequences, rewritten as few steps over their distinct feature vectors."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from adlbench.arrays import Features, Ints

# The two matrices that no rule makes. RESTART is all ones: it forgets the belief, so that all sequences
# can be walked as one chain.
TRANSITION, RESTART = 0, 1


@dataclass(frozen=True)
class Grammar:
    vectors: csr_array  # (distinct vectors, features + 1), each ending in the bias's 1
    vector_of_slice: Ints  # (slices,)
    bounds: Ints  # (sequences + 1,): the slices before each
    rules: Ints  # (rules, 3): a matrix, the matrix for half its slices, their vector; halves come first
    steps: Ints  # (steps, 2): a matrix and a vector

    @classmethod
    def of(cls, sequences: list[Features], classes: int) -> Self:
        heads = [_run_heads(features) for features in sequences]
        length = np.concatenate([np.diff(at, append=len(x)) for x, at in zip(sequences, heads, strict=True)])
        opens = np.concatenate(heads) == 0
        rows = np.concatenate([x[at] for x, at in zip(sequences, heads, strict=True)])
        rows = np.hstack([rows, np.ones((len(rows), 1), rows.dtype)])
        # Numbered as they appear, vectors that never repeat are read from memory in order.
        numbers: dict[bytes, int] = {}
        keys = rows.view(f"V{rows[0].nbytes}")[:, 0].tolist()
        vector = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        _, first = np.unique(vector, return_index=True)

        depth = _depths(vector, length, classes)
        before = RESTART + np.cumsum(depth) - depth  # matrix `before + j` takes 2^j slices of a vector
        owner = np.repeat(np.arange(len(depth)), depth)
        whole = RESTART + 1 + np.arange(len(owner))
        half = np.where(whole - 1 == before[owner], TRANSITION, whole - 1)

        # A run takes its vector's longest step as often as that fits, then one step per remaining bit.
        levels, deepest = np.arange(depth.max() + 1), depth[vector, None]
        fits = length[:, None] >> levels
        uses = np.where(levels < deepest, fits & 1, fits * (levels == deepest))
        run, level = np.divmod(np.repeat(np.arange(uses.size), uses.ravel()), len(levels))
        matrix = np.where(level, before[vector[run]] + level, TRANSITION)
        matrix[opens[run]] = RESTART
        return cls(
            csr_array(rows[first]).astype(np.float32),
            np.repeat(vector, length),
            np.cumsum([0, *map(len, sequences)]),
            np.column_stack([whole, half, owner]),
            np.column_stack([matrix, vector[run]]),
        )


def _run_heads(features: Features) -> Ints:
    """Where runs of equal vectors begin. The first slice has no transition, so it is a run of its own."""
    begins = np.ones(len(features), bool)
    begins[2:] = (features[2:] != features[1:-1]).any(axis=1)
    return np.flatnonzero(begins)


def _depths(vector: Ints, length: Ints, classes: int) -> Ints:
    """How often to double each vector's step: for as long as that saves more steps than it costs.

    A doubling multiplies matrices, which is the work of `classes` steps.
    """
    levels = range(1, int(length.max()).bit_length() + 1)
    return np.sum([np.bincount(vector, length >> level) > classes for level in levels], axis=0)
