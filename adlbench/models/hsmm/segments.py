"""Inference on a chain of segments. The first began before the sequence, and the last may outlast it."""

import numpy as np

from adlbench.arrays import Floats, Ints
from adlbench.models.decoders import normalise
from adlbench.models.hsmm.durations import Duration
from adlbench.models.hsmm.kernels import sweep, trace
from adlbench.models.hsmm.sums import sum_paths


class SegmentChain:
    """The methods take `log_emission` (slices, classes). `log_transition` has −∞ on its diagonal."""

    def __init__(self, log_start: Floats, log_transition: Floats, durations: list[Duration]) -> None:
        self.log_start, self.log_transition, self.durations = log_start, log_transition, durations
        lines = [(d.log_reach - d.edges * d.log_stay, d.log_stay, np.log(d.hazard)) for d in durations]
        self.bins = (
            np.cumsum([0, *(len(each.edges) for each in durations)]),
            np.concatenate([each.edges for each in durations]),
            np.concatenate([np.column_stack(each) for each in lines]),
        )
        self.first = np.empty(0), np.empty(0)  # `_first_segments` of the longest sequence so far

    def viterbi(self, log_emission: Floats) -> Ints:
        totals, (opening, unbroken) = _totals(log_emission), self._first_segments(len(log_emission))
        entered, lasting, ended = np.full((3, *opening.shape), -np.inf)
        edges = self.bins[1]
        space = np.full(len(edges), -np.inf), np.full((len(self.durations), edges.max()), -np.inf)
        sweep(self.log_transition, *self.bins, totals, opening, entered, lasting, ended, *space)
        last = int((np.maximum(unbroken[-1], lasting[-1]) + totals[-1]).argmax())
        path = np.full(len(log_emission), last)
        if lasting[-1, last] > unbroken[-1, last]:
            trace(self.log_transition, *self.bins, totals, opening, entered, lasting, ended, last, path)
        return path

    def filtered(self, log_emission: Floats) -> Floats:
        """P(class at t | slices up to t)"""
        totals, (opening, unbroken) = _totals(log_emission), self._first_segments(len(log_emission))
        _, lasting, _ = self._sums(self.log_transition, totals, opening)
        return normalise(np.logaddexp(lasting, unbroken) + totals[1:])

    def smoothed(self, log_emission: Floats) -> Floats:
        """P(class at t | all slices): the chance of it at the end, plus later exits, less later entries."""
        totals, (opening, unbroken) = _totals(log_emission), self._first_segments(len(log_emission))
        entered, lasting, ended = self._sums(self.log_transition, totals, opening)
        lengths = np.arange(1, len(log_emission) + 1)
        closing = np.column_stack([each.log_survival(lengths) for each in self.durations])
        # Backwards, a segment is entered at its end and ends at its start.
        after_end, _, from_start = self._sums(
            self.log_transition.T.copy(), totals[-1] - totals[::-1], closing
        )
        at_end = np.logaddexp(lasting[-1], unbroken[-1])
        scale = totals[-1] - np.logaddexp.reduce(at_end + totals[-1])
        steps = np.exp(ended + after_end[::-1] + scale)
        steps[:-1] -= np.exp(entered + from_start[::-1] + scale)[1:]
        steps[-1] = np.exp(at_end + scale)
        shares = np.cumsum(steps[::-1], axis=0)[::-1].clip(0)
        return shares / shares.sum(axis=1, keepdims=True)

    def _first_segments(self, slices: int) -> tuple[Floats, Floats]:
        """Scores for a first segment that ends with each slice, and for one that covers it."""
        if slices > len(self.first[0]):
            lengths = np.arange(1, slices + 1)
            exactly, at_least = zip(*(d.log_remainder(lengths) for d in self.durations), strict=True)
            self.first = np.column_stack(exactly) + self.log_start, np.column_stack(at_least) + self.log_start
        return self.first[0][:slices], self.first[1][:slices]

    def _sums(self, log_transition: Floats, totals: Floats, opening: Floats) -> Floats:
        """The logs of `entered`, `lasting` and `ended`."""
        sums = np.empty((3, *opening.shape))
        sum_paths(log_transition, *self.bins, totals, opening, *sums)
        return sums


def _totals(log_emission: Floats) -> Floats:
    totals = np.zeros((len(log_emission) + 1, log_emission.shape[1]))
    np.cumsum(log_emission, axis=0, out=totals[1:])
    return totals
