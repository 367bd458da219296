from typing import Self

from adlbench.arrays import Floats, Labels
from adlbench.models.base import Model
from adlbench.models.counts import BernoulliSensors, CountParameters, Counts, log_shares
from adlbench.models.decoders import normalise
from adlbench.timeline import Sequence


class NaiveBayes(Model[CountParameters]):
    """P(y | x) ∝ P(y) ∏ₙ P(xₙ | y), where P(y) is the class's share of the training slices."""

    title = "Naive Bayes"
    description = "Judges each slice alone, with independent sensors."
    parameter_class = CountParameters
    default_representation = "last"
    modes = frozenset({"online"})

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        counts = Counts.of(sequences, labels, self.setting)
        self.seen = counts.seen
        self.log_prior = log_shares(counts.slices, 0)
        self.sensors = BernoulliSensors(counts, self.parameters.smoothing)
        return self

    def predict(self, sequences: list[Sequence]) -> list[Labels]:
        return [self.seen[self._log_joint(each).argmax(axis=1)] for each in sequences]

    def probabilities(self, sequences: list[Sequence]) -> list[Floats]:
        return [self.widen(normalise(self._log_joint(each)), self.seen) for each in sequences]

    def _log_joint(self, sequence: Sequence) -> Floats:
        return self.sensors.log_likelihood(sequence) + self.log_prior
