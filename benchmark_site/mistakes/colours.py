"""The colours of the classes that an entry is scored on."""

from itertools import cycle

from benchmark_site.benchmarks.colours import class_colours
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.datasets.colours import PALETTE


def colours_of(benchmark: Benchmark, classes: list[str]) -> dict[str, str]:
    """The benchmark's. A class that only hidden labels have takes a colour that is still free."""
    colours = class_colours(benchmark)
    free = cycle([colour for colour in PALETTE if colour not in colours.values()] or PALETTE)
    return {name: colours.get(name) or next(free) for name in classes}
