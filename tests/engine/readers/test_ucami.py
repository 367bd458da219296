import random
import shutil

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import adlbench
from adlbench.errors import InputError
from adlbench.protocols import Protocol, prepare
from adlbench.summary import summarise

SENSORS = (
    "TIMESTAMP;OBJECT;STATE;HABITANT\n{0} 9:00:05.0;C14;Pressure;Ana \n{0} 09:00:40.0;D01;Open;Ana\n"
    "{0} 09:01:10.0;D01;Close;Ana\n"
)
PROXIMITY = "TIMESTAMP;ID;OBJECT;RSSI\n{0} 09:00:02.250;ab12;FRIDGE;-80\n{0} 09:01:02.500;ab12;FRIDGE;-99\n"
FLOOR = (
    "TIMESTAMP;DEVICE;CAPACITANCE\n{0} 09:00:31 ;02,0A;0.00,-1.00,44.00,2.00,0.00,0.00,0.00,0.00 \n"
    "{0} 09:00:32;01,03;0.00,1.00,0.00,2.00,0.00,0.00,0.00,0.00\n"
)
ACCELERATION = "TIMESTAMP;X;Y;Z\n{0} 09:00:01.020;0.5;-9.75;1.25\n{0} 09:00:01.040;0.25;-9.5;1.5\n"
ACTIVITY = (
    "DATE BEGIN;DATE END;ACTIVITY;HABITANT\n{0} 09:00:03.0;{0} 09:00:35.0;Act24;Ana\n"
    "{0} 09:00:38.0;{0} 09:01:20.0;Act02;Ana\n"
)
TRUTH = (
    "{1}-A-activity.csv;;;\nTimestamp;Act24;Act02;\n{0} 09:00:00;TRUE;FALSE;\n{0} 09:00:30;TRUE;TRUE;\n"
    "{0} 09:01:00;FALSE;TRUE;\n{0} 09:01:30;FALSE;FALSE;\n;;;\n"
)
TEMPLATE = "{1}-A-activity.csv;;\nTimestamp;ActXX;ActXX\n{0} 09:00:00;;\n{0} 09:00:30;;\n{0} 09:01:00;;\n"
TRAINING, TEST = ("2024-03-13", "2024-03-15"), "2024-03-14"
SLOTS = "time-slots training.csv"


def dated(text, day):
    return text.format(day.replace("-", "/"), day)


def path(day, kind):
    return f"Data/{'Test' if day == TEST else 'Training'}/{day}/{day}-A/{day}-A-{kind}.csv"


KINDS = {"sensors": SENSORS, "proximity": PROXIMITY, "floor": FLOOR, "acceleration": ACCELERATION}
CUP = {
    **{path(day, kind): dated(text, day) for day in (*TRAINING, TEST) for kind, text in KINDS.items()},
    **{path(day, "activity"): dated(ACTIVITY, day) for day in TRAINING},
    SLOTS: "".join(dated(TRUTH, day) for day in TRAINING),
    "results.csv": dated(TEMPLATE, TEST),
}


@pytest.fixture(scope="module")
def clean(load):
    return load(CUP)


@pytest.fixture(scope="module")
def cup(public_data):
    return adlbench.read(public_data / "ucami")


def left_out(home):
    report = home.origin.report.filter(action="left out")
    return [(file.rpartition("/")[2], line) for file, line in report.select("file", "line").rows()]


def test_the_cup_has_its_published_counts(cup):
    facts = summarise(cup)
    counts = [
        "format",
        "binary_sensors",
        "activities",
        "activity_instances",
        "periods",
        "unannotated_periods",
    ]
    assert [facts[key] for key in counts] == ["ucami", 28, 24, 169, 30, 9]
    assert facts["slots"] == {
        "annotated": 1099,
        "with_no_label": 78,
        "with_several_labels": 34,
        "unannotated": 535,
    }
    assert dict(cup.periods["tag"].value_counts().rows()) == {"morning": 10, "afternoon": 10, "evening": 10}
    instances = {each["name"]: each["instances"] for each in facts["activity_list"]}
    assert [instances[name] for name in ("Take medication", "Brush teeth", "Dressing")] == [7, 21, 15]
    assert sum(each["readings"] for each in facts["sensor_list"] if not each["numeric"]) == 2945
    assert ("2017-10-31-B-floor.csv", 7625) in left_out(cup)


def test_the_cup_is_the_same_as_loose_files_with_shuffled_rows(cup, public_data, tmp_path):
    shuffle = random.Random(0).shuffle
    for file in (public_data / "ucami").glob("*.csv"):
        shutil.copy(file, tmp_path)
    for file in (public_data / "ucami").glob("Data/**/*.csv"):
        header, *rows = file.read_bytes().splitlines()
        shuffle(rows)
        (tmp_path / file.name).write_bytes(b"\n".join([header, *rows]))
    assert adlbench.read(tmp_path) == cup


