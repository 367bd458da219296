"""Periods as the lines that their owner edits: start, end, tag and whether it is annotated."""

import csv
from io import StringIO
from typing import Any

from adlbench.periods import RowErrors

FLAGS = {"": None, "yes": True, "true": True, "no": False, "false": False}


def write(periods: list[dict[str, Any]]) -> str:
    csv.writer(text := StringIO(), lineterminator="\n").writerows(
        (
            row["start"].replace("T", " "),
            row["end"].replace("T", " "),
            row["tag"],
            "yes" if row["annotated"] else "no",
        )
        for row in periods
    )
    return text.getvalue()


def read(text: str) -> list[dict[str, Any]]:
    """Cells pasted from a spreadsheet come with tabs. Blank lines are no rows."""
    rows, faults = [], {}
    for number, line in enumerate(filter(str.strip, text.splitlines()), 1):
        try:
            [cells] = csv.reader([line], delimiter="\t" if "\t" in line else ",", skipinitialspace=True)
        except csv.Error:
            cells = []
        start, end, tag, flag, *rest = (cell.strip() for cell in [*cells, "", "", "", ""])
        if not end or any(rest):
            faults[number] = (
                "give a start and an end, then optionally a tag and yes or no, with commas between."
            )
        elif flag.casefold() not in FLAGS:
            faults[number] = f"whether it is annotated is yes or no, not {flag[:40]!r}."
        else:
            rows.append({"start": start, "end": end, "tag": tag, "annotated": FLAGS[flag.casefold()]})
    if faults:
        raise RowErrors(faults)
    return rows
