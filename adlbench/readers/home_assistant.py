"""The history that Home Assistant exports: `entity_id,state,last_changed`, in UTC and without labels."""

from collections.abc import Iterator

import polars as pl

from adlbench.readers import columns, delimited, devices, siblings
from adlbench.readers.part import LEFT_OUT, Context, Format, Part
from adlbench.readers.source import Source
from adlbench.recording import Origin

ORIGIN = Origin("home-assistant")
_DOMAIN = pl.col("sensor").str.extract(r"^(\w+)\.").str.to_lowercase().fill_null("")
_BINARY = ["binary_sensor", "switch", "light", "input_boolean", "fan"]
_WITH_ATTRIBUTES = ["climate", "humidifier", "water_heater"]
_TRIGGERED = ["event", "button", "input_button", "scene"]  # their state is the time of the last trigger
_UNTELLING = ("", "sensor", "binary_sensor")


def _header(source: Source) -> delimited.Header | None:
    if not any("entity" in text[:5_000].lower() for text in source.head_lines[:100]):
        return None
    header = delimited.find_header(source)
    keys = [columns.key(name) for name in header.names] if header else []
    if header is None or not {"entityid", "state", "lastchanged"} <= set(keys):
        return None
    roles = {"sensor": "entityid", "value": "state", "time": "lastchanged"}
    return header._replace(roles={role: keys.index(key) for role, key in roles.items()})


def _log(source: Source, context: Context) -> tuple[Part, pl.DataFrame]:
    part, header = Part(source.name, ORIGIN), _header(source)
    assert header is not None
    table, surplus = devices.cells(source, part, header), pl.col("surplus")
    ragged = _DOMAIN.is_in(_WITH_ATTRIBUTES) & surplus.str.contains(r"\w")
    firsts = table.filter(ragged).unique("sensor", keep="first")
    part.note_rows(firsts, LEFT_OUT, pl.format("the further columns of {} are not used", "sensor"))
    table = table.with_columns(pl.when(ragged).then(None).otherwise(surplus).alias("surplus"))
    return part, devices.timed(table, part, context)


def _opening(table: pl.DataFrame) -> pl.Expr:
    """The export begins by stating every entity at one moment, which no real events would share."""
    first = pl.col("time") == table["time"].min() if table["time"].count() else pl.lit(False)
    return first & (table.filter(first)["sensor"].n_unique() > 1)


def _triggers(part: Part, table: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that are states, and the pulses of buttons and the like."""
    triggered = _DOMAIN.is_in(_TRIGGERED) & pl.col("problem").is_null()
    rows = table.with_columns(opening=_opening(table)).filter(triggered).sort("time", "line")
    stale = pl.col("opening") | ~pl.struct("sensor", "value").is_first_distinct()
    part.note_rows(rows.filter(stale), LEFT_OUT, pl.lit("it recalls an earlier trigger"))
    return table.filter(~triggered), rows.filter(~stale).drop("opening").with_columns(value=1.0, end="time")


def _read(source: Source, context: Context) -> Iterator[Part]:
    logs, pulses, openings = [], [], []
    for file in siblings.together(source, context, _header):
        part, table = _log(file, context)
        states, triggers = _triggers(part, table)
        logs.append((part, states))
        pulses.append(triggers)
        openings.append(_opening(table))
    if logs:
        devices.fill(logs, context, binary=_DOMAIN.is_in(_BINARY))
    for (part, _), triggers, opening in zip(logs, pulses, openings, strict=True):
        # Sensors start off, so one that is already on has to change, but not within the exported time.
        early = opening & (pl.col("value") > 0)
        states = part.readings.with_columns(
            pl.col("time") - early.fill_null(False).cast(pl.Int64),
            repair=pl.when(early).then(pl.lit("a state from before the export is set 1 ms before its start")),
        )
        part.readings = pl.concat([states, triggers], how="diagonal_relaxed")
        kinds = part.readings.select(pl.col("sensor").drop_nulls().unique()).with_columns(kind=_DOMAIN)
        part.sensor_traits = {key: {"kind": kind} for key, kind in kinds.rows() if kind not in _UNTELLING}
        yield part


FORMAT = Format(lambda source: _header(source) is not None, _read)
