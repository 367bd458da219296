"""From the parts that files give to one recording for each home."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from pathlib import PurePosixPath

import polars as pl

from adlbench.errors import InputError
from adlbench.readers import limits, rows, zones
from adlbench.readers.part import Context, Part
from adlbench.recording import REPORT, Activity, Recording, Sensor

Place = tuple[str, ...]


def group(parts: list[Part]) -> dict[Place, list[Part]]:
    """Each folder with readings is a home. Labels that lie apart join the nearest home that has none."""
    places: dict[Place, list[Part]] = defaultdict(list)
    for part in parts:
        places[_place(part)].append(part)
    homes = {place: list(found) for place, found in places.items() if any(p.readings.height for p in found)}
    for place, found in places.items():
        if place in homes:
            continue
        labelled = any(part.labels.height for part in found)
        free = [home for home in homes if not (labelled and any(p.labels.height for p in places[home]))]
        if not free:
            raise InputError(
                f"there are {'activity labels but ' if labelled else ''}no sensor readings; "
                "add the file that holds the sensors' events to the same folder",
                found[0].file,
            )
        nearness = {home: len(_common(home, place)) for home in free}
        nearest = [home for home in free if nearness[home] == max(nearness.values())]
        if len(nearest) > 1:
            choices = " or ".join("/".join(home) for home in nearest)
            raise InputError(f"this may belong to {choices}; put each home in one folder", found[0].file)
        homes[nearest[0]] += found
    return homes


def _place(part: Part) -> Place:
    return part.place or PurePosixPath(part.file).parent.parts


def _common(one: Place, other: Place) -> Place:
    return next((one[:i] for i in range(len(one), 0, -1) if one[:i] == other[:i]), ())


def names(homes: dict[Place, list[Part]]) -> list[str]:
    """Each home's last folder, with as many of those above it as tell the homes apart."""
    trails = []
    for parts in homes.values():
        place = reduce(_common, map(_place, parts))
        trails.append(
            [re.sub(r"(?i)\.zip$", "", step) for step in place or [PurePosixPath(parts[0].file).stem]]
        )
    found = [trail[-1] for trail in trails]
    for depth in range(2, max(map(len, trails)) + 1):
        uses = Counter(found)
        found = [n if uses[n] == 1 else "/".join(t[-depth:]) for n, t in zip(found, trails, strict=True)]
    return [name if found.count(name) == 1 else f"{name} ({i + 1})" for i, name in enumerate(found)]


def assemble(name: str, parts: list[Part], passed_over: list[pl.DataFrame], context: Context) -> Recording:
    zone = zones.settle(parts, context)
    rows.unify_spellings(parts)
    rows.drop_repeats(parts)
    rows.drop_strays(parts)
    for settle in dict.fromkeys(part.settle for part in parts if part.settle):
        settle([part for part in parts if part.settle is settle])
    readings, labels, periods, slots = (
        _stack([getattr(part, table) for part in parts])
        for table in ("readings", "labels", "periods", "slots")
    )
    if readings.is_empty():
        raise InputError("no sensor readings are left once mistyped dates are left out", parts[0].file)
    sensor_names = _names([(part.file, part.sensor_names) for part in parts])
    activity_names = _names([(part.file, part.activity_names) for part in parts])
    traits = {key: fields for part in parts for key, fields in part.sensor_traits.items()}
    numeric = set(readings["sensor"].filter(readings.select(rows.IS_NUMBER).to_series()).unique())
    report = pl.concat([REPORT.to_frame(), *passed_over, *(rows for part in parts for rows in part.report)])
    origin = next(part.origin for part in parts if part.readings.height)
    activities = [Activity(key, text) for key, text in activity_names.items()]
    recording = Recording.build(
        readings,
        labels,
        replace(origin, name=name, report=report.sort("file", "line", maintain_order=True)),
        sensors=(
            replace(Sensor(key, sensor_names.get(key, key), key in numeric), **traits.get(key, {}))
            for key in {*numeric, *sensor_names, *traits}
        ),
        activities=activities,
        periods=periods,
        zone=zone,
        slots=slots,
    )
    if (key := _stack([part.answer_key for part in parts])).is_empty():
        return recording
    answer_key = Recording.build(pl.DataFrame(), _instances(key), origin, activities=activities, slots=key)
    return replace(recording, answer_key=answer_key)


def _instances(slots: pl.DataFrame) -> pl.DataFrame:
    """Each activity's runs of slots, which tell the later-starting of a slot's two labels."""
    true = slots.drop_nulls("activity").sort("activity", "start")
    run = (pl.col("start") != pl.col("end").shift()).fill_null(True).cum_sum()
    return true.group_by("activity", run=run).agg(pl.min("start"), pl.max("end"))


def _stack(tables: list[pl.DataFrame]) -> pl.DataFrame:
    filled = [table for table in tables if table.height]
    return pl.concat(filled, how="diagonal_relaxed") if filled else pl.DataFrame()


def _names(files: list[tuple[str, Mapping[str, str]]]) -> dict[str, str]:
    known: dict[str, str] = {}
    for file, named in files:
        for key, text in named.items():
            name = " ".join(text.replace("\0", " ").split())[: limits.NAME_LENGTH.most]
            if name and known.setdefault(key, name).casefold() != name.casefold():
                raise InputError(
                    f"id {key} is {name!r} here and {known[key]!r} in another file; "
                    "put each home in its own folder",
                    file,
                )
    return known
