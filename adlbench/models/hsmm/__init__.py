"""The hidden semi-Markov model. docs/models.md explains its durations."""

from adlbench.models.hsmm.model import HiddenSemiMarkovModel

__all__ = ["HiddenSemiMarkovModel"]
