"""A UCAmI home's periods and slots, which no one of its files settles."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from adlbench.clock import MINUTE
from adlbench.errors import InputError
from adlbench.readers.part import LEFT_OUT, Part
from adlbench.readers.ucami_names import PeriodName, period_name
from adlbench.readers.ucami_slots import SLOT

# What tells a period's bounds, best first. Sensors run on before and after it.
BLOCK, LABELS, READINGS = range(3)
LONGEST_PAUSE = 15 * MINUTE  # within a period, in a file whose name does not tell which period it holds


@dataclass
class Period:
    evidence: int
    start: int
    end: int
    name: PeriodName | None
    annotated: bool = False
    blocks: list[tuple[Part, pl.DataFrame]] = field(default_factory=list)

    def is_same(self, other: "Period") -> bool:
        overlap = self.start <= other.end and other.start <= self.end
        if self.name and other.name:
            return self.name == other.name or (overlap and self.blocks != [] and self.start == other.start)
        return overlap

    def take(self, other: "Period") -> None:
        if other.evidence == self.evidence:
            self.start, self.end = min(self.start, other.start), max(self.end, other.end)
        self.name = self.name or other.name
        self.annotated |= other.annotated
        self.blocks += other.blocks


def settle(parts: list[Part]) -> None:
    """Give the first part every period and slot, in place of the rows that `read_slots` gave."""
    periods: list[Period] = []
    for found in sorted(_sightings(parts), key=lambda each: (each.evidence, each.start, each.end)):
        if same := next((period for period in periods if period.is_same(found)), None):
            same.take(found)
        else:
            periods.append(found)
    slots = [_slots(period) for period in periods if period.blocks]
    for part in parts:
        part.slots = pl.DataFrame()
    if slots:
        parts[0].slots = pl.concat(slots)
    parts[0].periods = pl.DataFrame(
        [(each.start, each.end, each.name and each.name.tag, each.annotated) for each in periods],
        {"start": pl.Int64, "end": pl.Int64, "tag": pl.String, "annotated": pl.Boolean},
        orient="row",
    )


def _sightings(parts: list[Part]) -> Iterator[Period]:
    for part in parts:
        for block in part.slots.partition_by("block") if part.slots.height else ():
            start, end = block.select(start=pl.min("time"), end=pl.max("time") + SLOT).row(0)
            yield Period(BLOCK, start, end, period_name(block["title"][0]), blocks=[(part, block)])
        name = period_name(part.file)
        for evidence, table, first, last in (
            (LABELS, part.labels, "start", "end"),
            (READINGS, part.readings, "time", "time"),
        ):
            if table.is_empty():
                continue
            times = table.select(start=first, end=last).sort("start")
            pause = (pl.col("start") - pl.col("end").cum_max().shift() > LONGEST_PAUSE) & (name is None)
            stretches = times.group_by(stretch=pause.fill_null(False).cum_sum())
            for _, start, end in stretches.agg(pl.min("start"), pl.max("end")).iter_rows():
                yield Period(evidence, start, end, name, annotated=evidence == LABELS)


def _slots(period: Period) -> pl.DataFrame:
    """Marks are the truth only where an activity file backs them: elsewhere they may be someone's entry."""
    filled = [(part, block) for part, block in period.blocks if block["filled"].any()]
    blocks = filled if period.annotated else period.blocks
    for part, block in period.blocks:
        if period.annotated and not filled:
            reason = "this block is empty though its period has labels, so its slots are not scored"
            part.note(LEFT_OUT, reason, block["block"][0])
        elif not period.annotated and block["filled"].any():
            reason = "this block's marks are not used, as there is no activity file for its period"
            part.note(LEFT_OUT, reason, block["block"][0])
    truth: dict[int, list[str]] = {}
    where: dict[int, tuple[str, int]] = {}
    for part, block in blocks:
        for line, time, activities in block.select("line", "time", "activities").iter_rows():
            true = sorted(activities) if period.annotated else []
            if truth.setdefault(time, true) != true:
                file, other = where[time]
                raise InputError(
                    f"this slot has other activities in {file}, line {other}; keep one of them, "
                    "and check that the times have not lost their seconds",
                    part.file,
                    line,
                )
            where[time] = part.file, line
    return pl.DataFrame(
        [(time, time + SLOT, activity) for time, true in truth.items() for activity in true or [None]],
        {"start": pl.Int64, "end": pl.Int64, "activity": pl.String},
        orient="row",
    )
