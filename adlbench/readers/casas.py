"""The smart homes of Washington State University's CASAS project, in all four dialects."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.clock import DAY
from adlbench.readers import casas_values, limits, siblings
from adlbench.readers.casas_labels import add_labels
from adlbench.readers.casas_log import Log, layout, read_log
from adlbench.readers.part import REPAIRED, Context, Format, Part
from adlbench.readers.source import Source
from adlbench.recording import Origin

ORIGIN = Origin(
    "casas",
    citation="WSU CASAS smart home project. D. Cook and M. Schmitter-Edgecombe. Assessing the Quality of "
    "Activities in a Smart Environment. Methods of Information in Medicine, 2009.",
    terms="All use of the data must cite the CASAS project. A data set's README may name another paper.",
)


class _Extent(NamedTuple):
    start: int
    end: int
    log: Log

    @property
    def is_session(self) -> bool:
        return self.end - self.start <= DAY


def _read(source: Source, context: Context) -> Iterator[Part]:
    """A folder's files are read together, when the first is offered: only their events tell homes apart."""
    sources = siblings.together(source, context, layout)
    homes = _homes([read_log(each, Part(each.name, ORIGIN), context) for each in sources])
    paths = [PurePosixPath(logs[0].part.file) for logs in homes]
    distinct = len({path.stem for path in paths}) == len(paths)
    for logs, path in zip(homes, paths, strict=True):
        add_labels(logs)
        _add_readings(logs, context)
        while logs:  # lets go of each file's events before its part is checked
            part = logs.pop(0).part
            if len(homes) > 1:
                part.place = (*path.parent.parts, path.stem if distinct else path.name)
            yield part


def _homes(logs: list[Log]) -> list[list[Log]]:
    homes: list[list[_Extent]] = []  # the file that reaches furthest is last
    for extent in sorted(map(_extent, logs), key=_in_order):
        home = next((home for home in homes if _follows(extent, home[-1])), None)
        if home is None:
            homes.append([extent])
            limits.HOMES.check(len(homes), extent.log.part.file)
        else:
            home.insert(len(home) - (extent.end < home[-1].end), extent)
    return [[each.log for each in sorted(home, key=_in_order)] for home in homes]


def _in_order(extent: _Extent) -> tuple[int, int, str]:
    return extent.start, -extent.end, extent.log.part.file


def _extent(log: Log) -> _Extent:
    """When the file starts and ends, but for any mistyped dates."""
    time = log.events["time"].to_numpy()
    if not len(time):
        return _Extent(0, 0, log)
    trim = max(len(time) // 100, int(len(time) > 4))
    low, high = time[trim], time[-1 - trim]
    slack = DAY + (high - low) // 4
    first, stop = np.searchsorted(time, [low - slack, high + slack])
    return _Extent(int(time[first]), int(time[stop - 1]), log)


def _follows(later: _Extent, earlier: _Extent) -> bool:
    """Whether a file is another session of the same home, carries on its log, or repeats part of it."""
    if later.start < earlier.end:
        known, time = earlier.log.events["time"].to_numpy(), later.log.events["time"].to_numpy()
        time = time[time <= earlier.end][:1000]
        places = np.minimum(np.searchsorted(known, time), len(known) - 1)
        messages = [
            each.log.messages["sensor"].gather(each.log.events["message"].gather(rows))
            for each, rows in ((earlier, places), (later, np.arange(len(time))))
        ]
        repeats = (known[places] == time) & messages[0].eq_missing(messages[1]).to_numpy()
        return bool(2 * repeats.sum() > len(time))
    if later.is_session and earlier.is_session:
        return True
    one, other = (set(each.log.messages["sensor"].unique()) for each in (earlier, later))
    close = later.is_session or earlier.is_session or later.start - earlier.end <= DAY
    return close and 2 * len(one & other) > min(len(one), len(other))


def _add_readings(logs: list[Log], context: Context) -> None:
    messages = casas_values.settle_kinds(
        pl.concat(casas_values.read_values(log.messages, log.part.file, context) for log in logs)
    )
    # Names such as M012 stand for one device each; names of places may stand for several.
    names = messages["sensor"].drop_nulls().unique()
    numbered = 2 * names.str.contains("^[A-Za-z]{1,4}[0-9]").sum() > len(names)
    for log in logs:
        part, own = log.part, messages.head(log.messages.height)
        messages = messages.slice(own.height)
        sensors = own["sensor"].drop_nulls().unique()
        limits.SENSORS.check(sensors.str.to_lowercase().n_unique(), part.file)
        for name, line in (
            own.filter("second").group_by("sensor").agg(pl.col("line").min()).sort("sensor").rows()
        ):
            part.note(REPAIRED, f"one name has both states and numbers, so its numbers are '{name}'", line)
        shared = log.layout.paired or not numbered
        part.sensor_traits = {name: {"kind": casas_values.kind(name), "shared": shared} for name in sensors}
        texts = pl.col("sensor", "problem", "repair").cast(pl.Categorical)
        fields = own.select(texts, "value").rechunk()[log.events["message"]]
        readings = log.events.select("line", "time").hstack(fields)
        part.readings = pl.concat([readings, log.unread.cast({"problem": pl.Categorical})], how="diagonal")


FORMAT = Format(lambda source: layout(source) is not None, _read)
