"""How good predictions are that were made within the training days."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from adlbench.arrays import Ints, Labels
from adlbench.metrics import confusion, metric_value, score
from adlbench.models.base import Setting


def inner_score(stretches: Iterable[tuple[int, Labels, Labels]], setting: Setting) -> float:
    """The ranking metric over stretches of slices, each given as its day, truth and prediction."""
    counts: dict[int, Ints | int] = defaultdict(int)
    for day, truth, predicted in stretches:
        counts[day] += confusion(truth, predicted, len(setting.classes))
    value = metric_value(score(np.array(list(counts.values()))), setting.metric)
    return round(value, 12)  # so that no tie turns on the order of a sum
