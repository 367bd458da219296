"""Turns a workbook or a Parquet file into tables of text, as a program of its own.

The libraries allocate whatever a file declares, and end the process if they cannot, so they run where that
harms nothing. This file imports nothing of the package, so as to start quickly.
"""

import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

LONGEST_CELL = 1_000


class TooLargeError(Exception):
    """Carries the name of a limit, and the amount that is past it."""


def _sheets(data: bytes) -> Iterator[tuple[str, pl.DataFrame]]:
    import fastexcel

    book = fastexcel.read_excel(data)
    for position, name in enumerate(book.sheet_names):
        cells = book.load_sheet(position, header_row=None, skip_rows=0, dtypes="string").to_polars()
        yield name, cells.with_columns(_without_filler(pl.col(column)) for column in cells.columns)


def _without_filler(cells: pl.Expr) -> pl.Expr:
    """A cell that holds only a time comes with the calendar's first day, and only a date with midnight."""
    cells = cells.str.replace(r"^(1899-12-3[01]|1904-01-01) ", "")
    timed = (cells.str.contains(r"\d:\d\d") & ~cells.str.ends_with(" 00:00:00")).any()
    return pl.when(timed).then(cells).otherwise(cells.str.strip_suffix(" 00:00:00")).name.keep()


def _parquet(data: bytes, limits: dict[str, int]) -> Iterator[tuple[str, pl.DataFrame]]:
    scan = pl.scan_parquet(io.BytesIO(data))
    schema, height = scan.collect_schema(), scan.select(pl.len()).collect().item()
    _check(limits, LINES=height, CELLS=height * len(schema))
    texts = (_as_text(pl.nth(i), kind).alias(str(i)) for i, kind in enumerate(schema.dtypes()))
    header = pl.DataFrame({str(i): [name] for i, name in enumerate(schema)})
    yield "", pl.concat([header, scan.select(texts).collect()])


def _as_text(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.Datetime):
        return column.dt.to_string("%Y-%m-%d %H:%M:%S%.f" + ("%:z" if kind.time_zone else ""))
    if kind == pl.Time:
        return column.dt.to_string("%H:%M:%S%.f")
    if kind.is_nested() or kind in (pl.Binary, pl.Duration):
        return pl.when(column.is_not_null()).then(pl.lit(f"({kind.base_type()})"))
    if kind.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def _check(limits: dict[str, int], **amounts: int) -> None:
    for name, amount in amounts.items():
        if amount > limits[name]:
            raise TooLargeError(name, amount)


def main(kind: str, folder: Path, limits: dict[str, int]) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (limits["memory"], limits["memory"]))
        resource.setrlimit(resource.RLIMIT_CPU, (limits["seconds"], limits["seconds"]))
    data, names, cells, size = sys.stdin.buffer.read(), list[str](), 0, 0
    try:
        for name, table in _parquet(data, limits) if kind == "parquet" else _sheets(data):
            cells += table.height * table.width
            _check(limits, SHEETS=len(names) + 1, COLUMNS=table.width, CELLS=cells)
            table = table.select(pl.all().str.head(LONGEST_CELL).str.strip_chars())
            size += sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in table)
            _check(limits, FILE_BYTES=size)
            table.columns = list(map(str, range(table.width)))
            table.write_ipc(folder / str(len(names)))
            names.append(name)
    except TooLargeError as error:
        print(json.dumps({"past": error.args}))
    else:
        print(json.dumps({"names": names}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3]))
