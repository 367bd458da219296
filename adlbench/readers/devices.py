"""Logs of `time`, device and state from home automation, in which a state may also be a word of its own."""

from collections.abc import Sequence

import polars as pl

from adlbench.readers import delimited, limits
from adlbench.readers.part import LEFT_OUT, REPAIRED, Context, Part, flag
from adlbench.readers.source import Source
from adlbench.readers.times import parse_times
from adlbench.readers.values import STATES, parse_values

MOST_STATES = 30  # a device with more reports free text, such as the title of a song
_UNKNOWN = ["unavailable", "unknown", "nan", ""]
_NUMBER = r"^[+−-]?[\d\s.,'’]*\d[.,]?([eE][+-]?\d+)?$"
_TIMESTAMP = r"^\d{4}-\d\d-\d\d|^\d\d:\d\d"


def cells(source: Source, part: Part, header: delimited.Header) -> pl.DataFrame:
    """The rows under the header: `line`, a text column for each role, and the `surplus` fields."""
    line = pl.col("line")
    lines = source.lines().filter(pl.col("text").str.contains(r"\w"))
    part.note_rows(lines.filter(line < header.line), LEFT_OUT, pl.lit("a line above the header"))
    limits.CELLS.check(lines.height * len(header.names), source.name)
    table = delimited.split(lines.filter(line > header.line), header.separator, len(header.names))
    again = pl.all_horizontal(pl.col(str(i)).eq_missing(header.names[i]) for i in header.roles.values())
    part.note_rows(table.filter(again), LEFT_OUT, pl.lit("the header again"))
    for i, name in enumerate(header.names):
        if i not in header.roles.values() and (table[str(i)] != "").any():
            part.note(LEFT_OUT, f"column {i + 1} ({name[:60]!r}) is not used", header.line)
    return table.filter(~again).select(
        "line", "surplus", **{role: str(i) for role, i in header.roles.items()}
    )


def timed(table: pl.DataFrame, part: Part, context: Context) -> pl.DataFrame:
    """Parse the times, and leave out the rows that state nothing, so that the state before them holds."""
    table = flag(table, pl.col("surplus").str.contains(r"\w"), "it has more fields than the header")
    table, part.offsets = parse_times(table.drop("surplus"), ["time"], part.file, context)
    table = flag(table, pl.col("time").is_null(), "the time is missing")
    table = flag(table, pl.col("sensor").fill_null("") == "", "the sensor is missing")
    unknown = pl.col("value").fill_null("").str.to_lowercase().is_in(_UNKNOWN) & pl.col("problem").is_null()
    reason = pl.format("the state is '{}', so the last known one holds", pl.col("value").fill_null(""))
    part.note_rows(table.filter(unknown), LEFT_OUT, reason)
    return table.filter(~unknown)


def _sorts(table: pl.DataFrame, binary: pl.Expr) -> pl.DataFrame:
    """Each distinct `sensor` and `value`, with the `state` that it names and its device's `sort`."""
    value, state, rows, meaning = pl.col("value"), pl.col("state"), pl.col("len"), pl.col("meaning")
    distinct = table.filter(pl.col("problem").is_null()).group_by("sensor", "value").len()
    word = value.str.to_lowercase().str.replace_all(r"[\s_-]", "")
    distinct = distinct.with_columns(
        state=value.str.to_lowercase(),
        meaning=word.replace_strict(STATES, default=None, return_dtype=pl.Float64),
    )

    def share(of: pl.Expr) -> pl.Expr:
        return (rows.filter(of).sum() / rows.sum()).over("sensor")

    number = value.str.contains(_NUMBER)
    own_words = share(meaning.is_null() & ~number)
    # Beside numbers, or beside both on and off, a rare word is a slip and not a state.
    plain = binary | (own_words == 0) | (share(number) >= 0.5) | (share(state.is_in(["true", "false"])) > 0)
    plain |= (share(meaning == 1) > 0) & (share(meaning == 0) > 0) & (own_words < 0.05)
    free = (state.n_unique().over("sensor") > MOST_STATES) | (share(value.str.contains(_TIMESTAMP)) > 0.5)
    sort = pl.when(plain).then(pl.lit("plain")).when(free).then(pl.lit("text")).otherwise(pl.lit("states"))
    return distinct.select("sensor", "value", "state", sort=sort)


def _one_sensor_a_state(table: pl.DataFrame) -> pl.DataFrame:
    """A device's state turns on the sensor `device=state`, and turns off that of the state before."""
    state = pl.col("state")
    table = table.sort("sensor", "time", "state").with_columns(before=state.shift().over("sensor"))
    changes = table.filter(state.ne_missing(pl.col("before")))
    left = changes.drop_nulls("before").with_columns(state="before", value=pl.lit("0"))
    both = pl.concat([table.with_columns(value=pl.lit("1")), left]).filter(state != "off")
    return both.with_columns(sensor=pl.format("{}={}", "sensor", state)).drop("before")


def fill(logs: Sequence[tuple[Part, pl.DataFrame]], context: Context, binary: pl.Expr) -> None:
    """Give each part its readings. A device's states run on from one file into the next."""
    table = pl.concat((t.with_columns(file=i) for i, (_, t) in enumerate(logs)), how="diagonal_relaxed")
    table = table.join(_sorts(table, binary), on=["sensor", "value"], how="left", maintain_order="left")
    sort = pl.when(pl.col("problem").is_null()).then("sort").fill_null("plain")
    worded, free = table.filter(sort == "states"), table.filter(sort == "text")
    table = pl.concat([table.filter(sort == "plain"), _one_sensor_a_state(worded)]).drop("state", "sort")
    for i, (part, log) in enumerate(logs):
        here = pl.col("file") == i
        part.note_rows(
            free.filter(here), LEFT_OUT, pl.format("{} reports text or times, not states", "sensor")
        )
        firsts = worded.filter(here).group_by("sensor").agg(pl.col("line").min())
        part.note_rows(firsts, REPAIRED, pl.format("each state of {} but off is read as a sensor", "sensor"))
        part.readings = parse_values(table.filter(here).select(log.columns), part.file, context)


def device_of(sensor: str) -> str:
    return sensor.partition("=")[0]
