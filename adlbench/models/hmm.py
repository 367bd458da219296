from typing import Self

from adlbench.arrays import Floats, Labels
from adlbench.models.chain import ChainModel
from adlbench.models.counts import BernoulliSensors, CountParameters, Counts, log_shares
from adlbench.timeline import Sequence


class HiddenMarkovModel(ChainModel[CountParameters]):
    """P(y, x) = P(y₁) P(x₁ | y₁) ∏ₜ P(yₜ | yₜ₋₁) P(xₜ | yₜ): van Kasteren et al. 2010, equations 1 to 5."""

    title = "Hidden Markov model"
    description = "Independent sensors, and how likely each activity is to follow another."
    parameter_class = CountParameters

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        counts, smoothing = Counts.of(sequences, labels, self.setting), self.parameters.smoothing
        self.seen = counts.seen
        self.log_start = log_shares(counts.starts, smoothing)
        self.log_transition = log_shares(counts.transitions, smoothing)
        self.sensors = BernoulliSensors(counts, smoothing)
        return self

    def log_emission(self, sequence: Sequence) -> Floats:
        return self.sensors.log_likelihood(sequence)
