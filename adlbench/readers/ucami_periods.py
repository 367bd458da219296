"""A UCAmI home's periods and slots, which no one of its files settles."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from adlbench.clock import HOUR, MINUTE
from adlbench.errors import InputError
from adlbench.readers import limits
from adlbench.readers.part import LEFT_OUT, Part
from adlbench.readers.ucami_names import PeriodName, period_name
from adlbench.readers.ucami_slots import SLOT

# What tells a period's bounds, best first. Sensors run on before and after it.
BLOCK, KEY, LABELS, READINGS = range(4)
PERIODS = limits.Limit(2_000, "periods")
FARTHEST = 12 * HOUR  # between rows of one period
LONGEST_PAUSE = 15 * MINUTE  # within a period, in a file whose name does not tell which period it holds

Block = tuple[Part, pl.DataFrame]


@dataclass
class Period:
    evidence: int
    start: int
    end: int
    name: PeriodName | None
    annotated: bool = False
    blocks: list[Block] = field(default_factory=list)
    key: list[Block] = field(default_factory=list)  # the blocks of the test days' truth

    def is_namesake(self, other: "Period") -> bool:
        return self.name is not None and self.name == other.name and abs(self.start - other.start) < FARTHEST

    def coincides(self, other: "Period") -> bool:
        """Neighbours may overlap a little, so between two names it takes more than that."""
        if self.name and other.name:
            return self.start <= (other.start + other.end) // 2 <= self.end
        return self.start <= other.end and other.start <= self.end

    def take(self, other: "Period") -> None:
        if other.evidence == self.evidence:
            self.start, self.end = min(self.start, other.start), max(self.end, other.end)
        self.name = self.name or other.name
        self.annotated |= other.annotated
        self.blocks += other.blocks
        self.key += other.key


def settle(parts: list[Part]) -> None:
    """Give the first part every period and slot, in place of the rows that `read_slots` gave."""
    periods: list[Period] = []
    for found in sorted(_sightings(parts), key=lambda each: (each.evidence, each.start, each.end)):
        if same := [p for p in periods if p.is_namesake(found)] or [p for p in periods if p.coincides(found)]:
            same[0].take(found)
        else:
            periods.append(found)
            PERIODS.check(len(periods), parts[0].file)
    slots = [_slots(period) for period in periods if period.blocks or period.key]
    if keys := [_key(period) for period in periods if period.key and not period.annotated]:
        parts[0].answer_key = pl.concat(keys)
    for part in parts:
        part.slots = pl.DataFrame()
        if part.report:  # a row of accelerations is three readings, but one row
            part.report = [pl.concat(part.report).unique(maintain_order=True)]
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
            title = period_name(block["title"][0])
            if part.withheld:
                yield Period(KEY, start, end, title, key=[(part, block)])
            else:
                yield Period(BLOCK, start, end, title, blocks=[(part, block)])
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
    blocks = filled if period.annotated else period.blocks or period.key
    for part, block in period.blocks:
        if period.annotated and not filled:
            reason = "this block is empty though its period has labels, so its slots are not scored"
            part.note(LEFT_OUT, reason, block["block"][0])
        elif not period.annotated and block["filled"].any():
            reason = "this block's marks are not used, as there is no activity file for its period"
            part.note(LEFT_OUT, reason, block["block"][0])
    for part, block in period.key:
        reason = "the test days' truth is kept apart: only a challenge's scorer uses it"
        if period.annotated:
            reason = "this block is not used, as its period has an activity file"
        part.note(LEFT_OUT, reason, block["block"][0])
    return _table(blocks, marked=period.annotated)


def _key(period: Period) -> pl.DataFrame:
    """The truth of the period's slots. It adds none to a template's, and an empty block is no truth."""
    key = _table([(part, block) for part, block in period.key if block["filled"].any()], marked=True)
    slots = _table(period.blocks or period.key, marked=False)
    return key.join(slots, on="start", how="semi")


def _table(blocks: list[Block], marked: bool) -> pl.DataFrame:
    truth: dict[int, list[str]] = {}
    where: dict[int, tuple[str, int]] = {}
    for part, block in blocks:
        for line, time, activities in block.select("line", "time", "activities").iter_rows():
            true = sorted(activities) if marked else []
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
        [(time, time + SLOT, key or None) for time, true in truth.items() for key in true or [""]],
        {"start": pl.Int64, "end": pl.Int64, "activity": pl.String},
        orient="row",
    )
