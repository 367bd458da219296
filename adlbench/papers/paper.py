"""What a paper needs, and what reproducing it gives."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from adlbench.recording import Recording

Progress = Callable[[int, int], None]  # steps done, of how many
Cell = str | int | float | None  # a float is a score as a fraction, shown in percent; None is no figure


@dataclass(frozen=True)
class Table:
    title: str
    keys: list[str]  # headings of the columns of text, which come first
    figures: list[str]  # headings of the columns of numbers; no two headings are the same
    rows: list[list[Cell]]
    short: list[str] | None = None  # `figures` for a terminal, where those are too wide

    def shown(self) -> list[list[str]]:
        return [[_show(cell) for cell in row] for row in self.rows]

    def to_dict(self) -> dict[str, Any]:
        rows = [dict(zip(self.keys + self.figures, row, strict=True)) for row in self.rows]
        return {"title": self.title, "rows": rows}


def _show(cell: Cell) -> str:
    if cell is None:
        return "-"
    return f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell)


@dataclass(frozen=True)
class Verdict:
    claim: str
    holds: bool  # computed from the run
    evidence: str  # the figures that decide it

    @property
    def word(self) -> str:
        return "Holds" if self.holds else "Does not hold"


@dataclass(frozen=True)
class Report:
    citation: str
    tables: list[Table]
    verdicts: list[Verdict]
    notes: list[str] = field(default_factory=list)  # where our method differs from the paper's

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"tables": [table.to_dict() for table in self.tables]}

    def to_markdown(self) -> str:
        blocks = [self.citation]
        for table in self.tables:
            rule = ["---"] * len(table.keys) + ["--:"] * len(table.figures)
            blocks += [f"### {table.title}", _grid([table.keys + table.figures, rule, *table.shown()])]
        verdicts = ([each.claim, each.word, each.evidence] for each in self.verdicts)
        blocks += ["### Verdicts", _grid([["Claim", "Verdict", "Evidence"], ["---"] * 3, *verdicts])]
        return "\n\n".join(blocks + self.notes)


def _grid(rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)


@dataclass(frozen=True)
class Home:
    """A recording that a paper used. It is known by what it holds, whatever its files are called."""

    description: str  # what it is and where to get it, for when it is missing
    format: str  # its reader's name in `FORMATS`
    matches: "Callable[[Recording], bool]" = lambda recording: True


@dataclass(frozen=True)
class Paper:
    homes: Mapping[str, Home]
    run: "Callable[[dict[str, Recording], int, Progress], Report]"  # given the homes by name, and `jobs`
