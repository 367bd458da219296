"""What the rest of the site asks of challenges."""

from benchmark_site.access import Visitor
from benchmark_site.benchmarks.models import Benchmark, Entry


def is_challenge(benchmark: Benchmark) -> bool:
    """Whether its test days' labels are hidden now."""
    return False


def sees_truth(visitor: Visitor, benchmark: Benchmark) -> bool:
    """Whether the visitor may see what implies the scored days' labels: all but an entry's metrics."""
    return True


def admit(entry: Entry) -> None:
    """Call in the transaction that makes or resumes an entry. It raises if the challenge does not take it."""
