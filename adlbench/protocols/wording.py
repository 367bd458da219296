"""A task's protocol in short phrases, for the name of a benchmark and the facts under it."""

from collections.abc import Iterable, Mapping

from adlbench.metrics import METRICS
from adlbench.protocols.protocol import THROUGH, Protocol
from adlbench.protocols.task import Task
from adlbench.recording import Recording, display_names

MOST_LISTED = 3


def title(protocol: Protocol, recording: Recording) -> str:
    """The rules, and whatever differs from their defaults."""
    usual = Protocol(rules=protocol.rules)
    phrases = [protocol.name]
    if protocol.slice_seconds != usual.slice_seconds:
        minutes, seconds = divmod(protocol.slice_seconds, 60)
        phrases.append(f"{protocol.slice_seconds} s slices" if seconds else f"{minutes} min slices")
    if protocol.split != usual.split:
        phrases.append(_split(protocol))
    phrases += _choices(protocol, recording, members=False)
    if protocol.metric:
        phrases.append(f"by {METRICS[protocol.metric].title}")
    return ", ".join(phrases)


def facts(task: Task, recording: Recording) -> list[str]:
    phrases = [_split(task.protocol)]
    if len(task.scored_days) < len(task.days):
        phrases.append(f"{len(task.scored_days):,} of {len(task.days):,} days scored")
    phrases += _choices(task.protocol, recording, members=True)
    if task.mislabelled is not None:
        phrases.append(f"slicing mislabels {task.mislabelled:.1%} of the time")
    return phrases


def _split(protocol: Protocol) -> str:
    match protocol.split:
        case "leave-one-day-out":
            return "leave one day out"
        case "blocks":
            return f"{protocol.folds} blocks of days"
        case "forward":
            return f"{protocol.folds} folds forward in time"
        case "holdout":
            return f"tested on {some(days.replace(THROUGH, ' to ') for days in protocol.test_days)}"


def _choices(protocol: Protocol, recording: Recording, members: bool) -> list[str]:
    activities, sensors = (
        dict(zip((item.id for item in items), display_names(items), strict=True))
        for items in (recording.activities, recording.sensors)
    )
    phrases = []
    if protocol.day_cut_hour != Protocol().day_cut_hour:
        phrases.append(f"days cut at {protocol.day_cut_hour:02}:00")
    if protocol.ignore:
        phrases.append(f"without {_named(protocol.ignore, activities)}")
    if members:
        phrases += [f"{_named(ids, activities)} merged as {name}" for name, ids in protocol.merge.items()]
    elif protocol.merge:
        phrases.append(f"merged {some(protocol.merge)}")
    if protocol.thresholds:
        phrases.append(some(f"{sensors[key]} on above {at:g}" for key, at in protocol.thresholds.items()))
    return phrases


def _named(ids: Iterable[str], names: Mapping[str, str]) -> str:
    return some(names[key] for key in ids)


def some(items: Iterable[str]) -> str:
    shown = list(items)
    if len(shown) > MOST_LISTED + 1:
        shown[MOST_LISTED:] = [f"{len(shown) - MOST_LISTED:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
