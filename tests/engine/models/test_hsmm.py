from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import adlbench
from adlbench.method import Method
from adlbench.models.hsmm.durations import Duration
from adlbench.models.hsmm.model import training_segments
from adlbench.models.hsmm.segments import SegmentChain
from adlbench.protocols import Protocol, prepare
from adlbench.run import Run

SEEDS = st.integers(0, 2**32)
FAMILIES = ["histogram", "gamma", "poisson"]


def made_up(seed, slices, classes, scale, longest):
    random = np.random.default_rng(seed)
    durations = []
    for _ in range(classes):
        edges = np.union1d([1], random.integers(1, longest, random.integers(0, 5)))
        durations.append(Duration(edges, random.uniform(0.1, 0.9, len(edges)) ** 1.5))
    transition = random.normal(size=(classes, classes))
    np.fill_diagonal(transition, -np.inf)
    chain = SegmentChain(random.normal(size=classes), transition, durations)
    return chain, random.normal(size=(slices, classes)) * scale


def plain_tables(duration):
    """By length from 1: a whole segment, one cut by the end, one cut by the start, and one cut by both."""
    hazard = np.repeat(duration.hazard, np.diff(duration.edges, append=3000))
    survival = np.cumprod(np.append(1, 1 - hazard[:-1]))
    left = survival / survival.sum()
    return np.log([each[:200] for each in (survival * hazard, survival, left, left[::-1].cumsum()[::-1])])


def path_score(chain, tables, emission, path):
    segments = [(k, len(list(run))) for k, run in groupby(path)]
    score = chain.log_start[path[0]] + emission[np.arange(len(path)), path].sum()
    for n, (k, length) in enumerate(segments):
        score += tables[k][2 * (n == 0) + (n == len(segments) - 1), length - 1]
        score += chain.log_transition[segments[n - 1][0], k] if n else 0
    return score


def brute_force(chain, emission):
    slices, classes = emission.shape
    tables = [plain_tables(each) for each in chain.durations]
    paths = np.array(list(product(range(classes), repeat=slices)))
    scores = np.array([path_score(chain, tables, emission, path) for path in paths])
    weights = np.exp(scores - np.logaddexp.reduce(scores))
    return paths[scores.argmax()], np.einsum("p,ptk->tk", weights, np.eye(classes)[paths])


@given(
    SEEDS,
    st.sampled_from([(1, 1), (5, 1), (1, 3), (2, 2), (4, 4), (6, 3), (10, 2)]),
    st.sampled_from([0.1, 2, 500]),
)
def test_decoders_agree_with_brute_force(seed, shape, scale):
    chain, emission = made_up(seed, *shape, scale, longest=9)
    best, marginals = brute_force(chain, emission)
    np.testing.assert_array_equal(chain.viterbi(emission), best)
    np.testing.assert_allclose(chain.smoothed(emission), marginals, atol=1e-9)
    so_far = [brute_force(chain, emission[: t + 1])[1][-1] for t in range(len(emission))]
    np.testing.assert_allclose(chain.filtered(emission), so_far, atol=1e-9)


@given(SEEDS, st.sampled_from([1, 30, 500]))
def test_wide_bins_agree_with_a_recursion_over_every_duration(seed, scale):
    chain, emission = made_up(seed, 60, 3, scale, longest=40)
    emission += np.repeat(np.random.default_rng(seed).normal(size=(3, 3)), 20, axis=0)
    tables = np.array([plain_tables(each) for each in chain.durations])

    def recursion(join):
        ended, lasting = np.zeros((2, *emission.shape))
        for t in range(len(emission)):
            heard = emission[: t + 1][::-1].cumsum(axis=0)  # by length
            entered = join.reduce(ended[:t, :, None] + chain.log_transition, axis=1)[::-1]
            for cut, scores in enumerate([ended, lasting]):
                first = chain.log_start + tables[:, 2 + cut, t]
                scores[t] = join.reduce(np.vstack([entered + tables[:, cut, :t].T, first]) + heard)
        return lasting

    best = path_score(chain, tables, emission, chain.viterbi(emission))
    assert best == pytest.approx(recursion(np.maximum)[-1].max())
    total = recursion(np.logaddexp)
    expected = np.exp(total - np.logaddexp.reduce(total, axis=1, keepdims=True))
    np.testing.assert_allclose(chain.filtered(emission), expected, atol=1e-9)


def test_censored_segments_do_not_shorten_the_durations():
    random = np.random.default_rng(0)
    true, seen_for = random.geometric(1 / 20, 20_000), random.integers(1, 120, 20_000)
    lengths = np.minimum(true, seen_for)
    mean, variance = Duration.fit("histogram", lengths, true < seen_for, 1 / 20, 0.1).moments()
    assert lengths.mean() < 17.5
    assert (mean, variance) == pytest.approx((20, 380), rel=0.05)


@pytest.mark.parametrize(
    ("family", "source"), [("gamma", stats.gamma(4, scale=3)), ("poisson", stats.poisson(9, loc=1))]
)
def test_a_family_recovers_its_own_distribution(family, source):
    lengths = np.ceil(source.rvs(20_000, random_state=0)).astype(np.int64)
    fitted = Duration.fit(family, lengths, np.ones(len(lengths), bool), 1 / lengths.mean(), 0.1)
    grid = np.arange(1, 60)
    np.testing.assert_allclose(np.exp(fitted.log_survival(grid)), source.sf(grid - 1), atol=0.05)


@pytest.mark.parametrize("family", FAMILIES)
@given(st.lists(st.tuples(st.integers(1, 3) | st.integers(1, 90_000), st.booleans()), min_size=1, max_size=5))
def test_any_duration_stays_possible_and_bins_stay_few(family, segments):
    lengths, whole = map(np.array, zip(*segments, strict=True))
    fitted = Duration.fit(family, lengths, whole, (whole.sum() + 1) / (lengths.sum() + 2), 0.1)
    grid = np.array([1, 2, 100, 10**6])
    assert np.isfinite([fitted.log_survival(grid), *fitted.log_remainder(grid)]).all()
    assert len(fitted.edges) < 50


def test_only_days_that_touch_are_joined():
    run = Run(prepare(adlbench.simulate(days=5, seed=3), Protocol()), Method.resolve("hsmm"))
    days = [run.sequences[i] for i in (0, 1, 3)]
    a, b, c = (len(day.features) for day in days)
    labels = [np.repeat([0, 1], [a - 5, 5]), np.repeat([1, 0], [7, b - 7]), np.zeros(c, int)]
    segments = np.column_stack(training_segments(days, labels)).tolist()
    assert segments == [[0, a - 5, False], [1, 12, True], [0, b - 7, False], [0, c, False]]


@pytest.mark.parametrize("online", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_recognises_a_simulated_home(family, online):
    home = adlbench.simulate(days=6, seed=1)
    ours = adlbench.evaluate(home, "hsmm", parameters={"duration": family}, online=online)
    markov = adlbench.evaluate(home, "hmm", online=online)
    assert ours.metrics["macro_f1"] > markov.metrics["macro_f1"] - 0.1
