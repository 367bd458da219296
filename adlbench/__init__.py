"""Benchmark the recognition of daily activities from smart-home sensors.

import adlbench
home = adlbench.read("houseA/")
print(adlbench.evaluate(home, "hmm", "changepoint"))
print(adlbench.fit(home, "timing").label(adlbench.read("next-month/")).intervals())
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from adlbench.errors import ADLBenchError, InputError, TrainingError

if TYPE_CHECKING:
    from adlbench.evaluation import evaluate
    from adlbench.protocols import Protocol
    from adlbench.readers import read
    from adlbench.recogniser import Recogniser, fit
    from adlbench.recording import Recording
    from adlbench.simulator import simulate

__all__ = [
    "ADLBenchError",
    "InputError",
    "Protocol",
    "Recogniser",
    "Recording",
    "TrainingError",
    "evaluate",
    "fit",
    "read",
    "simulate",
]

# Imported on first use, so that `adlbench --help` does not wait for NumPy and Polars.
_MODULES = {
    "evaluate": "evaluation",
    "fit": "recogniser",
    "Recogniser": "recogniser",
    "Protocol": "protocols",
    "read": "readers",
    "Recording": "recording",
    "simulate": "simulator",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'adlbench' has no attribute {name!r}")
    return resolve_name(f"adlbench.{_MODULES[name]}:{name}")
