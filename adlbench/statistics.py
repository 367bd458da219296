"""How far a score can be trusted, and whether two differ. The unit is the day, since slices are dependent.

Every metric is a function of a few sums over days. So a resample of days, or an exchange of days between two
entries, is one matrix product with those days' tallies.
"""

from functools import lru_cache
from math import ceil, log2
from typing import NamedTuple

import numpy as np

from adlbench.arrays import Floats, Ints
from adlbench.metrics import class_scores, day_scores, ratio

ALPHA = 0.05
SEED = 0
RESAMPLES = 4000
EXACT_DAYS = 13  # up to here, all exchanges are no more work than a sample of them
TIE = 1e-12  # scores this close differ only in the order in which floats were summed


class Interval(NamedTuple):
    low: float
    high: float


def tallies(counts: Ints, metric: str) -> Floats:
    """(days, terms) from (days, true, predicted) counts: what `value` needs summed over days."""
    if metric.startswith("per_day."):
        daily = day_scores(counts)[metric.removeprefix("per_day.")]
        return np.column_stack([daily, np.ones(len(counts))])
    each = class_scores(counts)
    terms = {
        "macro_f1": [2 * each.right, each.true + each.predicted, each.true],
        "class_accuracy": [each.right, each.true],
        "timeslice_accuracy": [each.right.sum(axis=1), each.true.sum(axis=1)],
    }
    return np.column_stack(terms[metric]).astype(np.float64)


def value(sums: Floats, metric: str) -> Floats:
    """The metric from (terms, ...) sums of tallies: a mean of ratios, over the classes in the truth."""
    terms = sums.reshape(3 if metric == "macro_f1" else 2, -1, *sums.shape[1:])
    present = terms[-1] > 0
    # Sums are whole numbers, and a part is 0 where its whole is.
    return ratio((terms[0] / np.maximum(terms[1], 1) * present).sum(axis=0), present.sum(axis=0))


@lru_cache(maxsize=8)
def _resamples(days: int) -> Floats:
    """(days, resamples): how often each day is drawn. All entries share them, which pairs their scores."""
    drawn = np.random.default_rng(SEED).integers(days, size=(RESAMPLES, days))
    cells = drawn * RESAMPLES + np.arange(RESAMPLES)[:, None]
    return np.bincount(cells.ravel(), minlength=days * RESAMPLES).reshape(days, -1).astype(np.float64)


def interval(first: Floats, metric: str, minus: Floats | None = None) -> Interval | None:
    """The percentile bootstrap's 95% interval of a score, or of a difference. One day gives none."""
    if len(first) < 2:
        return None
    weights = _resamples(len(first))
    scores = value(first.T @ weights, metric)
    if minus is not None:
        scores -= value(minus.T @ weights, metric)
    return Interval(*np.quantile(scores, [ALPHA / 2, 1 - ALPHA / 2]).tolist())


def p_value(first: Floats, second: Floats, metric: str) -> float:
    """Two-sided: the share of all ways to exchange days between two entries that part them as far as seen."""
    steps = (second - first)[(first != second).any(axis=1)].T  # exchanging any other day changes nothing
    days = steps.shape[1]
    ahead, behind = first.sum(axis=0)[:, None], second.sum(axis=0)[:, None]
    seen = (value(ahead, metric) - value(behind, metric)).item()
    if abs(seen) <= TIE:
        return 1.0

    def gain(exchanged: Floats) -> Floats:
        """How much each column of (days, exchanges) widens the lead."""
        moved = steps @ exchanged
        return np.sign(seen) * (value(ahead + moved, metric) - value(behind - moved, metric)) - abs(seen)

    if days <= EXACT_DAYS:
        # The last day stays: exchanging the complement of a set only changes the difference's sign.
        every = np.arange(2 ** (days - 1)) >> np.arange(days)[:, None] & 1
        return float(np.mean(np.abs(gain(every.astype(np.float64)) + abs(seen)) >= abs(seen) - TIE))
    exchanged, weights = _likely_exchanges(gain(np.eye(days)))
    estimate = 2 * np.mean(weights * (gain(exchanged) >= -TIE))
    return float(np.clip(estimate, least_p_value(days), 1))


@lru_cache(maxsize=8)
def _uniforms(days: int) -> Floats:
    return np.random.default_rng(SEED).random((days, RESAMPLES))


def _likely_exchanges(gains: Floats) -> tuple[Floats, Floats]:
    """(days, exchanges) drawn mostly where the lead survives, and the weights that undo that preference.

    Fair draws could show no p-value below 1 / RESAMPLES, which a large board's correction would swallow.
    This is importance sampling by exponential tilting; `gains` is what exchanging each day alone does.
    """
    days, fair = len(gains), RESAMPLES // 4  # the fair draws keep every weight below 4
    tilts = np.geomspace(0.01, 1000, 80)[:, None] / max(np.abs(gains).max(), TIE)
    chances = np.clip((1 + np.tanh(tilts * gains)) / 2, 0.5 / days, 1 - 0.5 / days)
    keeps_lead = chances @ gains >= 0
    chance = chances[keeps_lead.argmax() if keeps_lead.any() else -1]
    uniforms = _uniforms(days)
    exchanged = np.hstack([uniforms[:, :fair] < 0.5, uniforms[:, fair:] < chance[:, None]]).astype(np.float64)
    log_ratio = np.log(chance / (1 - chance)) @ exchanged + np.log(2 * (1 - chance)).sum()
    return exchanged, np.exp(-np.logaddexp(np.log(1 / 4), np.log(3 / 4) + log_ratio))


def least_p_value(days: int) -> float:
    """What an entry gets that wins on every day."""
    return 2.0 ** (1 - days)


def corrected(p: float, comparisons: int) -> float:
    """Bonferroni's correction. It needs no other p-value, so a page of a board tests its own rows only."""
    return min(1.0, p * comparisons)


def days_needed(comparisons: int) -> int:
    """With fewer, no difference can be significant."""
    return 1 + ceil(log2(comparisons / ALPHA))
