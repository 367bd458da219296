"""How many slices an activity lasts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy.special import gammaincc, pdtrc

from adlbench.arrays import Flags, Floats, Ints

Family = Literal["histogram", "gamma", "poisson"]

OUTLIERS = 0.01  # the share of a gamma or Poisson that is geometric, so that no duration is ruled out
SUREST = 1e-12  # no hazard is nearer to 0 or 1


@dataclass(frozen=True, eq=False)
class Duration:
    """A distribution whose hazard, P(D = d | D ≥ d), is constant within each bin. The last bin has no end."""

    edges: Ints  # (bins,): the least duration in each, rising from 1
    hazard: Floats  # (bins,)

    @cached_property
    def log_stay(self) -> Floats:
        return np.log1p(-self.hazard)

    @cached_property
    def log_reach(self) -> Floats:
        """log P(D ≥ edge)"""
        return np.append(0, np.cumsum(np.diff(self.edges) * self.log_stay[:-1]))

    def log_survival(self, durations: Ints) -> Floats:
        """log P(D ≥ d)"""
        at = np.searchsorted(self.edges, durations, "right") - 1
        return self.log_reach[at] + (durations - self.edges[at]) * self.log_stay[at]

    def log_remainder(self, durations: Ints) -> tuple[Floats, Floats]:
        """log P(R = d) and log P(R ≥ d), where R is what is left of a segment met at a random moment.

        P(R = d) = P(D ≥ d) / E[D].
        """
        ends = np.append(self.edges[1:], np.inf)

        def log_series(at: Ints, first: Ints) -> Floats:
            """log Σ P(D ≥ d) / P(D ≥ first), from `first` to the end of its bin."""
            return np.log(-np.expm1((ends[at] - first) * self.log_stay[at]) / self.hazard[at])

        whole_bins = self.log_reach + log_series(np.arange(len(ends)), self.edges)
        onward = np.append(np.logaddexp.accumulate(whole_bins[::-1])[::-1], -np.inf)
        at = np.searchsorted(self.edges, durations, "right") - 1
        survival = self.log_survival(durations) - onward[0]
        return survival, np.logaddexp(survival + log_series(at, durations), onward[at + 1] - onward[0])

    def moments(self) -> tuple[float, float]:
        """The mean and the variance."""
        last, hazard = self.edges[-1], self.hazard[-1]
        durations = np.arange(1, last)
        survival, tail = np.exp(self.log_survival(durations)), np.exp(self.log_reach[-1]) / hazard
        mean = survival.sum() + tail
        square = (2 * durations - 1) @ survival + tail * (2 * last - 1 + 2 * (1 - hazard) / hazard)
        return mean, max(square - mean**2, 0)

    @classmethod
    def fit(cls, family: Family, lengths: Ints, whole: Flags, rate: float, prior: float) -> Self:
        """A segment that is not `whole` is censored: it lasted at least its length.

        `rate` is the share of the activity's slices after which it ends. Each bin also gets `prior`
        made-up segments that end at that rate.
        """
        longest = int(lengths.max())
        edges = np.append(2 ** np.arange(longest.bit_length()), longest + 1)
        chances = lengths - ~whole  # nobody saw whether a censored segment ended after its last slice
        exposure = np.clip(chances[:, None] + 1 - edges, 0, np.diff(edges, append=edges[-1])).sum(axis=0)
        ends = np.bincount(np.searchsorted(edges, lengths[whole], "right") - 1, minlength=len(edges))
        hazard = (ends + prior) / (exposure + prior / rate)
        histogram = cls(edges, hazard.clip(SUREST, 1 - SUREST))
        return histogram if family == "histogram" else histogram._matched(family)

    def _matched(self, family: Family) -> Self:
        """The gamma or Poisson with these moments, exact at the edges of bins that are fine near its mean."""
        mean, variance = self.moments()
        variance = max(variance if family == "gamma" else mean - 1, 1 / 12)
        near = np.round(mean + np.sqrt(variance) * np.linspace(-3, 3, 13)).clip(1)
        edges = np.union1d(self.edges, near.astype(np.int64))
        beyond = np.append(edges[1:], 2 * edges[-1])
        if family == "gamma":  # rounded up to whole slices, which adds a half
            scale = variance / (mean - 0.5)
            survival = gammaincc((mean - 0.5) / scale, (beyond - 1) / scale)
        else:  # the slices after the first
            survival = pdtrc(beyond - 2, mean - 1)
        with np.errstate(divide="ignore"):
            geometric = np.log(OUTLIERS) + (beyond - 1) * np.log1p(-1 / max(mean, 1 + SUREST))
            log_survival = np.logaddexp(np.log((1 - OUTLIERS) * survival), geometric)
        hazard = -np.expm1(np.diff(log_survival, prepend=0) / (beyond - edges))
        return type(self)(edges, hazard.clip(SUREST, 1 - SUREST))
