"""A cheap guess at the loss's curvature, which saves nine iterations in ten."""

import numpy as np
from scipy.sparse import csr_array

from adlbench.arrays import Floats, Labels
from adlbench.models.crf.grammar import Grammar

# These change how soon the optimum is reached, never where it is. They were chosen on Kasteren's houses.
SEGMENT_DOUBT = 0.3
EDGE_DOUBT = 0.15


class Curvature:
    """The Hessian is the covariance of the feature counts over label paths, plus the penalty.

    Paths differ mostly by whole segments of an activity, and by where those begin and end. So each class
    gets a block made of the counts φ of its training segments, Σ φ φᵀ / √length, and of the vectors at the
    edges of all segments. Blocks between classes are left out.
    """

    def __init__(self, grammar: Grammar, labels: list[Labels], classes: int, c2: float) -> None:
        self.classes = classes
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

        shared = 2 * c2 * np.eye(inputs + classes)
        shared[:inputs, :inputs] += EDGE_DOUBT / classes * (edges.T @ edges)
        self.inverses = np.empty((classes, *shared.shape))
        for k in range(classes):
            own = counts[label == k]
            block = shared + SEGMENT_DOUBT * (own.T @ own)
            block[np.diag_indices_from(block)] *= 1 + 1e-10  # stays invertible where rounding swallows c2
            self.inverses[k] = np.linalg.inv(block)

    def solve(self, gradient: Floats) -> Floats:
        """The Newton step, were the guess right."""
        step = np.ascontiguousarray((self.inverses @ gradient.T.copy()[:, :, None])[:, :, 0].T)
        # A constant added to a feature's weights, or to all transitions, changes only the penalty, which
        # is least when they sum to zero. Steps that keep them so keep the gradient so too.
        means = step.sum(axis=1, keepdims=True) / self.classes
        means[-self.classes :] = means[-self.classes :].sum() / self.classes
        return step - means
