"""The three layouts of predictions: a row per slice, intervals, and the UCAmI Cup's blocks."""

import numpy as np
import polars as pl

from adlbench.arrays import Flags, Labels
from adlbench.clock import DAY
from adlbench.errors import InputError
from adlbench.protocols import Task
from adlbench.protocols.annotation import Annotation, in_order
from adlbench.protocols.standard import label_slices
from adlbench.readers import columns, limits
from adlbench.readers.delimited import Header, split
from adlbench.readers.part import Context, Part, flag
from adlbench.readers.source import Source
from adlbench.readers.tables import read_times
from adlbench.readers.ucami_slots import read_slots
from adlbench.recording import IDLE, Origin
from adlbench.submission import matching
from adlbench.submission.matching import NO_FOLD, Predictions
from adlbench.submission.names import PROBABILITY, ClassNames

OVERLAP = limits.Limit(100, "intervals that overlap at one time")
_PREDICTED = ("prediction", "predicted", "predictedactivity", "pred", "ypred")
_SUM_TOLERANCE = 0.05  # probabilities may have been rounded to two decimals
_FAR = 2 * DAY  # kasteren2011 has no slices for up to 27 hours of its labels


def find_roles(header: list[str]) -> columns.Roles | None:
    found = columns.named_roles(["activity" if columns.key(n) in _PREDICTED else n for n in header])
    if "end" not in found and "start" in found:
        found.setdefault("time", found["start"])
    times = ("start", "end") if "end" in found else ("time",)
    dates = ("date", "start_date", "end_date") if "end" in found else ("date",)
    if not {*times, "activity"} <= found.keys():
        return None
    return {role: found[role] for role in (*times, *dates, "activity") if role in found}


def read_slices(source: Source, header: Header, task: Task, names: ClassNames) -> Predictions:
    shares = _probability_columns(header, names, source.name)
    table, tested = _rows(source, header, names, shares), matching.testing_fold(task) != NO_FOLD
    if shares:
        table = _read_probabilities(table, list(shares))

    def read(context: Context) -> pl.DataFrame:
        return matching.place(_timed(table, ["time"], task, source.name, context), task, tested)

    table = matching.in_fitting_order(read, source.name)
    classes = _by_slice(table, tested, names, source.name)
    if not shares:
        return Predictions(classes)
    probabilities = np.zeros((len(task.classes), len(classes)))
    position = table["slice"].to_numpy()
    for name in shares:
        probabilities[int(name.removeprefix(PROBABILITY)), position] = table[name].to_numpy()
    return Predictions(classes, probabilities.T)


def read_blocks(source: Source, task: Task, names: ClassNames) -> Predictions:
    tested = matching.testing_fold(task) != NO_FOLD

    def read(context: Context) -> pl.DataFrame:
        # Titles and remarks have neither a time nor a mark. Were one a slot, that slot would be missed.
        table = read_slots(source, context).filter(pl.col("time").is_not_null() | pl.col("filled"))
        if not table["filled"].any():
            raise InputError("no slot is marked TRUE or FALSE; fill the template in", source.name)
        table = table.with_columns(activity=pl.col("activities").list.first().fill_null(IDLE))
        table = matching.on_the_homes_clock(names.label(table, source.name), ["time"], task.timeline.zone)
        return matching.place(table, task, tested)

    return Predictions(_by_slice(matching.in_fitting_order(read, source.name), tested, names, source.name))


def read_intervals(source: Source, header: Header, task: Task, names: ClassNames) -> Predictions:
    rows, starts = _rows(source, header, names, {}), task.timeline.starts
    start, end = pl.col("start"), pl.col("end")

    def read(context: Context) -> pl.DataFrame:
        table = _timed(rows, ["start", "end"], task, source.name, context)
        table = flag(table, start.is_null(), "the start is missing")
        table = flag(table, end < start, "it ends before it starts")
        for name in ("start", "end"):
            far = matching.nearest(starts, table[name].fill_null(0).to_numpy())[1] > _FAR
            table = flag(table, pl.lit(pl.Series(far)), f"its {name} is days away from every slice")
        return matching.flag_repeats(table, ["start", "end", "class"], "interval")

    table = matching.in_fitting_order(read, source.name)
    matching.refuse_faults(table, None, names, source.name)
    every = np.arange(len(task.classes), dtype=np.int16)
    annotation = in_order(table.select("start", "end", activity="class"), task.classes, every)
    ended = np.searchsorted(np.sort(annotation.end), annotation.start, side="right")
    OVERLAP.check(int((np.arange(1, table.height + 1) - ended).max()), source.name)
    first, last = task.timeline.slices_between(annotation.start, annotation.end)
    before = np.append(0, np.cumsum(matching.testing_fold(task) != NO_FOLD))
    if not (before[last + 1] > before[first]).any():
        raise InputError("no interval touches a slice to predict; the template lists them", source.name)
    return Predictions(_labelled(annotation, task))


