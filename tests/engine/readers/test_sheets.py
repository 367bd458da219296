"""Workbooks and Parquet files."""

import io
import random
import zipfile
from contextlib import suppress
from datetime import datetime

import polars as pl
import pytest
import xlsxwriter

from adlbench import InputError
from adlbench.errors import NeedsAnswer
from adlbench.readers import sheets

EVENTS = [
    (datetime(2024, 3, 1, 0, 0), "door", True),
    (datetime(2024, 3, 1, 7, 0, 5, 250_000), "door", False),
    (datetime(2024, 3, 2, 23, 59, 59), "heat", 21.5),
]
LABELS = [(datetime(2024, 3, 1, 7), datetime(2024, 3, 1, 8), "Café")]
TABLES = {"Events": [("time", "sensor", "value"), *EVENTS], "Labels": [("start", "end", "activity"), *LABELS]}


def workbook(tables, corner=(0, 0), **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy hh:mm", **options}) as book:
        for name, rows in tables.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(corner[0] + line, corner[1], row)
    return file.getvalue()


def parquet(table):
    table.write_parquet(file := io.BytesIO())
    return file.getvalue()


def typed_events():
    rows = [(time, sensor, float(value)) for time, sensor, value in EVENTS]
    return pl.DataFrame(
        rows, {"time": pl.Datetime("ns"), "sensor": pl.Categorical, "value": pl.Float32}, orient="row"
    )


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def clean(load):
    return load({name: "\n".join(",".join(map(str, row)) for row in rows) for name, rows in TABLES.items()})


@pytest.mark.parametrize("options", [{}, {"date_1904": True}])
def test_sheets_with_titles_and_date_cells_equal_csv_files(load, clean, options):
    tables = {name: [("My flat",), (), *rows] for name, rows in TABLES.items()}
    tables["Events"].append(("soon", "door", "on"))
    recording = load(
        {
            "b.xlsx": workbook(
                tables | {"Notes": [("Exported on 2024-04-25",)], "Spare": []}, (1, 2), **options
            )
        }
    )
    assert recording == clean
    report = recording.origin.report.select("file", "line").rows()
    assert {("home/b.xlsx [Events]", 8), ("home/b.xlsx [Notes]", None)} <= set(report)


def test_dates_and_times_may_have_cells_of_their_own(load, clean):
    rows = [("Date", "Time", "Sensor", "State"), *((t.date(), t.time(), *rest) for t, *rest in EVENTS)]
    assert load({"b.xlsx": workbook(TABLES | {"Events": rows})}) == clean


def test_a_sheet_with_unknown_columns_is_asked_about_by_name(load, clean):
    files = {"b.xlsx": workbook(TABLES | {"Labels": [("a", "b", "c"), *LABELS]})}
    with pytest.raises(NeedsAnswer) as caught:
        load(files)
    assert caught.value.question.preview[1]["cells"] == ["2024-03-01 07:00:00", "2024-03-01 08:00:00", "Café"]
    assert load(files, answers={"columns:b.xlsx [Labels]": caught.value.question.guess}) == clean


def test_parquet_columns_keep_their_meaning(load, clean):
    labels = pl.DataFrame(LABELS, ["start", "end", "activity"], orient="row").with_columns(tags=[1, 2])
    assert load({"e.parquet": parquet(typed_events()), "l.pq": parquet(labels)}) == clean


def test_parquet_zones_and_booleans(load, clean):
    table = typed_events().with_columns(
        pl.col("time").dt.replace_time_zone("Asia/Tokyo"), pl.col("value") > 0
    )
    recording = load({"e.parquet": parquet(table)})
    assert sorted(recording.readings["time"] + 9 * 3_600_000) == sorted(clean.readings["time"])
    assert (recording.zone, sorted(recording.readings["value"])) == ("Etc/GMT-9", [0, 1, 1])


def test_a_sheet_with_one_cell_in_its_far_corner_is_refused(load):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "time")
        sheet.write("XFD1048576", "x")
    with pytest.raises(InputError, match="far too much"):
        load({"b.xlsx": file.getvalue()})


def test_files_that_balloon_are_refused(load, monkeypatch):
    monkeypatch.setattr(sheets, "_UNPACKED", sheets._UNPACKED._replace(most=1000))
    with pytest.raises(InputError, match="unpacked bytes in a workbook"):
        load({"b.xlsx": workbook(TABLES)})
    with pytest.raises(InputError, match="50,000,000 lines"):
        load({"e.parquet": parquet(pl.select(time=pl.repeat(True, 50_000_001)))})


@pytest.mark.parametrize("seed", range(12))
def test_mutated_files_raise_only_our_error(load, zipped, seed):
    chance = random.Random(seed)

    def mutated(data):
        data = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(4, len(data))] = chance.choice(b'0129AZ<"\x00\x7f\xff')
        return bytes(data)

    parts, sheet = members(workbook(TABLES)), "xl/worksheets/sheet1.xml"
    files = [
        mutated(workbook(TABLES)),
        zipped(parts | {sheet: mutated(parts[sheet])}),
        mutated(parquet(typed_events())),
    ]
    with suppress(InputError):
        assert load({"data": files[seed % 3]}).readings.height
