"""A table as CSV, JSON or LaTeX. Users' text stays text in each."""

import json
import re
from dataclasses import dataclass
from typing import Any

import polars as pl

from adlbench.export import spreadsheet_safe

_LATEX = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row, \\ or \midrule would take these two for options
    "*": "{*}",
}


def latex(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in re.sub(r"[\s\x00-\x1f\x7f]+", " ", text))


@dataclass
class Sheet:
    caption: str
    rows: list[dict[str, Any]]  # for CSV and JSON, with scores as fractions
    columns: list[str]
    printed: list[str]  # LaTeX's headings: rank, name, then the scores
    scores: list[list[float | None]]  # as printed, for each row
    lowest_is_best: int = 0  # this many of the first scores are ranks, and the others fractions

    def csv(self) -> bytes:
        table = pl.DataFrame(
            [[row[name] for name in self.columns] for row in self.rows],
            self.columns,
            orient="row",
            infer_schema_length=None,
        )
        return spreadsheet_safe(table).write_csv(include_bom=True).encode()

    def json(self) -> bytes:
        return json.dumps({"caption": self.caption, "rows": self.rows}, indent=1).encode()

    def tex(self) -> bytes:
        columns = [
            self._printed(position, column) for position, column in enumerate(zip(*self.scores, strict=True))
        ]
        body = (
            [str(row["rank"] or "--"), latex(row["label"]), *(column[position] for column in columns)]
            for position, row in enumerate(self.rows)
        )
        lines = [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{latex(self.caption)}}}",
            rf"\begin{{tabular}}{{rl{'r' * (len(self.printed) - 2)}}}",
            r"\toprule",
            " & ".join(map(latex, self.printed)) + r" \\",
            r"\midrule",
            *(" & ".join(cells) + r" \\" for cells in body),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join([*lines, ""]).encode()

    def _printed(self, position: int, column: tuple[float | None, ...]) -> list[str]:
        is_rank = position < self.lowest_is_best
        best = (min if is_rank else max)(
            (round(value, 10) for value in column if value is not None), default=None
        )
        cells = []
        for value in column:
            text = "--" if value is None else f"{value:.2f}" if is_rank else f"{100 * value:.1f}"
            cells.append(rf"\textbf{{{text}}}" if value is not None and round(value, 10) == best else text)
        return cells
