"""The homes that benchmarks are measured on."""

import os
from pathlib import Path

import adlbench
from adlbench.protocols import Protocol, Task, prepare
from adlbench.protocols.kasteren2011 import published_ignore

DATA = Path(os.environ.get("ADLBENCH_TEST_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
PUBLIC = {f"kasteren-{house.lower()}": f"kasteren/2011-benchmark/house{house}" for house in "ABC"} | {
    "ordonez-a": "ordonez/OrdonezA",
    "mit-1": "mit/subject1",
    "mit-2": "mit/subject2",
    "aras-a": "aras/house-a.zip",  # its first resident
}
SIMULATED = {
    "simulated-busy": lambda: adlbench.simulate(14, 70, 23, rate=3),  # many distinct vectors in short runs
    "simulated-casas": lambda: adlbench.simulate(120, 100, 12, rate=52),  # two million ons and offs
}
HOMES = [*PUBLIC, *SIMULATED]


def standard_task(home: str, data: Path = DATA) -> Task:
    """The `standard` protocol, less the activities that Kasteren's benchmark ignores in its houses."""
    recording = SIMULATED[home]() if home in SIMULATED else adlbench.read(data / PUBLIC[home])
    return prepare(recording, Protocol(ignore=tuple(published_ignore(recording))))
