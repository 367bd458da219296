"""A download imports back identically."""

import random
import re
from dataclasses import replace
from zipfile import ZipFile

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import adlbench
from adlbench.errors import InputError
from adlbench.export import spreadsheet_safe, unguarded, write_zip
from adlbench.recording import Activity, Origin, Recording, Sensor
from tests.homes import at

START = at("1 12:00")
AWKWARD = ["=1+1", "'quoted", "-5", '@a,"b"', "Küche\nlinks", "007"]


def awkward_home(zone):
    times = [START + 1001 * n + 200 * 86_400_000 * (n % 2) for n in range(len(AWKWARD))]
    ends = [time + 30_000 for time in times]
    readings = {
        "sensor": AWKWARD,
        "time": times,
        "value": [1, 0, -97.5, 1e-7, 1 / 3, 1],
        "end": [*[None] * 5, ends[5]],
    }
    return Recording.build(
        pl.DataFrame(readings, strict=False),
        pl.DataFrame({"start": times, "end": ends, "activity": AWKWARD, "resident": [None, *AWKWARD[:-1]]}),
        Origin("made up", "=Flat", "Somebody, 2024", "Cite it.", simulated=True),
        sensors=[Sensor("-5", "=beacon", numeric=True, kind="beacon", threshold=-97, lasts=5000)],
        activities=[Activity("007", "Eat"), Activity("-5", "Eat")],
        periods=pl.DataFrame(
            {"start": times[:2], "end": ends[:2], "tag": ["+A", None], "annotated": [True, False]}
        ),
        slots=pl.DataFrame({"start": times[:2], "end": ends[:2], "activity": ["007", None]}),
        zone=zone,
    )


def exported(home, kind, folder):
    with open(folder / "home.zip", "wb") as file:
        write_zip(home, file, kind)
    return folder / "home.zip"


def unpacked(home, kind, folder):
    with ZipFile(exported(home, kind, folder)) as archive:
        archive.extractall(folder / "home")
    return folder / "home"


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize("zone", [None, "UTC", "Europe/Amsterdam"])
def test_everything_comes_back(tmp_path, kind, zone):
    home = awkward_home(zone)
    back = adlbench.read(exported(home, kind, tmp_path))
    assert back == home
    assert (
        replace(back.origin, format="", report=None).__dict__
        == replace(home.origin, format="", report=None).__dict__
    )
    assert back.origin.report.is_empty()


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize(
    "folder", ["kasteren/2011-benchmark/houseB", "ucami", "casas/multiresident", "casas/cil-tm000"]
)
def test_public_homes_come_back(public_data, tmp_path, kind, folder):
    home = adlbench.read(public_data / folder)
    assert adlbench.read(exported(home, kind, tmp_path)) == home


@given(st.text("=+-@'\t\r a"))
def test_no_cell_is_a_formula_and_the_guard_comes_off(text):
    safe = spreadsheet_safe(pl.DataFrame({"name": [text]}))
    assert not safe.item().lstrip().startswith(tuple("=+-@"))
    assert safe.select(unguarded(pl.col("name"))).item() == text


RESAVED = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", ", "),
    "quotes": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
    "empty rows": lambda text: text.replace("\n", "\r\n\r\n,,\r\n"),
    "a title": lambda text: "My flat\n\n" + text.replace("start,end", "Start,END"),
    "dates": lambda text: re.sub(r"(\d{4})-04-(\d\d)T", r"\2 Apr \1 ", text),
    "no offsets": lambda text: text.replace("+02:00", ""),
    "ids as numbers": lambda text: re.sub(r"(?m)(,\d+)$", r"\1.0", text),
}


@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
def test_tables_that_a_spreadsheet_saved_again_come_back(tmp_path, resave):
    home = replace(adlbench.simulate(days=2), zone="Europe/Amsterdam")
    folder = unpacked(home, "csv", tmp_path)
    for file in folder.glob("*.csv"):
        file.write_text(resave(file.read_text()), "utf-16", newline="")
    assert adlbench.read(folder) == home


def test_a_changed_export_is_refused_with_the_line_and_reads_as_plain_tables(tmp_path):
    home = adlbench.simulate(days=2)
    folder = unpacked(home, "csv", tmp_path)
    lines = (folder / "labels.csv").read_text().splitlines(keepends=True)
    lines[2] = lines[2].replace("Use toilet", "Wash hands")
    (folder / "labels.csv").write_text("".join(lines))
    with pytest.raises(
        InputError,
        match=r"labels.csv, line 3: its activity 'Wash hands' is not the one.*leave recording.json out",
    ):
        adlbench.read(folder)
    (folder / "recording.json").unlink()
    assert adlbench.read(folder).labels.height == home.labels.height


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_damaged_export_raises_only_our_error(tmp_path, kind):
    """Each Parquet table is opened in a process of its own, which takes a while."""
    folder, rng, refused = unpacked(awkward_home("Europe/Amsterdam"), kind, tmp_path), random.Random(0), 0
    for _ in range(150 if kind == "csv" else 8):
        file = rng.choice(sorted(folder.iterdir()))
        whole = file.read_bytes()
        place = rng.randrange(len(whole))
        file.write_bytes(whole[:place] + bytes([rng.choice(b'0129",\n\0x\xff')]) + whole[place + 1 :])
        try:
            adlbench.read(folder)
        except InputError:
            refused += 1
        file.write_bytes(whole)
    assert refused
