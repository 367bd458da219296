"""Which days each fold trains on and tests. Days stay whole and in order: nothing is shuffled."""

from collections.abc import Sequence

import numpy as np

from adlbench.arrays import Ints
from adlbench.errors import InputError
from adlbench.protocols.protocol import THROUGH, Protocol

USUAL_FOLDS = 5


def split_days(protocol: Protocol, days: Sequence[str]) -> tuple[Protocol, list[tuple[Ints, Ints]]]:
    """The protocol with its split spelt canonically, and each fold's training and test days by position."""
    every = np.arange(len(days))
    split, count = protocol.split, None
    test_days: tuple[str, ...] = ()
    if split == "holdout":
        tests = [_held_out(protocol.test_days, days)]
        runs = np.split(tests[0], np.flatnonzero(np.diff(tests[0]) > 1) + 1)
        test_days = tuple(THROUGH.join(dict.fromkeys([days[run[0]], days[run[-1]]])) for run in runs)
    elif split == "leave-one-day-out":
        tests = np.array_split(every, len(days))
    else:
        unscored = int(split == "forward")  # the first block has nothing before it to learn from
        count = protocol.folds or max(2, min(USUAL_FOLDS, len(days) - unscored))
        if count + unscored > len(days):
            raise InputError(
                f"the {split} split needs at least {count + unscored} days for {count} folds, and the "
                f"labels cover {len(days)}; use fewer folds or another split"
            )
        tests = np.array_split(every, count + unscored)[unscored:]
        if count == len(days):
            split, count = "leave-one-day-out", None
    folds = [(every[: test[0]] if split == "forward" else np.delete(every, test), test) for test in tests]
    return protocol.model_copy(update={"split": split, "folds": count, "test_days": test_days}), folds


def _held_out(ranges: Sequence[str], days: Sequence[str]) -> Ints:
    if not ranges:
        return np.arange(len(days) * (USUAL_FOLDS - 1) // USUAL_FOLDS, len(days))
    dates, tested = np.array(days), np.zeros(len(days), bool)
    for text in ranges:
        ends = text.split(THROUGH)
        inside = (dates >= ends[0]) & (dates <= ends[-1])
        if not inside.any():
            raise InputError(
                f"there is no labelled day to test on {text}; the days lie between {days[0]} and {days[-1]}"
            )
        tested |= inside
    if tested.all():
        raise InputError(f"the test days take all {len(days)} days, and leave none to train on")
    return np.flatnonzero(tested)
