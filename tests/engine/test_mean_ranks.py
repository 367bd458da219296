import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from adlbench.mean_ranks import mean_ranks


@given(st.integers(0, 10**6), st.integers(2, 12), st.integers(3, 6))
def test_friedmans_test_agrees_with_scipy_and_cliques_with_their_definition(seed, homes, methods):
    scores = (np.random.default_rng(seed).normal(np.arange(methods), 1, (homes, methods))).round()
    scores[0] = np.arange(methods)  # not all tied
    found = mean_ranks(scores)
    assert found.p_value == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)
    for one in found.mean:
        for other in found.mean[found.mean > one]:
            joined = any(low <= one and other <= high for low, high in found.cliques())
            assert joined == (found.p_value >= 0.05 or other - one < found.critical_difference)


def test_two_methods_differ_by_the_normal_quantile_over_the_root_of_the_homes():
    found = mean_ranks(np.array([[0.9, 0.1]] * 9))
    assert found.mean.tolist() == [1, 2]
    assert found.critical_difference == pytest.approx(1.96 / 3, abs=1e-3)
    assert found.cliques() == []


def test_equal_scores_share_their_places():
    found = mean_ranks(np.array([[0.3, 0.1 + 0.2], [0.5, 0.5]]))
    assert (found.mean.tolist(), found.p_value) == ([1.5, 1.5], 1)
