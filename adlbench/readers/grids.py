"""From rows and columns of text in any layout, out of a CSV file, a sheet or Parquet, to a part."""

from collections.abc import Callable

import polars as pl

from adlbench.clock import DAY
from adlbench.readers import limits, rows, states, tables, values, zones
from adlbench.readers.mapping import Layout, Row, find_layout
from adlbench.readers.part import LEFT_OUT, REPAIRED, Context, Part, flag
from adlbench.recording import Origin

COLUMNS = limits.Limit(5_000, "columns in a table")
_NO_ACTIVITY = ["", "-", "idle", "none", "null", "nan", "n/a"]


class Unread(Part):
    """A table that is passed over, and so belongs to no home."""

    def __init__(self, file: str, reason: str) -> None:
        super().__init__(file, Origin(""))
        self.reason = reason


def read_grid(
    part: Part,
    head: list[Row],
    cells: pl.DataFrame | Callable[[int], pl.DataFrame],
    context: Context,
    header: int | None = None,
) -> Part:
    """`cells` has every row, or gives them for a width: `line`, text in "0", "1"... and perhaps `surplus`."""
    COLUMNS.check(max(len(row.cells) for row in head), part.file)
    layout = find_layout(part.file, head, context, header)
    if layout is None:
        return Unread(part.file, "skipped, as asked")
    cells = _body(part, cells(len(layout.names)) if callable(cells) else cells, layout)
    if cells.is_empty():
        part.note(LEFT_OUT, "there are no rows under the header", layout.header or None)
        return part
    roles = {role: str(i) for role, i in layout.roles.items()}
    table = cells.select("line", "problem", *map(str, layout.sensors), **roles)
    del cells
    if "value" in roles and "activity" not in roles:
        table = states.translate(part, table, context)
    table = zones.place_repeated_hour(part, tables.read_times(part, table, context), context)
    if not layout.sensors and ("activity" not in roles or ("end" in roles and "sensor" not in roles)):
        return tables.sort_out(part, table, context)
    table = _soundly_timed(part, table)
    if "activity" in roles:
        part.labels = _runs(table)
        part.note(REPAIRED, f"runs of rows with one activity are read as {part.labels.height:,} labels")
    if layout.sensors:
        table = _changes(part, table, layout)
    if "sensor" in table.columns:
        if "value" in table.columns:
            table = states.translate(part, table, context)
        tables.sort_out(part, table.drop("activity", "resident", strict=False), context)
    return part


def _body(part: Part, cells: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    above, body = cells["line"].search_sorted([layout.header, layout.header + 1])
    part.note_rows(cells.head(above), LEFT_OUT, pl.lit("a line above the header"))
    cells, used = cells.slice(body), {*layout.roles.values(), *layout.sensors}
    again = pl.all_horizontal(pl.col(str(i)) == layout.names[i] for i in used).fill_null(False)
    if layout.header and (repeated := cells.filter(again)).height:
        part.note_rows(repeated, LEFT_OUT, pl.lit("the header again"))
        cells = cells.filter(~again)
    for i, name in enumerate(layout.names):
        if i not in used and (cells[str(i)] != "").any():
            part.note(LEFT_OUT, f"column {i + 1} ({name[:60]!r}) is not used", layout.header or None)
    # A separator inside an unquoted name or number has moved the fields, so none can be trusted.
    moved = pl.col("surplus").str.contains(r"\w") if "surplus" in cells.columns else pl.lit(False)
    return flag(cells, moved, "it has more fields than the header")


def _soundly_timed(part: Part, table: pl.DataFrame) -> pl.DataFrame:
    """Rows that give several readings, or a label too, are checked and reported once. Sorted by `time`."""
    table = table.rename({"start": "time"}, strict=False)
    spans = table.select(pl.col("^(line|problem|repair|time|end)$"), sensor=pl.lit("any"), value=1.0)
    trial = Part(part.file, part.origin, readings=spans, report=part.report)
    rows.check_file(trial)
    sound = table.join(trial.readings, on="line", how="semi")
    return sound.drop("problem", "repair", strict=False).sort("time", "line")


def _changes(part: Part, table: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """A reading wherever a sensor's column changes, and at both ends of each stretch of rows."""
    time, value, found = pl.col("time"), pl.col("value"), []
    # Rows at one time have no order, so none of them can be said to repeat the one before.
    edge = ((time.diff() > DAY) | (time.diff() == 0)).fill_null(True)
    kept = (value != value.shift()) | edge | edge.shift(fill_value=True) | edge.shift(-1, fill_value=True)
    for i in layout.sensors:
        name = layout.names[i] or f"Column {i + 1}"
        if layout.names.count(name) > 1:
            name = f"{name} (column {i + 1})"
        column = table.select(pl.col("^(line|time|utc)$"), value=pl.col(str(i)).fill_null(""))
        seen = column["value"].unique().to_list()
        if len(seen) == 2 and "" in seen and {**values.STATES, "1": 1, "x": 1}.get(max(seen).lower()):
            part.note(REPAIRED, f"{name!r} is only ever on or empty, so empty is read as off")
            column = column.with_columns(value=pl.when(value == "").then(pl.lit("0")).otherwise(pl.lit("1")))
        found.append(column.filter(value != "").filter(kept).with_columns(sensor=pl.lit(name)))
    return pl.concat(found)


def _runs(table: pl.DataFrame) -> pl.DataFrame:
    """One label for each run of rows that name the same activity."""
    time, activity, resident = pl.col("time"), pl.col("activity"), pl.col("resident")
    if "resident" not in table.columns:
        table = table.with_columns(resident=pl.lit(None, pl.String))
    table = table.with_columns(resident.replace("", None), activity.fill_null(""))
    if "sensor" not in table.columns:
        table = _until_next(table)
    elif "end" not in table.columns:
        table = table.with_columns(end=time)
    named = ~activity.str.to_lowercase().is_in(_NO_ACTIVITY)
    # A row of nobody's, with no activity, ends everybody's.
    pauses = (~named & resident.is_null() & resident.is_not_null().any()).cum_sum()
    table = table.with_columns(
        step=time.rank("dense").over(resident), pauses=pauses, key=activity.str.to_lowercase()
    )
    table = table.with_columns(pl.col("pauses").max().over("time")).filter(named)
    broken = (pl.col("step").diff() > 1) | (pl.col("pauses").diff() > 0) | (time.diff() > DAY)
    table = table.with_columns(run=broken.fill_null(True).cum_sum().over("key", "resident"))
    runs = table.group_by("key", "resident", "run", maintain_order=True).agg(
        pl.col("^(line|utc|activity)$").min(), pl.col("end").max(), start=time.min()
    )
    return runs.drop("key", "run")


def _until_next(table: pl.DataFrame) -> pl.DataFrame:
    """A row of states holds until the next. Where rows come at a fixed rate, not through a gap in them."""
    gap = pl.col("gap")
    moments = table.select("time", "resident").unique(maintain_order=True)
    moments = moments.with_columns(gap=-pl.col("time").diff(-1).over("resident"))
    step = moments.select(gap.quantile(0.5, "lower")).item() or 0
    regular = moments.select(gap.is_between(0.9 * step, 1.1 * step).mean() >= 0.8).item()
    held = pl.when(gap <= (2 * step if regular else DAY)).then(gap).otherwise(int(step) if regular else 0)
    ends = moments.select("time", "resident", end=pl.col("time") + held)
    return table.join(ends, on=["time", "resident"], nulls_equal=True, maintain_order="left")
