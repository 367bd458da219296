"""The usual slice-wise baselines. scikit-learn is imported only when one is fitted."""

from typing import Annotated, Any, Literal

from pydantic import Field

from adlbench.arrays import Floats, Ints, Labels
from adlbench.errors import TrainingError
from adlbench.models.slicewise import SliceWise, SliceWiseParameters, converged

MOST_KERNEL_ROWS = 20_000  # a kernel SVM's time grows with their square

Cost = Annotated[
    float,
    Field(ge=1e-4, le=1e4, title="C", description="The cost of errors. Less gives a more cautious model."),
]


def _logistic(cost: float, features: Floats, labels: Labels, weights: Floats) -> Any:
    from sklearn.linear_model import LogisticRegression

    # Its tolerance is relative to the total weight, which rare activities are a tiny share of.
    return converged(
        LogisticRegression(C=cost, tol=1e-7, solver="newton-cg", max_iter=1000), features, labels, weights
    )


class LogisticParameters(SliceWiseParameters):
    c: Cost = 1.0


class Logistic(SliceWise[LogisticParameters]):
    title = "Logistic regression"
    description = "A linear classifier for each slice alone."
    parameter_class = LogisticParameters
    releases_gil = False

    def train(self, features: Floats, labels: Labels, weights: Floats) -> None:
        self.estimator = _logistic(self.parameters.c, features, labels, weights)

    def posterior(self, features: Floats) -> Floats:
        return self.estimator.predict_proba(features)


class SvmParameters(SliceWiseParameters):
    c: Cost = 1.0
    kernel: Literal["linear", "rbf"] = Field("linear", title="Kernel", description="rbf can combine sensors.")
    gamma: float = Field(0.5, ge=1e-4, le=100, title="Gamma", description="How narrow the rbf kernel is.")


class SupportVectorMachine(SliceWise[SvmParameters]):
    """Its probabilities are a logistic regression on its scores for the training slices."""

    title = "Support vector machine"
    description = "The widest margin between activities, for each slice alone."
    parameter_class = SvmParameters
    releases_gil = False

    def train(self, features: Floats, labels: Labels, weights: Floats) -> None:
        from sklearn.svm import SVC, LinearSVC

        chosen = self.parameters
        if chosen.kernel == "linear":
            estimator = LinearSVC(
                C=chosen.c, dual=False, tol=1e-6, max_iter=10_000, random_state=self.setting.seed
            )
        elif len(features) > MOST_KERNEL_ROWS:
            raise TrainingError(
                f"there are {len(features):,} distinct training slices, and the rbf kernel takes "
                f"{MOST_KERNEL_ROWS:,} at most; use the linear kernel"
            )
        else:
            estimator = SVC(C=chosen.c, gamma=chosen.gamma, max_iter=10**8, random_state=self.setting.seed)
        self.estimator = converged(estimator, features, labels, weights)
        self.calibration = _logistic(1, self._scores(features), labels, weights)

    def _scores(self, features: Floats) -> Floats:
        return self.estimator.decision_function(features).reshape(len(features), -1)

    def posterior(self, features: Floats) -> Floats:
        return self.calibration.predict_proba(self._scores(features))

    def decide(self, features: Floats) -> Ints:
        return self.seen.searchsorted(self.estimator.predict(features))


class ForestParameters(SliceWiseParameters):
    trees: int = Field(100, ge=1, le=2000, title="Trees", description="More are steadier, and slower.")
    max_depth: int | None = Field(
        None, ge=1, le=1000, title="Depth", description="The most splits on a path."
    )


class RandomForest(SliceWise[ForestParameters]):
    title = "Random forest"
    description = "Many decision trees vote on each slice alone."
    parameter_class = ForestParameters
    releases_gil = False

    def train(self, features: Floats, labels: Labels, weights: Floats) -> None:
        from sklearn.ensemble import RandomForestClassifier

        # With max_samples=1.0 a tree draws as many rows as their weights add up to: a bootstrap of slices.
        self.estimator = RandomForestClassifier(
            self.parameters.trees,
            max_depth=self.parameters.max_depth,
            max_samples=1.0,
            random_state=self.setting.seed,
        ).fit(features, labels, sample_weight=weights)

    def posterior(self, features: Floats) -> Floats:
        return self.estimator.predict_proba(features)
