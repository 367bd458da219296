"""Equations 2 to 5 of Lago and Inoue (2018), on a fitted network."""

from typing import NamedTuple

import numpy as np
from numba import njit

from adlbench.arrays import Features, Floats, Ints, Labels
from adlbench.models.counts import log_shares

NONE = -1  # as the previous activity
PSEUDO_COUNT = 1.0


class Network(NamedTuple):
    """Its inputs are the features, then a flag for each previous activity. The last layer gives logits."""

    weights: tuple[Floats, ...]  # (inputs, units) for each layer
    biases: tuple[Floats, ...]
    logistic: bool  # else ReLU


class Chain(NamedTuple):
    log_prior: Floats  # (classes,)
    log_change: Floats  # (from, to): p(aᵢ, aⱼ), given that the activity changes
    duration: Floats  # (classes,): β, in slices
    log_factor: Floats  # (classes,): what multiplies the exponential in equation 2


def count_chain(labels: list[Labels] | list[Ints], classes: int, density: bool) -> Chain:
    """`labels` has every class. With `density`, equation 2 keeps its factor 1/β."""
    visits = [y[np.diff(y, prepend=NONE) != 0] for y in labels]
    changes = np.full((classes, classes), PSEUDO_COUNT)
    for each in visits:
        np.add.at(changes, (each[:-1], each[1:]), 1)
    others = np.maximum(changes.sum(axis=1) - PSEUDO_COUNT, PSEUDO_COUNT)
    duration = np.bincount(np.concatenate(labels)) / np.bincount(np.concatenate(visits))
    return Chain(
        log_shares(np.bincount([y[0] for y in labels], minlength=classes), PSEUDO_COUNT),
        np.log(changes / others[:, None]),
        duration,
        -np.log(duration) * density,
    )


@njit(cache=True, nogil=True)
def _logits(network: Network, features: Features, previous: int) -> Floats:
    values = np.zeros(len(network.weights[0]))
    for f in range(len(features)):
        values[f] = features[f]
    if previous != NONE:
        values[len(features) + previous] = 1
    for layer in range(len(network.weights)):
        weights, sums = network.weights[layer], network.biases[layer].copy()
        for i in range(len(values)):
            value = values[i]
            if layer:
                value = 1 / (1 + np.exp(-value)) if network.logistic else max(value, 0.0)
            if value:
                for j in range(len(sums)):
                    sums[j] += value * weights[i, j]
        values = sums
    return values


@njit(cache=True, nogil=True)
def follow(
    network: Network, chain: Chain, features: Features, previous: int, elapsed: int
) -> tuple[Floats, int]:
    """log NN(Xₜ) + log g(aₜ₋₁, a) for each slice, where aₜ₋₁ is the best class of the slice before.

    `elapsed` is how many slices `previous` has lasted; it is returned as it stands after the last slice.
    """
    classes = len(chain.duration)
    scores, logits = np.empty((len(features), classes)), np.empty((classes + 1, classes))
    known = np.zeros(classes + 1, np.bool_)  # by previous activity, for as long as the features repeat
    for t in range(len(features)):
        for f in range(features.shape[1]):
            if t and features[t, f] != features[t - 1, f]:
                known[:] = False
        if not known[previous]:
            for k, logit in enumerate(_logits(network, features[t], previous)):
                logits[previous, k] = logit
            known[previous] = True
        log_stay = chain.log_factor[previous] - elapsed / chain.duration[previous]
        best = 0
        for k in range(classes):
            if previous == NONE:
                step = chain.log_prior[k]
            elif k == previous:
                step = log_stay
            else:
                step = np.log(-np.expm1(log_stay)) + chain.log_change[previous, k]
            scores[t, k] = logits[previous, k] + step
            if scores[t, k] > scores[t, best]:
                best = k
        previous, elapsed = best, elapsed + 1 if best == previous else 1
    return scores, elapsed
