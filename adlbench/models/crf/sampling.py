"""Label paths drawn at random from the model as it stands."""

from functools import cache
from itertools import pairwise

import numpy as np

from adlbench.arrays import Floats, Ints, Labels
from adlbench.models.crf.grammar import RESTART, TRANSITION
from adlbench.models.crf.kernels import forward, kernel
from adlbench.models.crf.objective import Objective


@kernel
def _pick(belief: Floats, move: Floats, other_than: int, chance: float) -> int:
    """A class in proportion to belief × move, or `other_than` if no other is possible."""
    left, picked = 0.0, other_than
    for k in range(len(belief)):
        if k != other_than:
            left += belief[k] * move[k]
    left *= chance
    for k in range(len(belief)):
        weight = belief[k] * move[k]
        if k != other_than and left >= 0 and weight > 0:
            left -= weight
            picked = k
    return picked


@kernel
def _draw(
    vectors: Ints,
    emission: Floats,
    transposed: Floats,
    alpha: Floats,
    sums: Floats,
    random: np.random.Generator,
    path: Labels,
) -> None:
    """Walk back through filtered beliefs. One random number decides how long a whole segment lasts."""
    k = path[-1] = _pick(alpha[len(path)], np.ones(alpha.shape[1]), -1, random.random())
    staying, limit = 1.0, random.random()
    for t in range(len(path) - 1, 0, -1):
        staying *= alpha[t, k] * transposed[k, k] * emission[vectors[t], k] / (alpha[t + 1, k] * sums[t])
        if not staying > limit:
            k = _pick(alpha[t], transposed[k], k, random.random())
            staying, limit = 1.0, random.random()
        path[t - 1] = k


@cache
def load_kernels() -> None:
    """Workers compile kernels ahead of their jobs by a training that is too short to draw paths."""
    objective = Objective([np.zeros((1, 1), np.uint8)], [np.zeros(1, np.int16)], 1, 1)
    objective(np.zeros(objective.observed.shape))
    draw_paths(objective, 1)


def draw_paths(objective: Objective, count: int) -> Labels:
    """(count, slices), under the weights that `objective` was last called with. The same every time."""
    grammar, emission, random = objective.grammar, objective.emission, np.random.default_rng(0)
    paths = np.empty((count, grammar.bounds[-1]), np.int16)
    for first, stop in pairwise(grammar.bounds.tolist()):
        vectors = grammar.vector_of_slice[first:stop]
        steps = np.column_stack([np.full(len(vectors), TRANSITION), vectors])
        steps[0, 0] = RESTART
        alpha, sums = np.empty((len(steps) + 1, objective.width)), np.ones(len(steps) + 1)
        alpha[0] = objective.alpha[0]
        forward(steps, objective.classes, emission, objective.matrices, alpha, sums)
        for path in paths:
            _draw(vectors, emission, objective.transposed, alpha, sums, random, path[first:stop])
    return paths
