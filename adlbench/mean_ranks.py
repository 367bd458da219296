"""Methods across several homes: mean ranks, Friedman's test and Nemenyi's critical difference."""

from functools import cache
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy import stats

from adlbench.arrays import Floats

LEVEL = 0.05


class MeanRanks(NamedTuple):
    ranks: Floats  # (homes, methods): 1 is best, and ties share the mean of their places
    mean: Floats  # (methods,)
    critical_difference: float  # two mean ranks this far apart differ at LEVEL
    p_value: float  # Friedman's, that all methods are equally good

    def cliques(self) -> list[tuple[float, float]]:
        """The first and last mean rank of each largest group that cannot be told apart."""
        mean = np.sort(self.mean)
        if self.p_value >= LEVEL:
            return [(float(mean[0]), float(mean[-1]))]
        last = np.searchsorted(mean, mean + self.critical_difference) - 1
        widest = (np.diff(last, prepend=-1) > 0) & (last > np.arange(len(mean)))
        return list(zip(mean[widest].tolist(), mean[last[widest]].tolist(), strict=True))


@cache
def _nemenyi(methods: int) -> float:
    return float(stats.studentized_range.ppf(1 - LEVEL, methods, np.inf)) / sqrt(2)


def mean_ranks(scores: Floats) -> MeanRanks:
    """From (homes, methods) scores of two methods or more, where higher is better."""
    homes, methods = scores.shape
    ranks = stats.rankdata(-scores.round(10), axis=1)
    centred = ranks - (methods + 1) / 2
    # This form of the statistic corrects for ties by itself.
    spread = (centred**2).sum()
    statistic = (methods - 1) * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0
    return MeanRanks(
        ranks,
        ranks.mean(axis=0),
        _nemenyi(methods) * sqrt(methods * (methods + 1) / (6 * homes)),
        float(stats.chi2.sf(statistic, methods - 1)),
    )
