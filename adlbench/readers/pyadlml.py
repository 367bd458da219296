"""What pyadlml and Activity Assistant save: devices, each subject's activities, and perhaps maps of ids."""

import re
from collections.abc import Iterator

import polars as pl

from adlbench.errors import InputError
from adlbench.readers import columns, delimited, devices, siblings
from adlbench.readers.part import LEFT_OUT, REPAIRED, Context, Format, Part
from adlbench.readers.source import Source
from adlbench.readers.times import DAY_FIRST
from adlbench.recording import Origin

ORIGIN = Origin("pyadlml")
_OWN_TIME = re.compile(r"\d\d\.\d\d\.\d{4} \d\d:\d\d:\d\d\.\d")
_SUBJECT = re.compile(r"(?i)activit(?:y|ies)[ _-]*(subject[ _-]*)?(.*)")
_MAP_HEADER = re.compile(r"(?i)\W*id\W*?([,;\t|])\W*(name|devices?|activity|activities)\W*")


def _header(source: Source, *keys: set[str]) -> delimited.Header | None:
    header = delimited.find_header(source)
    if header is None:
        return None
    # A column that would mean something more, such as a label on every row, makes it another kind of table.
    meant = {columns.key(header.names[i]) for i in columns.named_roles(header.names).values()}
    return header if meant in keys else None


def _device_header(source: Source) -> delimited.Header | None:
    return _header(source, {"time", "device", "value"}, {"time", "device", "val"})


def _label_header(source: Source) -> delimited.Header | None:
    return _header(source, {"starttime", "endtime", "activity"})


def _map_header(source: Source) -> delimited.Header | None:
    for line, text in enumerate(source.head_lines[:20], 1):
        if match := _MAP_HEADER.fullmatch(text[:200]):
            return delimited.Header(line, match[1], ["id", match[2]], {"id": 0, "name": 1})
    return None


def _is_ours(source: Source) -> bool:
    return any(header(source) for header in (_device_header, _label_header, _map_header))


def _subjects(files: list[Source]) -> list[str | None]:
    """Who each file of labels is about. Parts of one diary, such as weeks, are no residents."""
    found = [_SUBJECT.fullmatch(file.path.stem) for file in files]
    names = [match[2].strip() if match else "" for match in found]
    said = all(match and match[1] for match in found)
    if all(names) and len(set(names)) > 1 and (said or not any(re.search(r"\d|(?i:copy)", n) for n in names)):
        return list(names)
    return [None] * len(files)


def _apply_map(source: Source, logs: list[Part], diaries: list[Part]) -> Part:
    part, header = Part(source.name, ORIGIN), _map_header(source)
    assert header is not None
    table = devices.cells(source, part, header)
    whole = (pl.col("id") != "") & (pl.col("name").fill_null("") != "")
    part.note_rows(table.filter(~whole), LEFT_OUT, pl.lit("it is not an id and a name"))
    table = table.filter(whole).unique(["id", "name"], keep="first", maintain_order=True)
    if (twice := table.filter(~pl.col("id").is_first_distinct())).height:
        raise InputError(f"id {twice['id'][0]} has two names", source.name, twice["line"][0])
    names = dict(table.select("id", "name").rows())
    sensors = {key for log in logs for key in log.readings["sensor"].drop_nulls().unique()}
    activities = {key for diary in diaries if diary.labels.height for key in diary.labels["activity"]}
    hint = re.search(r"device|sensor|activit", f"{header.names[1]} {source.path.stem}".lower())
    fits = [
        bool(used) and used <= names.keys() for used in (set(map(devices.device_of, sensors)), activities)
    ]
    if hint is None and fits[0] == fits[1]:
        raise InputError("call this device_map.csv or activity_map.csv, to say what it names", source.name)
    if hint[0] != "activit" if hint else fits[0]:
        parted = (key.partition("=") for key in sensors)
        part.sensor_names = {d + mark + s: names[d] + mark + s for d, mark, s in parted if d in names}
    else:
        part.activity_names = names
    return part


def _read_folder(files: list[Source], context: Context) -> Iterator[Part]:
    if any(_OWN_TIME.search(text) for file in files for text in file.head_lines[:100]):
        context = siblings.with_date_order(context, DAY_FIRST)
    logs = []
    for file in files:
        if header := _device_header(file):
            part = Part(file.name, ORIGIN)
            logs.append((part, devices.timed(devices.cells(file, part, header), part, context)))
    devices.fill(logs, context, binary=pl.lit(False))
    labelled = list(filter(_label_header, files))
    diaries = [part for file in labelled for part in delimited.CSV.read(file, context)]
    for diary, subject in zip(diaries, _subjects(labelled), strict=True):
        if subject and diary.labels.height:
            diary.labels = diary.labels.with_columns(resident=pl.lit(subject))
            diary.note(REPAIRED, f"its labels are read as those of resident {subject!r}")
    parts = [part for part, _ in logs]
    yield from [*parts, *diaries, *(_apply_map(file, parts, diaries) for file in filter(_map_header, files))]


def _shows_its_maker(source: Source) -> bool:
    """Anyone's log may have this header, and then its words for on and off are asked, not made states."""
    if _device_header(source) is None:
        return False
    marks = (_OWN_TIME.search(text) or re.search(r"\b(True|False)\b", text) for text in source.head_lines)
    return source.path.stem.lower() == "devices" or any(marks)


def _read(source: Source, context: Context) -> Iterator[Part]:
    if not siblings.beside(source, context, _shows_its_maker):
        yield from siblings.alone(source, context)
    elif files := siblings.together(source, context, _is_ours):
        yield from _read_folder(files, context)


FORMAT = Format(_is_ours, _read)
