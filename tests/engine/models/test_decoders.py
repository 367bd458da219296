from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from adlbench.models import decoders


@st.composite
def chains(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    slices, classes, scale = (
        draw(st.integers(1, 5)),
        draw(st.integers(1, 3)),
        draw(st.sampled_from([1, 30, 1000])),
    )
    return tuple(rng.normal(0, scale, shape) for shape in (classes, (classes, classes), (slices, classes)))


def every_path(start, transition, emission):
    paths = np.array(list(product(range(len(start)), repeat=len(emission))))
    steps = transition[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    return paths, start[paths[:, 0]] + steps + emission[np.arange(len(emission)), paths].sum(axis=1)


def marginals(start, transition, emission):
    paths, scores = every_path(start, transition, emission)
    return softmax(
        [[logsumexp(scores[column == k]) for k in range(len(start))] for column in paths.T], axis=1
    )


@given(chains())
def test_viterbi_finds_the_best_path(chain):
    paths, scores = every_path(*chain)
    assert decoders.viterbi(*chain).tolist() == paths[scores.argmax()].tolist()


@given(chains())
def test_smoothing_and_filtering_agree_with_brute_force(chain):
    start, transition, emission = chain
    filtered = [marginals(start, transition, emission[: t + 1])[-1] for t in range(len(emission))]
    np.testing.assert_allclose(
        decoders.normalise(decoders.log_smoothed(*chain)), marginals(*chain), atol=1e-9
    )
    np.testing.assert_allclose(decoders.normalise(decoders.log_filtered(*chain)), filtered, atol=1e-9)
