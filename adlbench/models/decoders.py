"""Inference on a linear chain, shared by every model that has one.

All take unnormalised log scores: `log_start` (classes,), `log_transition` (from, to) and
`log_emission` (slices, classes). Ties go to the lowest class.
"""

import numpy as np
from numba import njit

from adlbench.arrays import Features, Floats, Ints


@njit(cache=True, nogil=True)
def linear_scores(features: Features, weights: Floats, bias: Floats) -> Floats:
    """`features @ weights + bias`, skipping the zeros that most features are."""
    scores = np.empty((len(features), len(bias)))
    for t in range(len(features)):
        for k in range(len(bias)):
            scores[t, k] = bias[k]
        for f in range(features.shape[1]):
            if features[t, f]:
                for k in range(len(bias)):
                    scores[t, k] += features[t, f] * weights[f, k]
    return scores


@njit(cache=True, nogil=True)
def viterbi(log_start: Floats, log_transition: Floats, log_emission: Floats) -> Ints:
    """The best path. Only scores are kept on the way forward, which lets that loop vectorise."""
    slices, classes = log_emission.shape
    best = np.full((slices, classes), -np.inf)
    for j in range(classes):
        best[0, j] = log_start[j] + log_emission[0, j]
    for t in range(1, slices):
        for i in range(classes):
            score = best[t - 1, i]
            for j in range(classes):
                best[t, j] = max(best[t, j], score + log_transition[i, j])
        for j in range(classes):
            best[t, j] += log_emission[t, j]
    path = np.zeros(slices, np.int64)
    path[-1] = best[-1].argmax()
    for t in range(slices - 2, -1, -1):
        top = -np.inf
        for i in range(classes):
            score = best[t, i] + log_transition[i, path[t + 1]]
            if score > top:
                top, path[t] = score, i
    return path


@njit(cache=True, nogil=True)
def _log_messages(log_start: Floats, log_transition: Floats, log_emission: Floats) -> Floats:
    """log P(class at t | slices before t), each row up to a constant."""
    slices, classes = log_emission.shape
    peak = log_transition.max()
    transition = np.exp(log_transition - peak)
    messages = np.zeros((slices, classes))
    belief = np.empty(classes)
    for j in range(classes):
        messages[0, j] = log_start[j]
    for t in range(1, slices):
        for i in range(classes):
            belief[i] = messages[t - 1, i] + log_emission[t - 1, i]
        top = belief.max()
        for i in range(classes):
            weight = np.exp(belief[i] - top)
            for j in range(classes):
                messages[t, j] += weight * transition[i, j]
        for j in range(classes):
            if messages[t, j] > 1e-250:
                messages[t, j] = np.log(messages[t, j])
            else:  # the sum underflowed, so take it in logs
                messages[t, j] = -np.inf
                for i in range(classes):
                    term = belief[i] - top + log_transition[i, j] - peak
                    messages[t, j] = np.logaddexp(messages[t, j], term)
    return messages


def log_filtered(log_start: Floats, log_transition: Floats, log_emission: Floats) -> Floats:
    """log P(class at t | slices up to t), each row up to a constant."""
    return _log_messages(log_start, log_transition, log_emission) + log_emission


def log_smoothed(log_start: Floats, log_transition: Floats, log_emission: Floats) -> Floats:
    """log P(class at t | all slices), each row up to a constant."""
    backward = _log_messages(np.zeros_like(log_start), log_transition.T.copy(), log_emission[::-1].copy())
    return log_filtered(log_start, log_transition, log_emission) + backward[::-1]


def normalise(log_scores: Floats) -> Floats:
    scores = np.exp(log_scores - log_scores.max(axis=1, keepdims=True))
    return scores / scores.sum(axis=1, keepdims=True)
