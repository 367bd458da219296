"""One table of our own export, as it was written or as a spreadsheet saves it again."""

from collections.abc import Sequence

import polars as pl

from adlbench import export
from adlbench.errors import InputError
from adlbench.readers import columns, delimited, limits, rows, sheets, zones
from adlbench.readers.part import Context, flag
from adlbench.readers.source import Source
from adlbench.readers.times import parse_times
from adlbench.readers.values import parse_values
from adlbench.recording import Activity, Sensor, display_names

_WAY_OUT = f"To read changed files as plain tables, leave {export.DESCRIPTION} out"
_CHANGED = f"this is not the table that was exported. {_WAY_OUT}"
_SPAN = {"start": pl.Int64, "end": pl.Int64}
COLUMNS = {
    "events": pl.Schema({"time": pl.Int64, "id": pl.String, "value": pl.Float64}),
    "intervals": pl.Schema({**_SPAN, "id": pl.String, "value": pl.Float64}),
    "labels": pl.Schema({**_SPAN, "id": pl.String, "resident": pl.String}),
    "periods": pl.Schema({**_SPAN, "tag": pl.String, "annotated": pl.Boolean}),
    "slots": pl.Schema({**_SPAN, "id": pl.String}),
}
_NAMED = {"events": "sensor", "intervals": "sensor", "labels": "activity", "slots": "activity"}
_OPTIONAL = {("labels", "resident"), ("periods", "tag"), ("slots", "id")}  # may have empty cells


def read_table(
    source: Source, known: Sequence[Sensor | Activity], zone: str | None, context: Context
) -> pl.DataFrame:
    """The table's `COLUMNS`. The first row that cannot be read refuses it."""
    kind = source.path.stem
    schema, noun = COLUMNS[kind], _NAMED.get(kind)
    table = _cells(source, [*schema, noun] if noun else [*schema])
    times = [name for name in export.TIMES if name in schema]
    table = parse_times(table, times, source.name, context).table
    if zone is None and "utc" in table.columns:
        table = flag(table, pl.col("utc"), "its time is in a zone, and the recording has none")
    if zone and zones.has_wall_times(table):
        table = zones.all_in_utc(table, times, zone)
    if "value" in schema:
        table = parse_values(table, source.name, context)
        table = flag(table, ~pl.col("value").is_finite(), "its value is not a finite number")
    if "annotated" in schema:
        truth = pl.col("annotated").str.to_lowercase()
        table = table.with_columns(truth.replace_strict({"true": True, "false": False}, default=None))
    if noun:
        table = _identify(table, noun, known)
    for name in schema:
        cell = pl.col(name)
        if (kind, name) in _OPTIONAL:
            odd = cell.str.contains(rf"(?s)\x00|^.{{{limits.NAME_LENGTH.most + 1}}}")
            table = flag(table, odd, f"its {name} is no name")
        else:
            table = flag(table, cell.is_null(), f"its {name} cannot be read")
        if name in times:
            absurd = ~cell.is_between(rows.EARLIEST, rows.LATEST)
            table = flag(table, absurd, f"its {name} is before 1900 or after 2199")
    if "end" in schema:
        table = flag(table, pl.col("end") < pl.col("start"), "it ends before it starts")
    if (bad := table.drop_nulls("problem")).height:
        raise InputError(f"{bad['problem'][0]}. {_WAY_OUT}", source.name, bad["line"][0])
    return table.select(schema.names())


def _cells(source: Source, names: list[str]) -> pl.DataFrame:
    """`line` and the named columns as text, without the empty rows."""

    def find(header: Sequence[str]) -> columns.Roles | None:
        keys = [columns.key(name or "") for name in header]
        return {name: keys.index(name) for name in names} if set(names) <= set(keys) else None

    if source.path.suffix == ".parquet":
        [(_, cells)] = sheets.text_tables(source, "parquet")
        roles, line = find(cells.row(0)) if cells.height else None, 0
    elif header := delimited.find_header(source, find):
        roles, line, cells = header.roles, header.line, _csv_cells(source, header)
    else:
        roles = None
    if roles is None or max(roles.values()) >= cells.width:
        raise InputError(_CHANGED, source.name)
    table = cells.select(**{name: pl.nth(place) for name, place in roles.items()})
    table = table.select(pl.when(pl.all() != "").then(pl.all())).with_row_index("line", line)[1:]
    return table.filter(pl.any_horizontal(pl.col(names).is_not_null()))


def _csv_cells(source: Source, header: delimited.Header) -> pl.DataFrame:
    """From the header on. Unlike `delimited.split`, this keeps a line break within a name."""
    blocks = list(source.blocks())
    limits.CELLS.check(sum(block.data.count(b"\n") for block in blocks) * len(header.names), source.name)
    try:
        cells = pl.read_csv(
            b"".join(block.data for block in blocks),
            separator=header.separator,
            skip_lines=header.line - 1,
            has_header=False,
            infer_schema=False,
        )
    except pl.exceptions.PolarsError:
        raise InputError(_CHANGED, source.name) from None
    return cells.select(export.unguarded(pl.all().str.strip_chars()))


def _identify(table: pl.DataFrame, noun: str, known: Sequence[Sensor | Activity]) -> pl.DataFrame:
    """A row has both an id and a name. Were one of them edited, reading the other would undo the edit."""
    ids = {key: item.id for item in known for key in (f"{item.id}.0", item.id.strip())}
    ids |= {item.id: item.id for item in known}
    names = {item.id: name.strip() for item, name in zip(known, display_names(known), strict=True)}
    cell, name = pl.col("id"), pl.col(noun).str.strip_chars()
    table = flag(table, ~cell.is_in(list(ids)), f"its id {{}} is not in {export.DESCRIPTION}", cell)
    table = table.with_columns(cell.replace_strict(ids, default=None, return_dtype=pl.String))
    other = name.ne_missing(cell.replace_strict(names, default=None, return_dtype=pl.String))
    return flag(table, other, f"its {noun} {{}} is not the one that its id stands for", name)
