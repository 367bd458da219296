"""Conditions as signals: the rising times at which one turns true, then false, then true again.

A signal holds from each even entry up to, but not at, the next. A moment lasts one millisecond. No
operation lets a later time change an earlier one, which is what keeps the model online.
"""

import numpy as np
from numba import njit

from adlbench.arrays import Ints
from adlbench.intervals import NEVER

NOTHING: Ints = np.empty(0, np.int64)


@njit(cache=True, nogil=True)
def join(on: Ints, off: Ints) -> Ints:
    """The signal of intervals in order of `on`, which may be empty, touch or overlap."""
    signal = np.empty(2 * len(on), np.int64)
    count = 0
    for i in range(len(on)):
        end = min(off[i], NEVER)
        if on[i] >= end:
            continue
        if count and on[i] <= signal[count - 1]:
            signal[count - 1] = max(signal[count - 1], end)
        else:
            signal[count], signal[count + 1] = on[i], end
            count += 2
    return signal[:count]


def stretch(on: Ints, off: Ints) -> Ints:
    # One array layout, so that the kernel is compiled once.
    return join(np.array(on), np.array(off))


def at_least(count: int, signals: list[Ints]) -> Ints:
    """When `count` or more of the signals hold."""
    times = np.concatenate(signals)
    order = times.argsort(kind="stable")
    times, holding = times[order], np.cumsum(1 - 2 * (order & 1))
    enough = np.flatnonzero(holding >= count)
    return stretch(times[enough], times[enough + 1])


def opposite(signal: Ints, origin: int) -> Ints:
    return stretch(np.append(origin, signal[1::2]), np.append(signal[::2], NEVER))


def shift(signal: Ints, on: int, off: int) -> Ints:
    """Put off each beginning by `on` and each end by `off`."""
    return stretch(signal[::2] + on, signal[1::2] + off)


def moments(times: Ints, opening: int) -> Ints:
    times = times[times >= opening]
    return stretch(times, times + 1)


def since(signal: Ints, reset: Ints) -> Ints:
    """Remember `signal` up to and including the next moment at which `reset` holds without it."""
    off = signal[1::2]
    following = np.searchsorted(reset, off, side="right")
    forgotten = np.where(following & 1, off, np.append(reset, NEVER)[following])
    return stretch(signal[::2], forgotten + 1)


@njit(cache=True, nogil=True)
def episodes(start: Ints, end: Ints, timeout: int, opening: int) -> Ints:
    """When an activity goes on. Each stretch of `start` begins it or renews its time-out, once at most.

    So a sensor that sticks cannot bring the activity back, and one moment never both ends and begins it.
    """
    on, off = np.empty(len(start) // 2, np.int64), np.empty(len(start) // 2, np.int64)
    count = j = 0
    ended = opening - 1  # when `end` last stopped an episode
    for i in range(0, len(start), 2):
        time = max(start[i], opening)
        going_on = count > 0 and time < off[count - 1]
        if time == ended and not going_on:
            continue
        while j < len(end) and end[j + 1] <= time:
            j += 2
        if j < len(end) and end[j] < time:
            if end[j + 1] >= start[i + 1]:
                continue
            time = end[j + 1]
            j += 2
        if time >= start[i + 1]:
            continue
        if j < len(end) and end[j + 1] == time + 1:
            j += 2
        stop = max(end[j], time + 1) if j < len(end) else NEVER
        if not going_on:
            on[count] = time
            count += 1
        off[count - 1] = min(stop, time + timeout)
        ended = stop if stop <= time + timeout else opening - 1
    return join(on[:count], off[:count])
