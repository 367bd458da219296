"""The colours of a benchmark's classes."""

from itertools import cycle

from adlbench.recording import IDLE
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.datasets.colours import PALETTE, activity_colours


def class_colours(benchmark: Benchmark) -> dict[str, str]:
    """The dataset's. A class that merges activities takes a colour that no other class has."""
    colours = activity_colours(benchmark.dataset)
    taken = {colours[name] for name in benchmark.classes if name in colours}
    free = cycle([colour for colour in PALETTE if colour not in taken] or PALETTE)
    return {
        name: colours[name] if name in colours or name == IDLE else next(free) for name in benchmark.classes
    }
