"""Class-balanced training, by a softmax margin that grows with a class's rarity."""

import numpy as np

from adlbench.arrays import Features, Floats, Labels
from adlbench.models.crf.objective import Objective


def margins(labels: list[Labels], classes: int) -> Floats:
    """For each class, the log of how many times rarer than the average class it is; 0 if it is not rarer."""
    slices = np.bincount(np.concatenate(labels), minlength=classes)
    return np.log(slices.mean() / slices.clip(1)).clip(0)


class BalancedObjective:
    """`Objective`, but in log Z a path gains the true class's margin for each slice that it gets wrong.

    The margins enter as the fixed weights of extra features that tell the true class, so runs stay runs.
    """

    def __init__(self, sequences: list[Features], labels: list[Labels], classes: int, c2: float) -> None:
        margin = margins(labels, classes)
        rare = np.flatnonzero(margin)
        self.fixed = margin[rare, None] * (rare[:, None] != np.arange(classes))
        marked = [np.hstack([y[:, None] == rare, x]) for x, y in zip(sequences, labels, strict=True)]
        self.objective = Objective(marked, labels, classes, c2)
        self.fixed_penalty = c2 * float((self.fixed**2).sum())

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        loss, gradient = self.objective(np.vstack([self.fixed, weights]))
        return loss - self.fixed_penalty, gradient[len(self.fixed) :]
