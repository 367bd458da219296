"""The CRF as sklearn-crfsuite trains it: the reference for `crf`, with L1 and other algorithms besides."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from adlbench.arrays import Features, Floats, Labels
from adlbench.errors import TrainingError
from adlbench.models.crf.base import RandomField
from adlbench.models.crf.model import LEAST_C2, ConditionalRandomField, CrfParameters
from adlbench.models.crf.objective import Objective
from adlbench.parameters import Parameters

OUT_OF_ITERATIONS = "it reached the iteration limit"
ALREADY_AT_MINIMUM = 2  # liblbfgs's status, which crfsuite logs as an error
SGD_SLACK = 0.05  # how far above the least loss l2sgd may end


class CrfsuiteParameters(Parameters):
    algorithm: Literal["lbfgs", "l2sgd", "ap", "pa", "arow"] = Field(
        "lbfgs",
        title="Algorithm",
        description="L-BFGS, stochastic gradient descent, averaged perceptron, passive-aggressive or AROW.",
    )
    c1: float = Field(
        0.0,
        ge=0,
        le=10_000,
        title="L1 penalty",
        description="Multiplies the sum of absolute weights, which sets many to zero. For lbfgs.",
    )
    c2: float = Field(
        1.0,
        ge=0,
        le=10_000,
        title="L2 penalty",
        description="Multiplies the sum of squared weights. For lbfgs and l2sgd.",
    )
    max_iterations: int = Field(
        10_000,
        ge=1,
        le=100_000,
        title="Iteration limit",
        description="A fold that has not converged by then fails, and is not scored. For lbfgs and l2sgd.",
    )
    epochs: int = Field(
        100,
        ge=1,
        le=10_000,
        title="Epochs",
        description="Passes over the training days. For ap, pa and arow, which have no optimum to reach.",
    )

    @model_validator(mode="after")
    def _suit_the_algorithm(self) -> Self:
        if self.c1 and self.algorithm != "lbfgs":
            raise ValueError("only lbfgs has an L1 penalty, so c1 must be 0")
        if self.c2 < LEAST_C2 and self.algorithm == "l2sgd":
            raise ValueError(f"l2sgd needs a c2 of at least {LEAST_C2}")
        return self


def items_of(features: Features) -> list[dict[str, float]]:
    """crfsuite's input. A feature is named by its row in the weights, and the bias follows the last."""
    names = [str(row) for row in range(features.shape[1] + 1)]
    items = [{names[-1]: 1.0} for _ in features]
    slices, columns = np.nonzero(features)
    for t, f, value in zip(
        slices.tolist(), columns.tolist(), features[slices, columns].tolist(), strict=True
    ):
        items[t][names[f]] = float(value)
    return items


def estimators(chosen: CrfsuiteParameters) -> Iterator[Any]:
    """The estimator to try first, then those to try if it fails."""
    from sklearn_crfsuite import CRF

    attempts: list[dict[str, Any]] = [{"max_iterations": chosen.epochs}]
    descent = {"c2": chosen.c2, "max_iterations": chosen.max_iterations}
    if chosen.algorithm == "l2sgd":
        # Its own rule stops as soon as the noisy loss rises, often at many times the minimum. That is
        # switched off, and it gets more and more epochs instead.
        budgets = sorted({min(epochs, chosen.max_iterations) for epochs in (100, 1000, 10_000, 100_000)})
        attempts = [{**descent, "delta": -1e300, "max_iterations": epochs} for epochs in budgets]
    elif chosen.algorithm == "lbfgs":
        # With an L1 penalty crfsuite backtracks, whichever line search it is given.
        searches = ["Backtracking"] if chosen.c1 else ["MoreThuente", "Backtracking", "StrongBacktracking"]
        attempts = [{**descent, "c1": chosen.c1, "linesearch": s, "max_linesearch": 100} for s in searches]
    for options in attempts:
        # The default min_freq of 0 would drop a real feature whose values sum to less than 0.
        yield CRF(
            chosen.algorithm,
            min_freq=-1e300,
            all_possible_states=True,
            all_possible_transitions=True,
            **options,
        )


def failure_of(estimator: Any) -> str | None:
    """Why a fitted estimator must not be used. crfsuite raises nothing, and tells only its log."""
    log = "".join(estimator.training_log_.log)
    if re.search(r"overflow loss|^(Loss|Feature (L2-)?norm): -?(nan|inf)", log, re.MULTILINE):
        return "its loss overflowed"
    if estimator.algorithm != "lbfgs":
        return None
    if "terminated with the maximum number of iterations" in log:
        return OUT_OF_ITERATIONS
    if error := re.search(r"terminated with error code \((-?\d+)\)", log):
        if int(error[1]) == ALREADY_AT_MINIMUM:
            return None
        iterations = len(estimator.training_log_.iterations)
        return (
            f"the {estimator.linesearch} line search gave up after {iterations} iterations (error {error[1]})"
        )
    if re.search("resulted in convergence|terminated with the stopping criteria", log):
        return None
    return "its log does not say that it converged"


class Crfsuite(RandomField[CrfsuiteParameters]):
    title = "CRF (crfsuite)"
    description = (
        "The same model as crf, trained by sklearn-crfsuite: far slower, but with L1 and other algorithms."
    )
    parameter_class = CrfsuiteParameters
    releases_gil = False

    estimator: Any
    failures: list[str]  # of the attempts before the one that converged

    def train(self, sequences: list[Features], labels: list[Labels], classes: int) -> Floats:
        items, names = [items_of(x) for x in sequences], [y.astype(str).tolist() for y in labels]
        self.failures = []
        for estimator in estimators(self.parameters):
            self.estimator = estimator
            # crfsuite shuffles with C's rand(), which earlier folds have moved on. Seeds 0 and 1 are alike.
            ctypes.CDLL(None).srand(ctypes.c_uint(self.setting.seed + 1))
            failure = failure_of(estimator.fit(items, names))
            if failure is None:
                weights = self._weights(sequences[0].shape[1] + 1, classes)
                if self.parameters.algorithm == "l2sgd":
                    failure = self._shortfall(weights, sequences, labels)
                if failure is None:
                    return weights
            self.failures.append(failure)
            if failure == OUT_OF_ITERATIONS:
                break
        advice = "raise max_iterations or c2, or use the crf model"
        raise TrainingError(f"crfsuite did not converge: {', then '.join(self.failures)}; {advice}")

    def _shortfall(self, weights: Floats, sequences: list[Features], labels: list[Labels]) -> str | None:
        """l2sgd cannot tell how far it is from the minimum, but `crf` finds that in a moment."""
        c2, classes = self.parameters.c2, weights.shape[1]
        best = ConditionalRandomField(CrfParameters(c2=c2), self.setting)
        best.train(sequences, labels, classes)
        loss, _ = Objective(sequences, labels, classes, c2)(weights)
        if loss - best.loss <= SGD_SLACK * max(best.loss, 1):
            return None
        epochs = self.estimator.max_iterations
        return f"{epochs} epochs left a loss of {loss:.5g} where {best.loss:.5g} is possible"

    def _weights(self, inputs: int, classes: int) -> Floats:
        """crfsuite gives its weights to six decimals, and leaves out those that are zero."""
        weights = np.zeros((inputs + classes, classes))
        for (row, label), weight in self.estimator.state_features_.items():
            weights[int(row), int(label)] = weight
        for (previous, label), weight in self.estimator.transition_features_.items():
            weights[inputs + int(previous), int(label)] = weight
        return weights