def _labelled(annotation: Annotation, task: Task) -> Labels:
    timeline = task.timeline
    if task.protocol.rules != "kasteren2011":
        return label_slices(annotation, timeline)
    # There an interval reaches to the first slice that starts at or after its end, and the later one wins.
    firsts, lasts = timeline.slices_between(annotation.start, annotation.end + timeline.length - 1)
    classes = np.zeros(len(timeline), np.int16)
    for i in np.flatnonzero(annotation.label):
        classes[firsts[i] : lasts[i] + 1] = annotation.label[i]
    return classes


def _rows(source: Source, header: Header, names: ClassNames, further: dict[str, int]) -> pl.DataFrame:
    """The rows under the header, with their `class` and a text column for each role."""
    keys = [columns.key(name) for name in header.names]
    if sum(key in (*_PREDICTED, "activity") for key in keys) > 1:
        raise InputError("several columns could hold the predictions; keep one", source.name, header.line)
    text = pl.col("text")
    lines = source.lines().filter(pl.col("line") > header.line, text.str.contains(r'[^\s,;|"]'))
    # Files that were joined, one for each fold, repeat the header.
    lines = lines.filter(text != source.head_lines[header.line - 1])
    if lines.is_empty():
        raise InputError("there are no rows under the header", source.name, header.line)
    limits.CELLS.check(lines.height * len(header.names), source.name)
    wanted = {role: str(position) for role, position in (header.roles | further).items()}
    table = split(lines, header.separator, len(header.names)).select("line", "surplus", **wanted)
    table = flag(table, pl.col("surplus").str.contains(r"\w"), "it has more fields than the header")
    return names.label(table, source.name)


def _timed(table: pl.DataFrame, times: list[str], task: Task, file: str, context: Context) -> pl.DataFrame:
    part, zone = Part(file, Origin("predictions")), task.timeline.zone
    if times == ["time"] and (quick := matching.as_in_template(table["time"], zone)) is not None:
        return table.with_columns(time=quick)
    table = read_times(part, table, context)
    if zone is None and part.offsets.height and (part.offsets["offset"] != 0).any():
        raise InputError("this home's times have no zone; leave the offsets off, as the template does", file)
    return matching.on_the_homes_clock(table, times, zone)


def _by_slice(table: pl.DataFrame, tested: Flags, names: ClassNames, file: str) -> Labels:
    matching.refuse_faults(table, matching.missing_slices(table, names.task, tested), names, file)
    classes = np.zeros(len(tested), np.int16)
    classes[table["slice"].to_numpy()] = table["class"].to_numpy()
    return classes


def _probability_columns(header: Header, names: ClassNames, file: str) -> dict[str, int]:
    """The position of each class's column, by the class's number after PROBABILITY."""
    found = {}
    for position, name in enumerate(header.names):
        if position in header.roles.values():
            continue
        index = names.find_column(name)
        if index is None and name.lower().startswith(PROBABILITY):
            raise InputError(f"the column {name[:60]!r} names no class. {names.listing()}", file, header.line)
        if f"{PROBABILITY}{index}" in found:
            raise InputError(f"{name[:60]!r} is a second column for its class", file, header.line)
        if index is not None:
            found[f"{PROBABILITY}{index}"] = position
    return found


def _read_probabilities(table: pl.DataFrame, shares: list[str]) -> pl.DataFrame:
    """A class without a column has none, as from a model whose training days lack it."""
    text = pl.col(shares)
    numbers = table.select(text.cast(pl.Float64, strict=False))
    if any(column.has_nulls() for column in numbers):
        number = text.str.replace(",", ".").str.strip_chars_end("%").str.strip_chars()
        unit = pl.when(text.str.ends_with("%")).then(100).otherwise(1)
        numbers = table.select(number.cast(pl.Float64, strict=False) / unit)
    table = table.with_columns(numbers)
    sound = pl.all_horizontal(pl.col(shares).is_between(0, 1 + 1e-6).fill_null(False))
    table = flag(table, ~sound, "a probability is not a number from 0 to 1")
    total = pl.sum_horizontal(shares)
    reason = "its probabilities add up to {}, not 1"
    return flag(table, (total - 1).abs() > _SUM_TOLERANCE, reason, total.round(3).cast(pl.String))
