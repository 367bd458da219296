"""How the time that `hsmm` takes to decode a day grows as slices get shorter, and so activities longer.

python -m benchmarks.hsmm_scaling
"""

from collections.abc import Callable
from time import process_time
from timeit import repeat

import adlbench
from adlbench.arrays import Floats
from adlbench.method import Method
from adlbench.models.hsmm.model import HiddenSemiMarkovModel, SemiMarkovParameters
from adlbench.protocols import Protocol, prepare
from adlbench.run import Run
from benchmarks.homes import DATA, PUBLIC


def milliseconds(decode: Callable[[Floats], object], emission: Floats) -> float:
    return 1000 * min(repeat(lambda: decode(emission), timer=process_time, repeat=3, number=1))


def main() -> None:
    home = adlbench.read(DATA / PUBLIC["kasteren-a"])
    print("slice s   slices  longest   Viterbi ms  filtering ms  smoothing ms")
    for seconds in (60, 10, 1):
        run = Run(prepare(home, Protocol(slice_seconds=seconds)), Method.resolve("hsmm"))
        model = HiddenSemiMarkovModel(SemiMarkovParameters(), run.setting)
        chain = model.fit(run.sequences[2:], run.labels[2:]).chain
        emission = model.sensors.log_likelihood(run.sequences[1])
        times = (milliseconds(each, emission) for each in (chain.viterbi, chain.filtered, chain.smoothed))
        longest = max(each.edges[-1] - 1 for each in chain.durations)
        print(f"{seconds:>7}{len(emission):>9,}{longest:>9,}", *(f"{time:>12.1f} " for time in times))


if __name__ == "__main__":
    main()
