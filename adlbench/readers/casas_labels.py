"""From the labels on a CASAS home's events to intervals."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.arrays import Ints
from adlbench.clock import DAY, MINUTE
from adlbench.readers import limits
from adlbench.readers.casas_log import Log
from adlbench.readers.part import LEFT_OUT, REPAIRED
from adlbench.recording import IDLE

BEGIN, END = "begin", "end"
_SESSION_GAP, _UNOBSERVED_GAP = 15 * MINUTE, DAY
_MARKED = re.compile(
    r"(?P<activity>.+?)[ =]+(?:(?P<begin>be?g\w{1,4}|b[ei]{2}gi?n|egin|start)|(?P<end>e[nd]{1,3}\w?|ned|nd))",
    re.IGNORECASE,
)
_TASKS = r"[0-9] [0-9]{1,3}( [0-9] [0-9]{1,3})*"
_IDLE = re.compile("other[_ ]activity|idle", re.IGNORECASE)
_LABELS = pl.Schema(
    {"line": pl.Int64, "start": pl.Int64, "end": pl.Int64, "activity": pl.String, "resident": pl.String}
)
_MEANINGS = pl.Schema(dict.fromkeys(("label", "activity", "resident", "mark", "action", "reason"), pl.String))


class Meaning(NamedTuple):
    label: str
    activity: str | None
    resident: str | None = None
    mark: str | None = None
    action: str | None = None
    reason: str | None = None


class Mark(NamedTuple):
    time: int
    line: int
    file: int
    activity: str
    resident: str | None


def _has_tasks(log: Log) -> bool:
    """Whether events are labelled with pairs of numbers: a resident and a task."""
    counts = log.messages.drop_nulls("label")
    return (
        2 * counts.filter(pl.col("label").str.contains(f"^{_TASKS}$"))["count"].sum() > counts["count"].sum()
    )


def add_labels(logs: list[Log]) -> None:
    """Fill the parts of one home. An activity may begin in one of its files and end in the next."""
    meanings = [_meanings(log) for log in logs]
    marks = [
        _on_events(log, found.drop_nulls("mark")).with_columns(file=i)
        for i, (log, found) in enumerate(zip(logs, meanings, strict=True))
    ]
    marked = _pair_marks(pl.concat(marks), logs)
    for i, (log, found) in enumerate(zip(logs, meanings, strict=True)):
        faulty = _on_events(log, found.drop_nulls("action"))
        for action in (LEFT_OUT, REPAIRED):
            log.part.note_rows(faulty.filter(action=action), action, pl.col("reason"))
        labels = [marked.filter(file=i).drop("file")]
        if found.filter(pl.col("mark").is_null(), pl.col("activity").is_not_null()).height:
            labels += [_outside(runs, marked) for runs in _runs(log, found)]
            if _has_tasks(log):
                log.part.activity_names = {task: f"Task {task}" for task in found["activity"].drop_nulls()}
                labels.append(_observed(log.events, _SESSION_GAP))
            elif log.layout.paired or (found["activity"] == IDLE).any():
                labels.append(_observed(log.events, _UNOBSERVED_GAP))
        log.part.labels = pl.concat(labels)


def _meanings(log: Log) -> pl.DataFrame:
    """A row for each activity that each message names."""
    texts = log.messages["label"].drop_nulls().unique()
    limits.LABEL_TEXTS.check(len(texts), log.part.file)
    found = _tasks(set(texts)) if _has_tasks(log) else map(_activity, texts)
    meanings = pl.DataFrame(list(found), _MEANINGS, orient="row")
    return log.messages.select("label").with_row_index("message").join(meanings, on="label")


def _activity(label: str) -> Meaning:
    meaning = Meaning(label, label)
    if len(label) <= 2 * limits.NAME_LENGTH.most and (marked := _MARKED.fullmatch(label)):
        mark = BEGIN if marked[BEGIN] else END
        meaning = Meaning(label, marked["activity"], mark=mark)
        if marked[mark].lower() != mark:
            meaning = meaning._replace(action=REPAIRED, reason=f"'{marked[mark]}' is read as {mark}")
    elif label.lower() in (BEGIN, END) or not re.search(r"[^\W\d]", label):
        return Meaning(label, None, action=LEFT_OUT, reason=f"the label '{label[:60]}' names no activity")
    name = meaning.activity or ""
    if prefixed := re.fullmatch(r"([Rr][0-9])[_.](.+)", name):
        meaning, name = meaning._replace(resident=prefixed[1].upper()), prefixed[2]
    return meaning._replace(activity=IDLE if _IDLE.fullmatch(name) else name)


def _tasks(labels: set[str]) -> Iterator[Meaning]:
    for label in labels:
        if re.fullmatch(_TASKS, label):
            numbers = label.split()
            pairs = set(zip(numbers[::2], numbers[1::2], strict=True))
            yield from (Meaning(label, task, resident) for resident, task in pairs)
        elif label.isdigit() and f"{label[0]} {label[1:]}" in labels:
            reason = f"'{label}' is read as resident {label[0]} and task {label[1:]}"
            yield Meaning(label, label[1:], label[0], action=REPAIRED, reason=reason)
        else:
            reason = f"the label '{label[:60]}' is not a resident and a task"
            yield Meaning(label, None, action=LEFT_OUT, reason=reason)


def _on_events(log: Log, meanings: pl.DataFrame) -> pl.DataFrame:
    wanted = np.zeros(log.messages.height, bool)
    wanted[meanings["message"].to_numpy()] = True
    events = (
        log.events.filter(wanted[log.events["message"].to_numpy()]) if wanted.any() else log.events.clear()
    )
    return events.join(meanings, on="message")


def _key() -> pl.Expr:
    return (pl.col("resident").fill_null("") + " " + pl.col("activity").str.to_lowercase()).alias("key")


def _pair_marks(marks: pl.DataFrame, logs: list[Log]) -> pl.DataFrame:
    """Each end closes the latest begin of its activity and resident."""
    marks = marks.with_columns(_key()).sort("key", "time", "activity", "file", "line")
    # Where two files hold the same marks, each pair is made once.
    marks = marks.filter(pl.col("file") == pl.col("file").min().over("key", "time", "mark"))
    pairs, lone = [], []
    for _, rows in groupby(marks.select("key", "mark", *Mark._fields).iter_rows(), itemgetter(0)):
        begun: list[Mark] = []
        previous = END
        for _, moment in groupby(rows, itemgetter(2)):
            # Marks at one time have no order: an end comes first if there is a fresh begin for it to close.
            for _, mark, *fields in sorted(moment, key=itemgetter(1), reverse=previous == BEGIN):
                this = Mark(*fields)
                if mark == BEGIN:
                    if previous == END:
                        lone += [(each, BEGIN, END) for each in begun]
                        begun = []
                    begun.append(this)
                # An activity may nest in itself, but an old begin and a stray end are two faults.
                elif begun and (previous == BEGIN or this.time - begun[-1].time <= DAY):
                    first = begun.pop()
                    pairs.append(
                        (first.line, first.time, this.time, first.activity, first.resident, first.file)
                    )
                else:
                    lone.append((this, END, BEGIN))
                previous = mark
        lone += [(each, BEGIN, END) for each in begun]
    faults = pl.DataFrame(
        [(at.file, at.line, f"the {has} of '{at.activity[:60]}' has no {lacks}") for at, has, lacks in lone],
        {"file": pl.Int64, "line": pl.Int64, "reason": pl.String},
        orient="row",
    )
    for (file,), found in faults.partition_by("file", as_dict=True).items():
        logs[file].part.note_rows(found, LEFT_OUT, pl.col("reason"))
    return pl.DataFrame(pairs, {**_LABELS, "file": pl.Int64}, orient="row")


def _runs(log: Log, meanings: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """For each resident, the intervals from the first to the last of consecutive events with one label."""
    tasks, meanings = _has_tasks(log), meanings.drop_nulls("activity")
    gap = _SESSION_GAP if tasks else _UNOBSERVED_GAP
    for resident in meanings["resident"].unique():
        theirs = pl.col("resident").eq_missing(pl.lit(resident, pl.String))
        # Another resident's events say nothing about this one, nor does an event that has lost its label.
        telling = np.full(log.messages.height, not (tasks or log.layout.paired))
        telling[meanings["message"].to_numpy()] = False
        telling[meanings.filter(theirs | pl.col("resident").is_null())["message"].to_numpy()] = True
        events = log.events.filter(telling[log.events["message"].to_numpy()])
        events = events.with_columns(moment=_moments(events["time"].to_numpy(), gap))
        own = meanings.filter(theirs, pl.col("mark").is_null(), pl.col("activity") != IDLE)
        own = own.select("message", "activity", "resident", key=_key().rank("dense"))
        events = events.join(own.select("message", "key"), on="message", maintain_order="left")
        key, moment = pl.col("key"), pl.col("moment")
        events = events[np.argsort(events["key"].to_numpy().astype(np.uint16), kind="stable")]
        heads = events.select(((key != key.shift()) | (moment.diff() > 1)).fill_null(True)).to_series()
        runs = events.filter(heads).with_columns(end=events["time"].filter(heads.shift(-1, fill_value=True)))
        names = own.group_by("key").agg(pl.col("activity", "resident").min())
        yield runs.join(names, on="key").rename({"time": "start"}).select(_LABELS.names()).cast(_LABELS)


def _moments(time: Ints, gap: int) -> Ints:
    """Number the distinct times, skipping a number at each long gap."""
    steps = np.diff(time, prepend=time[:1])
    return np.cumsum((steps > 0).astype(np.int8) + (steps > gap), dtype=np.int64)


def _outside(runs: pl.DataFrame, marked: pl.DataFrame) -> pl.DataFrame:
    """The runs that do not merely repeat what a begin and an end around them say."""
    spans = marked.select(_key(), "start", reach="end").sort("start")
    spans = spans.with_columns(pl.col("reach").cum_max().over("key"))
    runs = runs.with_columns(_key()).sort("start")
    runs = runs.join_asof(spans, on="start", by="key", check_sortedness=False)
    return runs.filter((pl.col("end") > pl.col("reach")).fill_null(True)).select(_LABELS.names())


def _observed(events: pl.DataFrame, gap: int) -> pl.DataFrame:
    """Idle labels under all the time in which events were labelled, which leaves out the long gaps."""
    heads = (events["time"].diff() > gap).fill_null(True)
    ends = events["time"].filter(heads.shift(-1, fill_value=True))
    spans = events.filter(heads).select("line", start="time", end=ends, activity=pl.lit(IDLE), resident=None)
    return spans.cast(_LABELS)