def test_sensors_have_names_kinds_and_their_numbers(clean):
    values = clean.readings.group_by("sensor").agg(pl.col("value").unique().sort()).sort("sensor")["value"]
    assert {
        s.id: (s.name, s.kind, seen) for s, seen in zip(clean.sensors, values.to_list(), strict=True)
    } == {
        "A-X": ("Acceleration X", "acceleration", [0.25, 0.5]),
        "A-Y": ("Acceleration Y", "acceleration", [-9.75, -9.5]),
        "A-Z": ("Acceleration Z", "acceleration", [1.25, 1.5]),
        "B-FRIDGE": ("Fridge beacon", "beacon", [-99, -80]),
        "C14": ("Bed", "pressure", [1]),
        "D01": ("Refrigerator", "contact", [0, 1]),
        "F-01-03": ("Floor 01,03", "floor", [2]),
        "F-02-0A": ("Floor 02,0A", "floor", [44]),
    }
    assert [(a.id, a.name) for a in clean.activities] == [
        ("Act02", "Prepare breakfast"),
        ("Act24", "Wake up"),
    ]
    assert clean.periods.select("tag", "annotated").rows() == [
        ("morning", flag) for flag in (True, False, True)
    ]


def test_beacons_and_floor_modules_go_off_when_no_longer_heard(clean):
    timeline = prepare(clean, Protocol(rules="ucami")).timeline
    marks = zip(*timeline.on_marks(), strict=True)
    first_period = {clean.sensors[s].id: (first, last) for s, first, last in marks if first <= last < 4}
    assert first_period == {"B-FRIDGE": (0, 0), "C14": (0, 3), "D01": (1, 2), "F-02-0A": (1, 1)}


def test_a_zip_and_files_under_any_names_give_the_same_home(load, zipped, clean):
    assert load({"cup.zip": zipped(CUP)}) == clean
    assert load({f"{i}.csv": text for i, text in enumerate(CUP.values())}) == clean


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("TRUE", "VERDADERO").replace("FALSE", "FALSO").replace("Timestamp", "Time"),
        lambda text: text.replace("TRUE", "1").replace("FALSE", "0").replace(";", "\t"),
        lambda text: "\n".join(";".join(row.split(";")[::-1]) for row in text.splitlines()),
        lambda text: text.replace("TIMESTAMP;OBJECT", "DATE;OBJECT").lower(),
        lambda text: "\n".join('"' + row.replace(";", '","') + '"' for row in text.splitlines()),
        lambda text: ("Exported on Monday\n\n" + text).replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_other_spellings_give_the_same_home(load, clean, respell):
    assert load({name: respell(text) for name, text in CUP.items()}) == clean


@pytest.mark.parametrize(
    ("name", "row"),
    [
        (path(TEST, "floor"), "#¡VALOR!;minutes;"),
        (path(TEST, "floor"), ";;"),
        (path(TEST, "floor"), "2024/03/14 09:00:33;01,03;1.00,2.00"),
        (path(TEST, "sensors"), "2024/03/24 09:00:50.0;D01;Open;Ana"),
        (path(TEST, "acceleration"), "soon;1;2;3"),
        (path(TRAINING[0], "activity"), "2024/03/13 09:01:25.0;2024/03/15 09:01:28.0;Act02;Ana"),
        (SLOTS, "2042/03/15 09:02:00;TRUE;FALSE;"),
        (SLOTS, "2024/03/15 09:02:00;PERHAPS;FALSE;"),
    ],
)
def test_a_bad_row_is_reported_and_changes_nothing(load, clean, name, row):
    home = load(CUP | {name: (CUP[name] + row + "\n").encode("latin-1")})
    assert home == clean
    assert left_out(home) == [(name.rpartition("/")[2], CUP[name].count("\n") + 1)]


@pytest.mark.parametrize("name", ["ground-truth.csv", "results.csv", "my entry.csv"])
def test_marks_for_the_test_days_leave_no_trace_but_a_note(load, clean, name):
    marked = dated(TEMPLATE, TEST).replace("ActXX;ActXX", "Act11;Act12").replace("0;;", "0;TRUE;FALSE")
    home = load(CUP | {name: marked})
    assert home == clean
    assert [file for file, _ in left_out(home)] == [name]


def test_a_block_with_a_mistyped_title_keeps_its_slots(load, clean):
    assert load(CUP | {SLOTS: CUP[SLOTS].replace("03-15-A", "03-13-A")}) == clean


def test_two_truths_for_one_slot_are_refused(load):
    with pytest.raises(InputError, match="this slot has other activities"):
        load(CUP | {"copy.csv": CUP[SLOTS].replace("FALSE;TRUE", "TRUE;TRUE")})


def test_without_slot_files_the_test_day_is_still_no_fold(load):
    home = load({name: text for name, text in CUP.items() if name.startswith("Data")})
    assert home.periods["annotated"].to_list() == [True, False, True]
    assert prepare(home, Protocol()).days == TRAINING


SMALL = {name: text for name, text in CUP.items() if TEST not in name and not name.endswith("15-A-floor.csv")}
JUNK = st.sampled_from(
    ["", ";", ";;;;;;", "\n", '"', ",", "9", "Z", "nan", "1e999", "\0", "é", "TRUE", "Time"]
)


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from(sorted(SMALL)), st.floats(0, 1), st.integers(0, 40), JUNK), max_size=6)
)
def test_mutated_files_give_a_task_or_an_input_error(load, edits):
    files = dict(SMALL)
    for name, where, cut, junk in edits:
        at = int(where * len(files[name]))
        files[name] = files[name][:at] + junk + files[name][at + cut :]
    try:
        home = load(files)
        summarise(home)
        task = prepare(home, Protocol(rules="ucami"))
    except InputError:
        return
    assert len(task.truth) <= 8
