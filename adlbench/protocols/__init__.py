"""A protocol fixes a recording's slices, classes and folds, so that scores can be compared."""

from adlbench.protocols import kasteren2011, standard
from adlbench.protocols.protocol import Protocol
from adlbench.protocols.task import Fold, Task
from adlbench.recording import Recording

__all__ = ["Fold", "Protocol", "Task", "prepare"]

_RULES = {"standard": standard.prepare, "kasteren2011": kasteren2011.prepare}


def prepare(recording: Recording, protocol: Protocol) -> Task:
    """Slice and label a recording, or raise an InputError that says why it cannot be benchmarked."""
    return _RULES[protocol.rules](recording, protocol)
