from functools import partial

import numpy as np
from pydantic import Field

from adlbench.arrays import Features, Floats, Labels
from adlbench.models.crf.balance import BalancedObjective
from adlbench.models.crf.base import RandomField
from adlbench.models.crf.curvature import Curvature
from adlbench.models.crf.lbfgs import PATIENCE, minimise
from adlbench.models.crf.objective import Objective
from adlbench.models.crf.sampling import load_kernels
from adlbench.parameters import Parameters

LEAST_C2 = 1e-3  # below this the loss is so flat that training takes thousands of iterations
FINEST_TOLERANCE = 1e-9  # any less is lost in the loss's rounding


class CrfParameters(Parameters):
    c2: float = Field(
        1.0,
        ge=LEAST_C2,
        le=10_000,
        title="L2 penalty",
        description="Multiplies the sum of squared weights. More gives a smoother, more cautious model.",
    )
    balanced: bool = Field(
        False,
        title="Balance the classes",
        description="Makes missing a rare activity cost more in training, which favours class accuracy.",
    )
    tolerance: float = Field(
        1e-6,
        ge=1e-8,
        le=1e-3,
        title="Tolerance",
        description=f"Training ends when {PATIENCE} iterations lower the loss by less than this share, "
        "times the penalty if that is under 1.",
    )
    max_iterations: int = Field(
        10_000,
        ge=1,
        le=100_000,
        title="Iteration limit",
        description="A fold that has not converged by then fails, and is not scored.",
    )


class ConditionalRandomField(RandomField[CrfParameters]):
    """Minimises −log-likelihood + c2 ‖weights‖², taking each run of equal slices in a few steps."""

    title = "Conditional random field"
    description = "Learns weights for sensors and transitions that best tell the activities apart."
    version = 3
    parameter_class = CrfParameters

    loss: float

    def train(self, sequences: list[Features], labels: list[Labels], classes: int) -> Floats:
        load_kernels()
        chosen = self.parameters
        objective = Objective(sequences, labels, classes, chosen.c2)
        curvature = Curvature(objective.grammar, labels, classes, chosen.c2)
        start = np.zeros(objective.observed.shape)
        loss = BalancedObjective(sequences, labels, classes, chosen.c2) if chosen.balanced else objective
        revise = partial(curvature.revise, loss.objective if isinstance(loss, BalancedObjective) else loss)
        # A weak penalty leaves flat valleys, in which progress stalls well before the minimum.
        tolerance = max(chosen.tolerance * min(chosen.c2, 1), FINEST_TOLERANCE)
        weights, self.loss = minimise(loss, curvature.solve, revise, start, tolerance, chosen.max_iterations)
        return weights
