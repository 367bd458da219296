"""Prediction for every model that scores a linear chain."""

from abc import abstractmethod

from adlbench.arrays import Floats, Labels
from adlbench.models import decoders
from adlbench.models.base import Model, P
from adlbench.timeline import Sequence


class ChainModel(Model[P]):
    """Decodes offline by Viterbi and online by filtering. `fit` sets the three attributes below."""

    seen: Labels  # the classes that the training days have; the arrays cover only these
    log_start: Floats  # (seen,)
    log_transition: Floats  # (seen, seen)

    @abstractmethod
    def log_emission(self, sequence: Sequence) -> Floats:
        """(slices, seen)"""

    def predict(self, sequences: list[Sequence]) -> list[Labels]:
        if self.setting.online:
            return [self.seen[decoders.log_filtered(*self._chain(each)).argmax(axis=1)] for each in sequences]
        return [self.seen[decoders.viterbi(*self._chain(each))] for each in sequences]

    def probabilities(self, sequences: list[Sequence]) -> list[Floats]:
        infer = decoders.log_filtered if self.setting.online else decoders.log_smoothed
        return [self.widen(decoders.normalise(infer(*self._chain(each))), self.seen) for each in sequences]

    def _chain(self, sequence: Sequence) -> tuple[Floats, Floats, Floats]:
        return self.log_start, self.log_transition, self.log_emission(sequence)
