import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from adlbench import statistics
from adlbench.metrics import METRICS, metric_value, score
from adlbench.statistics import ALPHA, corrected, days_needed, interval, p_value, tallies, value
from tests.boards import simulated_counts


def counts_of(skills, days, seed=0):
    return simulated_counts(np.random.default_rng(seed), skills, days)


def p_of(counts, metric):
    return p_value(*(tallies(own, metric) for own in counts), metric)


def scipy_p(counts, metric, resamples):
    """By the real scorer, on the days that SciPy deals to each side."""
    days, both = counts.shape[1], np.concatenate(counts)

    def difference(first, second):
        return metric_value(score(both[first]), metric) - metric_value(score(both[second]), metric)

    sides = np.arange(2 * days).reshape(2, days)
    return stats.permutation_test(
        sides, difference, permutation_type="samples", n_resamples=resamples, rng=1
    ).pvalue


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sampled_from(list(METRICS)), st.integers(1, 20), st.integers(0, 1000))
def test_tallies_give_the_scorers_value_and_the_test_is_symmetric(metric, days, seed):
    counts = counts_of([0, 0.3], days, seed)
    expected = metric_value(score(counts[0]), metric)
    assert value(tallies(counts[0], metric).sum(axis=0), metric) == pytest.approx(expected, abs=1e-12)
    assert p_of(counts, metric) == pytest.approx(p_of(counts[::-1], metric))
    assert statistics.least_p_value(days) <= p_of(counts, metric) <= 1
    assert p_of(counts[[0, 0]], metric) == 1


@pytest.mark.parametrize("metric", METRICS)
def test_intervals_of_a_score_and_a_difference_are_scipys_on_the_same_draws(metric, monkeypatch):
    counts = counts_of([1, 0.5], 9)
    first, second = (tallies(own, metric) for own in counts)
    monkeypatch.setattr(statistics, "RESAMPLES", 300)
    monkeypatch.setattr(statistics, "_resamples", statistics._resamples.__wrapped__)

    def scores(days):
        a, b = (metric_value(score(own[days]), metric) for own in counts)
        return np.array([a, a - b])

    expected = stats.bootstrap([np.arange(9)], scores, n_resamples=300, method="percentile", rng=0)
    ours = [interval(first, metric), interval(first, metric, minus=second)]
    assert np.transpose(ours) == pytest.approx(np.array(expected.confidence_interval))


def test_one_day_gives_no_interval():
    assert interval(tallies(counts_of([1], 1)[0], "macro_f1"), "macro_f1") is None


@pytest.mark.parametrize("metric", METRICS)
def test_few_days_give_scipys_exact_p_value(metric):
    counts = counts_of([1, 0.8], 8)
    assert p_of(counts, metric) == pytest.approx(scipy_p(counts, metric, np.inf))


def test_many_days_give_scipys_sampled_p_value():
    counts = counts_of([1, 0.85], 25)
    expected = scipy_p(counts, "macro_f1", 4000)
    assert 0.01 < expected < 0.9
    assert p_of(counts, "macro_f1") == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("metric", ["macro_f1", "class_accuracy", "per_day.f_measure"])
def test_sampled_p_values_are_near_the_exact_ones_far_into_the_tail(metric, monkeypatch):
    pairs = [counts_of([1, 1 - gap], 18, seed) for seed, gap in enumerate([0, 0.2, 0.3, 0.4, 0.6, 0.8, 2])]
    sampled = [p_of(counts, metric) for counts in pairs]
    monkeypatch.setattr(statistics, "EXACT_DAYS", 18)
    exact = [p_of(counts, metric) for counts in pairs]
    assert min(exact) < 1e-5
    assert sampled == pytest.approx(exact, rel=0.15)


@pytest.mark.parametrize("metric", ["macro_f1", "per_day.accuracy"])
@pytest.mark.parametrize("days", [10, 25])
def test_equal_models_are_told_apart_at_the_nominal_rate(metric, days):
    rejected = sum(p_of(counts_of([1, 1], days, seed), metric) <= ALPHA for seed in range(600))
    low, high = stats.binom.interval(0.999, 600, ALPHA)
    assert low <= rejected <= high


def test_unequal_models_are_told_apart_even_on_a_board_of_thousands():
    def power(gap, comparisons):
        found = [p_of(counts_of([1, 1 - gap], 28, seed), "macro_f1") for seed in range(50)]
        return np.mean([corrected(p, comparisons) <= ALPHA for p in found])

    assert power(0.4, 1) > 0.8
    assert power(1, 4999) > 0.9
    assert power(0, 4999) == 0


@pytest.mark.parametrize(("comparisons", "days"), [(1, 6), (2, 7), (15, 10), (4999, 18)])
def test_the_days_needed_are_the_fewest_on_which_a_clean_sweep_is_significant(comparisons, days):
    def sweep(days):
        return corrected(p_of(counts_of([4, -2], days), "timeslice_accuracy"), comparisons)

    assert days_needed(comparisons) == days
    assert sweep(days) <= ALPHA < sweep(days - 1)
