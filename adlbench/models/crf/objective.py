"""The loss that the CRF minimises, and its gradient."""

import numpy as np

from adlbench.arrays import Features, Floats, Labels
from adlbench.models.crf import kernels
from adlbench.models.crf.grammar import RESTART, TRANSITION, Grammar
from adlbench.models.crf.lanes import LANES

# While transition weights lie within R of each other, the entries of any step's matrix lie within exp(2R),
# and whatever underflows is too small to matter later, however extreme the other weights are.
WIDEST_TRANSITIONS = 120.0


def _aligned(rows: int, width: int) -> Floats:
    """Zeros whose lanes never straddle two cache lines."""
    space = np.zeros(rows * width + LANES)
    skip = -space.ctypes.data // space.itemsize % LANES
    return space[skip : skip + rows * width].reshape(rows, width)


class Objective:
    """−log-likelihood + c2 ‖weights‖².

    Weights have a column per class, and a row for each feature, the bias and each previous class.
    """

    def __init__(self, sequences: list[Features], labels: list[Labels], classes: int, c2: float) -> None:
        self.classes, self.c2 = classes, c2
        self.grammar = grammar = Grammar.of(sequences, classes)
        vectors = grammar.vectors
        distinct, inputs = vectors.shape
        self.sparse = vectors.indptr.astype(np.int64), vectors.indices.astype(np.uint32), vectors.data

        truth = np.concatenate(labels)
        visited = np.bincount(grammar.vector_of_slice * classes + truth, minlength=distinct * classes)
        visited = visited.reshape(distinct, classes)
        pairs = np.concatenate([y[:-1].astype(np.int64) * classes + y[1:] for y in labels])
        moves = np.bincount(pairs, minlength=classes**2).reshape(classes, classes)
        self.observed = np.vstack([vectors.T @ visited, moves])
        self.slices, self.moves = visited.sum(axis=1).astype(np.float64), len(pairs)

        matrices, steps = RESTART + 1 + len(grammar.rules), len(grammar.steps)
        uses = np.bincount(grammar.steps[:, 0], minlength=matrices).tolist()
        for whole, half, _ in grammar.rules[::-1].tolist():
            uses[half] += 2 * uses[whole]
        # Scales are divided out to keep numbers in range; log Z gets each back as often as it was used.
        self.sums = np.ones(len(grammar.rules) + steps + 1)
        self.uses = np.concatenate([uses[RESTART + 1 :], np.ones(steps + 1)])

        self.width = width = -(-classes // LANES) * LANES
        self.weights, self.expected = _aligned(inputs, width), _aligned(inputs + classes, width)
        self.emission, self.visits = _aligned(distinct, width), _aligned(distinct, width)
        self.matrices, self.transposed, self.slopes = (_aligned(matrices * width, width) for _ in range(3))
        self.alpha, self.beta, self.peaks = _aligned(steps + 1, width), _aligned(2, width), np.zeros(distinct)
        self._matrix(self.matrices, RESTART)[:] = self._matrix(self.transposed, RESTART)[:] = 1
        self.alpha[0, 0] = 1

    def _matrix(self, stack: Floats, index: int) -> Floats:
        return stack[index * self.width : index * self.width + self.classes, : self.classes]

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """The loss and its gradient. Past WIDEST_TRANSITIONS the loss is infinite, so a search turns back."""
        classes, emission, visits, slopes = self.classes, self.emission, self.visits, self.slopes
        rules, steps = self.grammar.rules, self.grammar.steps
        rule_sums, step_sums = self.sums[: len(rules)], self.sums[len(rules) :]
        peak = weights[-classes:].max()
        transition = weights[-classes:] - peak
        if not transition.min() >= -WIDEST_TRANSITIONS:
            return np.inf, np.full_like(weights, np.nan)
        np.exp(transition, out=transition)
        self._matrix(self.matrices, TRANSITION)[:] = transition
        self._matrix(self.transposed, TRANSITION)[:] = transition.T
        self.weights[:, :classes] = weights[:-classes]

        kernels.score_vectors(*self.sparse, self.weights, classes, emission, self.peaks)
        np.exp(emission, out=emission)
        kernels.double(rules, classes, emission, self.matrices, self.transposed, rule_sums)
        kernels.forward(steps, classes, emission, self.matrices, self.alpha, step_sums)
        log_z = self.uses @ np.log(self.sums) + self.slices @ self.peaks + self.moves * peak

        slopes.fill(0)
        visits.fill(0)
        self.expected.fill(0)
        self.beta.fill(1)
        kernels.backward(
            steps, classes, emission, self.transposed, self.alpha, step_sums, self.beta, slopes, visits
        )
        kernels.halve(rules, classes, emission, self.matrices, self.transposed, rule_sums, slopes, visits)
        kernels.count_features(*self.sparse, visits, self.expected)
        self.expected[-classes:, :classes] = self._matrix(slopes, TRANSITION).T * transition

        penalty = self.c2 * weights
        linear = penalty - self.observed
        return float(log_z + np.vdot(weights, linear)), self.expected[:, :classes] + linear + penalty
