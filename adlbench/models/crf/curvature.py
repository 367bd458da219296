"""Cheap guesses at the loss's curvature, which save nine iterations in ten."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack

from adlbench.arrays import Floats, Ints, Labels
from adlbench.models.crf.grammar import Grammar
from adlbench.models.crf.objective import Objective
from adlbench.models.crf.sampling import draw_paths

# These change how soon the optimum is reached, never where it is.
SEGMENT_DOUBT = 0.3
EDGE_DOUBT = 0.15
PAIRS = 4  # of paths that are drawn
KEPT = 0.1  # of the first guess, for the unlikely paths that are not drawn
EARLIEST = 40  # iterations before paths are first drawn
DRAWING = 10  # steps of the objective that training takes for each slice before then


def differences(grammar: Grammar, paths: Labels, classes: int) -> tuple[csr_array, Ints]:
    """How the counts of pairs of paths differ: a row for each stretch of disagreement and class in it.

    Stretches are independent, so the covariance of a class's counts is half a pair's Σ row rowᵀ. Class k has
    the rows from the k-th bound to the next.
    """
    one, other = paths.reshape(2, -1)
    apart = one != other
    at = np.flatnonzero(
        apart | np.roll(apart, 1)
    )  # the slice after a stretch still differs in its transition
    stretch = np.cumsum(~apart[at - 1])
    label, previous = (np.append(one[t], other[t]).astype(np.int64) for t in (at, at - 1))
    keys, row = np.unique(label * (len(at) + 1) + np.tile(stretch, 2), return_inverse=True)
    sign, where = np.repeat([1.0, -1.0], len(at)), np.tile(at % paths.shape[1], 2)
    visits = csr_array((sign, (row, grammar.vector_of_slice[where])), (len(keys), grammar.vectors.shape[0]))
    moves = csr_array((sign * ~np.isin(where, grammar.bounds), (row, previous)), (len(keys), classes))
    bounds = np.searchsorted(keys, np.arange(classes + 1) * (len(at) + 1))
    return hstack([visits @ grammar.vectors, moves], "csr"), bounds


class Curvature:
    """The Hessian is the covariance of the feature counts over label paths, plus the penalty.

    Paths differ mostly by whole segments of an activity, and by where those begin and end. So each class
    gets a block made of the counts φ of its training segments, Σ φ φᵀ / √length, and of the vectors at the
    edges of all segments. Blocks between classes are left out. That first guess knows nothing of where the
    model is in doubt, so a long training revises it, each time that its iterations have doubled.
    """

    def __init__(self, grammar: Grammar, labels: list[Labels], classes: int, c2: float) -> None:
        self.grammar, self.classes, self.c2 = grammar, classes, c2
        work = len(grammar.steps) + classes * len(grammar.rules)
        self.due = max(EARLIEST, DRAWING * len(grammar.vector_of_slice) // work)
        distinct, inputs = grammar.vectors.shape
        truth = np.concatenate(labels)
        previous = np.concatenate([np.append(-1, y[:-1]) for y in labels])
        heads = np.flatnonzero(truth != previous)
        bounds = np.append(heads, len(truth))
        length, label, previous = np.diff(bounds), truth[heads], previous[heads]

        visits = csr_array((np.ones(len(truth)), grammar.vector_of_slice, bounds), (len(heads), distinct))
        everyone = np.arange(classes)
        moves = (previous[:, None] == everyone) + (label[:, None] == everyone) * (length[:, None] - 1)
        counts = np.hstack([(visits @ grammar.vectors).toarray(), moves]) / length[:, None] ** 0.25
        edges = grammar.vectors[grammar.vector_of_slice[np.append(heads, bounds[1:] - 1)]]
        edges = edges.toarray().astype(np.float64)

        self.guess = np.zeros((classes, inputs + classes, inputs + classes))
        self.guess[:, :inputs, :inputs] = EDGE_DOUBT / classes * (edges.T @ edges)
        self.inverses = np.empty_like(self.guess)
        for k in range(classes):
            own = counts[label == k]
            self.guess[k] += SEGMENT_DOUBT * (own.T @ own)
            self._invert(k, self.guess[k].copy())

    def _invert(self, k: int, block: Floats) -> None:
        # The factor keeps it invertible where rounding swallows c2.
        np.fill_diagonal(block, (block.diagonal() + 2 * self.c2) * (1 + 1e-10))
        self.inverses[k] = np.linalg.inv(block)

    def revise(self, objective: Objective, iteration: int) -> bool:
        """Measure the covariance on drawn paths, if training has gone on long enough for that to pay."""
        if iteration < self.due:
            return False
        self.due = 2 * iteration
        rows, bounds = differences(self.grammar, draw_paths(objective, 2 * PAIRS), self.classes)
        for k, (first, stop) in enumerate(pairwise(bounds)):
            own = rows[first:stop].toarray()
            self._invert(k, own.T @ own / (2 * PAIRS) + KEPT * self.guess[k])
        return True

    def solve(self, gradient: Floats) -> Floats:
        """The Newton step, were the guess right."""
        step = np.ascontiguousarray((self.inverses @ gradient.T.copy()[:, :, None])[:, :, 0].T)
        # A constant added to a feature's weights, or to all transitions, changes only the penalty, which
        # is least when they sum to zero. Steps that keep them so keep the gradient so too.
        means = step.sum(axis=1, keepdims=True) / self.classes
        means[-self.classes :] = means[-self.classes :].sum() / self.classes
        return step - means
