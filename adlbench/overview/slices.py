"""Labels of slices, as the timeline's spans."""

import numpy as np

from adlbench.arrays import Ints, Labels
from adlbench.overview.store import Spans


def spans_of(starts: Ints, length: int, labels: Labels) -> Spans:
    """Each run of adjacent slices with one label. A negative label is left out."""
    breaks = np.flatnonzero((np.diff(labels) != 0) | (np.diff(starts) != length))
    first, last = np.append(0, breaks + 1), np.append(breaks, len(starts) - 1)
    kept = labels[first] >= 0
    return Spans(starts[first[kept]], starts[last[kept]] + length, labels[first[kept]].astype(np.int64))
