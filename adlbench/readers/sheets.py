"""Workbooks (xlsx, xlsb, xls, ods) and Parquet files, whose tables are read as a CSV file's are."""

import io
import json
import os
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from adlbench.errors import InputError
from adlbench.readers import columns, grids, limits, unpacking
from adlbench.readers.answers import for_file
from adlbench.readers.mapping import HEAD_ROWS, Row, has_times
from adlbench.readers.part import Context, Format, Part
from adlbench.readers.source import Source, opening
from adlbench.recording import Origin

_ZIP, _XLS, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_LIMITS = {
    "LINES": limits.LINES,
    "CELLS": limits.CELLS,
    "FILE_BYTES": limits.FILE_BYTES._replace(what="bytes of text in a file's cells"),
    "COLUMNS": grids.COLUMNS,
    "SHEETS": limits.Limit(1_000, "sheets in a workbook"),
}
_UNPACKED = limits.Limit(2**30, "unpacked bytes in a workbook")


def text_tables(source: Source, kind: str) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table, under the name by which questions and the report call it."""
    data = source.read()
    if data.startswith(_ZIP):
        with opening(source.name), zipfile.ZipFile(io.BytesIO(data)) as archive:
            _UNPACKED.check(sum(member.file_size for member in archive.infolist()), source.name)
    allowed = {name: limit.most for name, limit in _LIMITS.items()}
    allowed |= {"memory": min(2 * 2**30 + 100 * len(data), 8 * 2**30), "seconds": 60 + len(data) // 200_000}
    with TemporaryDirectory(prefix="adlbench-tables-") as folder:
        child = subprocess.run(
            [sys.executable, "-P", unpacking.__file__, kind, folder, json.dumps(allowed)],
            input=data,
            capture_output=True,
            # Each thread's stack counts against the memory allowed.
            env=os.environ | {"POLARS_MAX_THREADS": "2", "RUST_BACKTRACE": "0"},
        )
        if child.returncode:
            what = "Parquet file" if kind == "parquet" else "workbook"
            cause = (
                f"the {what} is damaged or encrypted, or unpacks to far too much; save it again, or as CSV"
            )
            raise InputError(cause, source.name) from RuntimeError(child.stderr.decode(errors="replace"))
        result = json.loads(child.stdout)
        if "past" in result:
            _LIMITS[result["past"][0]].check(result["past"][1], source.name)
        for position, name in enumerate(result["names"]):
            sheet = "".join(
                letter if letter.isprintable() and letter != "/" else "?" for letter in name[:100]
            )
            file = f"{source.name} [{sheet}]" if len(result["names"]) > 1 else source.name
            yield file, pl.read_ipc(Path(folder, str(position)), memory_map=False)


def _read(kind: str, source: Source, context: Context) -> Iterator[Part]:
    for file, cells in text_tables(source, kind):
        head = []
        if cells.width:
            cells = cells.with_row_index("line", 1).filter(pl.any_horizontal(pl.exclude("line") != ""))
            head = [Row(line, row) for line, *row in cells.head(HEAD_ROWS).fill_null("").rows()]
        if head and (
            has_times(head)
            or any(columns.find_labelled_roles(row.cells) for row in head)
            or for_file(context.answers, "columns", file)
            or "time" in columns.named_roles(head[0].cells)
        ):
            yield grids.read_grid(Part(file, Origin(kind)), head, cells, context)
        else:
            yield grids.Unread(file, "a table without rows of times" if head else "the table is empty")


WORKBOOK = Format(lambda source: source.head.startswith((_ZIP, _XLS)), partial(_read, "workbook"))
PARQUET = Format(lambda source: source.head.startswith(_PARQUET), partial(_read, "parquet"))
