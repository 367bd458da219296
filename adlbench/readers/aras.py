"""The ARAS houses: a file for each day, with a row of 20 sensors and two residents' labels each second."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from adlbench.clock import DAY, SECOND, iso_date
from adlbench.errors import InputError
from adlbench.readers import limits, siblings
from adlbench.readers.part import LEFT_OUT, REPAIRED, Context, Format, Part, report_row
from adlbench.readers.source import Source
from adlbench.recording import IDLE, Origin

ORIGIN = Origin(
    "aras",
    citation="H. Alemdar, H. Ertan, O. D. Incel and C. Ersoy. ARAS Human Activity Datasets in Multiple "
    "Homes with Multiple Residents. Pervasive Health 2013.",
    terms="No terms are stated. Cite the paper when you publish results.",
)
FIRST_DAY = 11_323  # 2001-01-01, so that DAY_7 is 7 January
_SENSORS, _RESIDENTS, _ROWS, _OTHER = 20, 2, DAY // SECOND, "1"
_GAP = r'[\s,;|"]'
_ROW = rf"^{_GAP}*(?:[01]{_GAP}+){{{_SENSORS}}}[0-9]{{1,2}}{_GAP}+[0-9]{{1,2}}{_GAP}*$"
_KINDS = {
    "photocell": "light",
    "ir": "infrared",
    "infrared": "infrared",
    "force": "pressure",
    "pressure": "pressure",
    "contact": "contact",
    "sonar": "distance",
    "distance": "distance",
    "temperature": "temperature",
}
_SENSOR_LINE = re.compile(
    r"(?i)(?P<column>[0-9]{1,2}) (?P<code>[a-z]{1,3}[0-9]{1,2}) "
    r"(?P<type>\w+)(?: (?:sensor|mat|distance)\b)* ?(?P<place>.*)"
)
_ACTIVITY_LINE = re.compile(r"([0-9]{1,2}) ([^\W\d].*)")


def _is_day(source: Source) -> bool:
    head = [text for text in source.head_lines[:40] if text.strip()]
    return 3 * sum(re.match(_ROW, text) is not None for text in head) > len(head)


def _numbered(files: list[Source], part: Part) -> dict[int, Source]:
    """Files by the number of their day, which only their names can tell."""
    stems = [file.path.stem for file in files]
    found = [re.search(r"(?i)day\D?([0-9]+)", stem) or re.search(r"([0-9]+)\D*$", stem) for stem in stems]
    numbers = [int(match[1][:9]) for match in found if match]
    if len(numbers) < len(files) or max(numbers) > limits.DAYS.most:
        part.note(REPAIRED, "the files' names do not number the days, so they follow in order of name")
        numbers = list(range(1, len(files) + 1))
    days: dict[int, Source] = {}
    for number, file in zip(numbers, files, strict=True):
        if (other := days.setdefault(number, file)) is file:
            continue
        if other.read() != file.read():
            cause = f"{other.name} is day {number} too; put each house in its own folder"
            raise InputError(cause, file.name)
        part.report.append(report_row(file.name, LEFT_OUT, f"it is a copy of {other.name}"))
    return dict(sorted(days.items()))


def _lines(source: Source) -> pl.DataFrame:
    """The authors' own bytes need no decoding, which would take most of a house's time."""
    data = source.read()
    if not data.isascii() or b"\0" in data or b"\n" not in source.head or len(data) > limits.LINES.most:
        return source.lines()
    return pl.read_lines(data, name="text", row_index_name="line", row_index_offset=1)


def _runs(source: Source) -> pl.DataFrame:
    """Each run of equal lines: its `text`, first `line` and `rows`. Most seconds repeat the one before."""
    text, row, lines = pl.col("text"), pl.col("row"), _lines(source).with_row_index("row")
    heads = lines.filter(((text != text.shift()) | (pl.col("line").diff() > 1)).fill_null(True))
    rows = row.shift(-1, fill_value=lines.height) - row
    return heads.select(text, pl.col("line").cast(pl.Int64), rows=rows.cast(pl.Int64))


def _read_day(source: Source, day: int, house: Part) -> pl.DataFrame:
    """The readable runs of a day, from `start` to `end`. A row that cannot be read still takes its second."""
    part, good, rows = Part(source.name, ORIGIN, report=house.report), pl.col("good"), pl.col("rows")

    def leave_out(runs: pl.DataFrame, reason: str) -> None:
        if runs.height:
            lines = runs.select(line=pl.int_ranges("line", pl.col("line") + rows)).explode(
                "line", empty_as_null=False
            )
            part.note_rows(lines, LEFT_OUT, pl.lit(reason))

    text = pl.col("text")
    runs = _runs(source).filter(text.str.contains(r"\w")).with_columns(good=text.str.contains(_ROW))
    if runs["rows"].sum() != _ROWS:
        leave_out(runs.filter(good.cum_sum() == 0), "a line above the first row")
        leave_out(runs.filter(good.cum_sum(reverse=True) == 0), "a line below the last row")
        runs = runs.filter(good.cum_sum() > 0, good.cum_sum(reverse=True) > 0)
    total, bad = int(runs["rows"].sum()), runs.filter(~good)
    cause = f"{_SENSORS} sensor states of 0 or 1 and {_RESIDENTS} labels"
    if 2 * (count := int(bad["rows"].sum())) > total:
        raise InputError(f"{count:,} of its {total:,} rows are not {cause}", source.name, bad["line"][0])
    if total > _ROWS + 60:
        raise InputError(
            f"it has {total:,} rows, and a day has {_ROWS:,} seconds; split it by day", source.name
        )
    leave_out(bad, f"it is not {cause}; the row before it holds for its second")
    if total < _ROWS:
        part.note(REPAIRED, f"it has {total:,} rows of {_ROWS:,}; the rest of the day is not observed")
    runs = runs.with_columns(second=rows.cum_sum() - rows).filter(good)
    if total > _ROWS:
        kept = (_ROWS - pl.col("second")).clip(0, rows)
        late = runs.with_columns(line=pl.col("line") + kept, rows=rows - kept).filter(rows > 0)
        leave_out(late, f"the day's {_ROWS:,} seconds are over")
    second, midnight = pl.col("second"), (FIRST_DAY + day - 1) * DAY
    return runs.filter(second < _ROWS).select(
        "text",
        start=midnight + second * SECOND,
        end=midnight + second.shift(-1, fill_value=min(total, _ROWS)) * SECOND,
    )


def _fill(part: Part, runs: pl.DataFrame) -> None:
    """Join runs into intervals, across midnight but never across time that was not observed."""
    distinct = runs["text"].unique()
    numbers = distinct.str.extract_all("[0-9]+").cast(pl.List(pl.Int8)).list.to_array(_SENSORS + _RESIDENTS)
    values = numbers.to_numpy()[runs["text"].cast(pl.Enum(distinct)).to_physical().to_numpy()]
    start, end = runs["start"].to_numpy(), runs["end"].to_numpy()
    resumes = np.append(True, start[1:] != end[:-1])
    part.periods = pl.DataFrame({"start": start[resumes], "end": end[np.roll(resumes, -1)]})

    heads = (resumes[:, None] | (values != np.roll(values, 1, axis=0))).T
    column, first = np.nonzero(heads)
    last = np.nonzero(np.roll(heads, -1, axis=1))[1]
    spans = pl.DataFrame(
        {"column": column + 1, "value": values[first, column], "start": start[first], "end": end[last]}
    ).with_columns(line=pl.lit(None, pl.Int64))
    number, value = pl.col("column"), pl.col("value")
    on = spans.filter(number <= _SENSORS, value == 1)
    part.readings = on.select("line", "end", sensor=number.cast(str), time="start")
    part.labels = spans.filter(number > _SENSORS).select(
        "line", "start", "end", activity=value.cast(str), resident=(number - _SENSORS).cast(str)
    )


def _words(source: Source) -> list[str]:
    return [re.sub(r'[\s,;|"]+', " ", text[:300]).strip() for text in source.head_lines[:200]]


def _name(part: Part, source: Source, context: Context) -> None:
    """The columns differ between the houses, so only a README in the house's own folder is believed."""
    sensors = {str(column): f"Sensor {column}" for column in range(1, _SENSORS + 1)}
    activities = {key: f"Activity {key}" for key in part.labels["activity"].unique()}
    here = (other for other in context.sources if siblings.folder(other) == siblings.folder(source))
    texts = (other for other in here if not _is_day(other))
    readme = next((other for other in texts if any(map(_SENSOR_LINE.fullmatch, _words(other)))), None)
    traits = {}
    for text in _words(readme) if readme else []:
        if match := _SENSOR_LINE.fullmatch(text):
            key = str(int(match["column"]))
            sensors[key] = f"{match['code']} {match['place']}"
            traits[key] = {"kind": _KINDS.get(match["type"].lower(), "")}
        elif match := _ACTIVITY_LINE.fullmatch(text):
            activities[str(int(match[1]))] = match[2]
    part.sensor_names, part.sensor_traits = sensors, traits
    part.activity_names = activities | {_OTHER: IDLE}
    if readme:
        part.note(REPAIRED, f"sensors and activities are named from {readme.name}")
    else:
        part.note(REPAIRED, "there is no README beside the days, so sensors and activities are numbered")


def _read(source: Source, context: Context) -> Iterator[Part]:
    if not (files := siblings.together(source, context, _is_day)):
        return
    part = Part(source.name, ORIGIN)
    days = _numbered(files, part)
    _fill(part, pl.concat(_read_day(file, day, part) for day, file in days.items()))
    _name(part, source, context)
    part.note(REPAIRED, f"the files have no dates, so day 1 is taken to be {iso_date(FIRST_DAY)}")
    part.note(REPAIRED, f"label {_OTHER} (Other) is read as {IDLE}")
    for day, following in zip(days, list(days)[1:], strict=False):
        if following > day + 1:
            part.note(
                LEFT_OUT, f"the time between days {day} and {following} has no file, and is not observed"
            )
    yield part


FORMAT = Format(_is_day, _read)
