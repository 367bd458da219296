import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

from adlbench import InputError, read
from adlbench.readers import limits, matlab, read_homes

SENSORS = """Sensor IDs are:
    [ 3]    'kettle'
    [ 7]    'door'

Start time          \tEnd time            \tID\tVal
--------------------\t--------------------\t--\t---
13-Mar-2024 06:00:00\t13-Mar-2024 12:00:00\t3\t1
13-Mar-2024 12:00:00\t13-Mar-2024 18:00:00\t7\t1
Length: 2"""
LABELS = "2: 'tea'\nStart time\tEnd time\tID\n13-Mar-2024 06:00:00\t13-Mar-2024 09:00:00\t2\n"


@pytest.mark.parametrize(
    ("folder", "home", "counts", "year"),
    [
        ("2008-houseA", None, (14, 7, 245), "2008"),
        ("2011-benchmark/houseA", None, (14, 16, 292), "2011"),
        ("2011-benchmark/houseB", None, (23, 25, 200), "2011"),
        ("2011-benchmark", "housec", (21, 17, 344), "2011"),
        ("2010-transfer", "houseA", (14, 8, 259), "2010"),
        ("2010-transfer", "houseB", (23, 8, 112), "2010"),
        ("2010-transfer", "houseC", (21, 8, 234), "2010"),
    ],
)
def test_public_houses_have_their_published_counts_and_credit(public_data, folder, home, counts, year):
    recording = read(public_data / "kasteren" / folder, home=home)
    assert (len(recording.sensors), len(recording.activities), recording.labels.height) == counts
    assert year in recording.origin.citation
    assert "MIT" in recording.origin.terms
    assert recording.origin.report["line"].is_null().all()


def test_the_2008_text_and_matlab_files_are_one_recording(public_data):
    folder = public_data / "kasteren/2008-houseA"
    assert read(folder) == read(folder / "kasterenDataset.mat") == read(*folder.glob("kasteren*.txt"))
    assert read(folder).readings.height == 1319


def test_the_2011_houses_stay_apart_without_their_folders(public_data):
    folder = public_data / "kasteren/2011-benchmark"
    homes = read_homes((path.name, path) for path in folder.glob("*/*.mat"))
    assert [home.origin.name for home in homes] == ["houseA", "houseB", "houseC"]
    assert all(home == read(folder / home.origin.name) for home in homes)


@pytest.mark.parametrize("compress", [False, True])
def test_text_and_matlab_agree_under_any_names(load, mat, compress):
    recording = load({"a": SENSORS, "b.csv": LABELS})
    assert recording == load({"c.bin": mat(compress)})
    assert [(sensor.id, sensor.name) for sensor in recording.sensors] == [("3", "kettle"), ("7", "door")]
    assert recording.labels.row(0)[:2] == (1_710_309_600_000, 1_710_320_400_000)


def test_a_footer_that_counts_other_rows_is_reported(load):
    report = load({"a.txt": SENSORS.replace("Length: 2", "Length: 5")}).origin.report
    assert report.select("line", "reason").rows() == [(9, "the footer counts 5 rows, but there are 2")]


def test_a_matlab_row_without_an_end_is_left_out(load, mat):
    rows = np.array([[739_324.0, 739_324.5, 3, 1], [739_324.5, np.nan, 3, 1]])
    recording = load({"a.mat": mat(ss={"d": rows})})
    assert recording.readings.height == 1
    assert recording.origin.report.select("line", "reason").rows() == [(2, "the end is missing")]


def test_matlab_files_that_would_crash_or_swamp_scipy_are_refused(load, mat, monkeypatch):
    good = mat()
    unknown_type = good.replace(struct.pack("<II", 9, 64), struct.pack("<II", 200, 64))
    huge_cell = good.replace(struct.pack("<IIii", 5, 8, 2, 2), struct.pack("<IIii", 5, 8, 2**15, 2**15))
    deep = 1.0
    for _ in range(30):
        deep = {"d": deep}
    bomb = zlib.compress(bytes(10**6))
    monkeypatch.setattr(matlab.limits, "MAT_BYTES", limits.MAT_BYTES._replace(most=10**5))
    for content, cause in [
        (unknown_type, "damaged"),
        (huge_cell, "damaged"),
        (good[:-9], "damaged"),
        (mat(deep=deep), "levels of arrays"),
        (good[:128] + struct.pack("<II", 15, len(bomb)) + bomb, "unpacked bytes"),
        (good[:124] + b"\x00\x02IM", "-v7"),
    ]:
        with pytest.raises(InputError, match=cause) as caught:
            load({"a.mat": content})
        assert caught.value.file == "home/a.mat"


def test_reading_text_imports_no_heavy_library(write):
    heavy = "{'numba', 'django', 'sklearn', 'scipy'} & set(sys.modules)"
    script = f"import sys, adlbench.readers as r; r.read(sys.argv[1]); print({heavy})"
    folder = write({"a.txt": SENSORS, "b.csv": "start,end,activity\n"})
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "set()\n"


def test_two_houses_in_one_folder_are_not_mixed(load):
    with pytest.raises(InputError, match="id 3 is 'oven' here and 'kettle' in another file"):
        load({"a.txt": SENSORS, "b.txt": SENSORS.replace("kettle", "oven")})
