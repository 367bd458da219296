"""Ordóñez's homes: a file of sensor intervals and a file of labels, in columns padded with tabs."""

import re
from collections.abc import Iterator

import polars as pl

from adlbench.clock import DAY
from adlbench.readers import rows, siblings, tables
from adlbench.readers.part import LEFT_OUT, Context, Format, Part, flag
from adlbench.readers.source import Source
from adlbench.recording import Origin

ORIGIN = Origin(
    "ordonez",
    citation="F. J. Ordóñez, P. de Toledo and A. Sanchis. Activity Recognition Using Hybrid "
    "Generative/Discriminative Models on Home Environments Using Binary Sensors. Sensors 13, 2013.",
    terms="Cite the paper when you publish results. Commercial use is prohibited.",
)
_KINDS = {
    "pir": "motion",
    "magnetic": "contact",
    "flush": "flush",
    "pressure": "pressure",
    "electric": "power",
}

_GAP = r'[\s,;|"]'
_HEADER = r"(?i)^\W*start[\s_]?time(\W+)end[\s_]?time\W+(?:activity|(location\W+type\W+place))\W*$"
_RULE = r"^\W*---\W*$"
_WHEN = r"\S.*?\d:\d\d(?::\d\d(?:[.,]\d+)??)?(?:\s?[ap]m)?(?:z|\s?[+-]\d\d:?\d\d)?"
_ROW = rf"(?i)^{_GAP}*(?<start>{_WHEN}){_GAP}+(?<end>{_WHEN})(?:{_GAP}+(?<name>.*?))?{_GAP}*$"


def _header(source: Source) -> tuple[int, bool] | None:
    """The header's line, and whether it heads sensors. Only its padding tells labels from a plain CSV."""
    lines = [(line, text[:300]) for line, text in enumerate(source.head_lines[:100], 1) if text.strip()]
    for (line, text), (_, following) in zip(lines, [*lines, (0, "")][1:], strict=True):
        match = re.match(_HEADER, text)
        if match and (match[2] or re.match(_RULE, following) or re.fullmatch(r"\s{4,}", match[1])):
            return line, match[2] is not None
    return None


def _read_file(source: Source, context: Context) -> Part:
    header, of_sensors = _header(source) or (0, False)
    part, line, text, name = Part(source.name, ORIGIN), pl.col("line"), pl.col("text"), pl.col("name")
    lines = source.lines().filter(text.str.contains(r"\w"))
    part.note_rows(lines.filter(line < header), LEFT_OUT, pl.lit("a line above the header"))
    lines, again = lines.filter(line > header), text.str.contains(_HEADER)
    part.note_rows(lines.filter(again), LEFT_OUT, pl.lit("the header again"))
    table = lines.filter(~again).with_columns(text.str.extract_groups(_ROW).struct.unnest())
    table = flag(table, pl.col("start").is_null(), "{} is not a start, an end and a name", text)
    table = flag(table, name.str.contains(r"\d:\d\d"), "{} runs into another row", name)
    if not of_sensors:
        return tables.fill(part, table.select("line", "problem", "start", "end", activity=name), context)
    table = table.with_columns(name.str.replace_all(f"{_GAP}+", " "))
    table = flag(table, name.str.count_matches(" ") < 2, "{} is not a location, a type and a place", name)
    part.sensor_traits = {
        sensor: {"kind": _KINDS[word]}
        for sensor in table["name"].drop_nulls().unique()
        for word in sensor.lower().split()[1:-1]
        if word in _KINDS
    }
    return tables.fill(part, table.select("line", "problem", "start", "end", sensor=name), context)


def _span(part: Part) -> tuple[int, int]:
    """The middle of a file's times, which a mistyped year does not move."""
    times = (part.readings["time"] if part.readings.width else part.labels["start"]).drop_nulls().sort()
    return (times[len(times) // 20], times[-1 - len(times) // 20]) if len(times) else (0, 0)


def _homes_by_time(parts: list[Part]) -> list[list[Part]]:
    homes: list[list[Part]] = []
    reach = 0
    for (first, last), part in sorted(((_span(part), part) for part in parts), key=lambda pair: pair[0]):
        if not homes or first - reach > rows.FAR_DAYS * DAY:
            homes.append([])
            reach = last
        homes[-1].append(part)
        reach = max(reach, last)
    return homes


def _read(source: Source, context: Context) -> Iterator[Part]:
    """The authors ship two homes in one folder. Their names tell them apart, or else their dates do."""
    folders, unnamed = source.path.parent.parts, []
    for file in siblings.together(source, context, _header):
        part = _read_file(file, context)
        if named := re.search(r"(?i)ord[oó][nñ]ez[ _-]?([a-z])(?![a-z])", file.path.stem):
            home = f"Ordonez{named[1].upper()}"
            part.place = folders if folders[-1:] == (home,) else (*folders, home)
            yield part
        else:
            unnamed.append(part)
    homes = [home for home in _homes_by_time(unnamed) if any(part.readings.height for part in home)]
    for number, home_parts in enumerate(homes if len(homes) > 1 else [], 1):
        for part in home_parts:
            part.place = (*folders, f"home {number}")
    yield from unnamed


FORMAT = Format(lambda source: _header(source) is not None, _read)
