"""Home Assistant's history and pyadlml's files, all made up."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adlbench.errors import InputError, NeedsAnswer
from adlbench.intervals import NEVER, on_intervals

from .test_published_layouts import at, damaged, reasons

HISTORY = """entity_id,state,last_changed
binary_sensor.door,on,2026-03-01T06:00:00.000Z
binary_sensor.door,unavailable,2026-03-01T06:10:00.000Z
binary_sensor.door,on,2026-03-01T06:11:00.000Z
binary_sensor.door,off,2026-03-01T06:20:00.250Z
sensor.power,unknown,2026-03-01T06:00:00.000Z
sensor.power,41.5,2026-03-01T06:05:00.000Z
media_player.radio,off,2026-03-01T06:00:00.000Z
media_player.radio,playing,2026-03-01T06:01:00.000Z
media_player.radio,paused,2026-03-01T06:02:00.000Z
media_player.radio,off,2026-03-01T06:03:00.000Z
climate.hall,heat,2026-03-01T06:04:00.000Z,19.5,heating,21
sensor.next_dawn,2026-03-02T05:50:00+00:00,2026-03-01T06:00:00.000Z
event.bell,2026-02-27T10:00:00.000+00:00,2026-03-01T06:00:00.000Z
event.bell,2026-03-01T06:30:00.000+00:00,2026-03-01T06:30:00.000Z
"""
DIARY = "start_time,end_time,activity\n2026-03-01 07:00,2026-03-01 07:30,Tea\n"
DEVICES = """time,device,value
01.03.2026 06:00:00.250000,0,True
01.03.2026 06:01:00.000000,0,False
01.03.2026 06:02:00.000000,1,20.5
01.03.2026 06:03:00.000000,2,wash
01.03.2026 06:04:00.000000,2,spin
"""
ACTIVITIES = "start_time,end_time,activity\n01.03.2026 06:00:00.000000,01.03.2026 06:30:00.000000,0\n"
SAVED = {
    "devices.csv": DEVICES,
    "activities.csv": ACTIVITIES,
    "device_map.csv": "id,name\n0,door\n1,warmth\n2,washer\n",
    "activity_map.csv": "id,name\n0,laundry\n",
}


def on_times(home):
    rows = zip(*on_intervals(home.readings, home.sensors, np.array([], int)), strict=True)
    return [(home.sensors[sensor].name, on, off) for sensor, on, off in rows]


def six(clock):
    return at(f"2026-03-01 06:{clock}")


def test_history_makes_up_no_change_of_state(load):
    home = load({"a": HISTORY})
    assert on_times(home) == [
        ("binary_sensor.door", six("00") - 1, six("20:00.250")),
        ("climate.hall=heat", six("04"), NEVER),
        ("event.bell", six("30"), six("30")),
        ("media_player.radio=paused", six("02"), six("03")),
        ("media_player.radio=playing", six("01"), six("02")),
        ("sensor.power", six("05"), NEVER),
    ]
    assert [sensor.id for sensor in home.sensors if sensor.numeric] == ["sensor.power"]
    assert home.origin.report.filter(action="left out")["line"].to_list() == [3, 6, 12, 13, 14]


def test_history_may_head_the_columns_that_only_climate_rows_have(load):
    wide = HISTORY.replace("last_changed", "last_changed,current_temperature,hvac_action,temperature")
    assert load({"a": wide}) == load({"a": HISTORY})


def test_a_diary_in_wall_clock_time_asks_for_the_zone(load):
    with pytest.raises(NeedsAnswer, match="zone"):
        load({"a": HISTORY, "b": DIARY})
    home = load({"a": HISTORY, "b": DIARY}, answers={"zone": "Europe/Berlin"})
    assert (home.origin.format, home.labels["start"][0]) == ("home-assistant", six("00"))


def test_a_mostly_unavailable_history_is_not_refused(load):
    gaps = "".join(f"light.desk,unavailable,2026-03-01T07:{minute:02}:00.000Z\n" for minute in range(40))
    assert load({"a": HISTORY + gaps}) == load({"a": HISTORY})


def test_a_state_ends_in_the_next_file(load):
    header, *rows = DEVICES.splitlines(keepends=True)
    assert load({"a": header + rows[4], "b": header + "".join(rows[:4])}) == load({"a": DEVICES})


@pytest.mark.parametrize("text", [HISTORY, DEVICES], ids=["history", "devices"])
@settings(max_examples=5)
@given(chance=st.randoms())
def test_the_order_of_rows_does_not_matter(load, text, chance):
    header, *rows = text.splitlines(keepends=True)
    chance.shuffle(rows)
    assert load({"a": header + "".join(rows)}) == load({"a": text})


def test_pyadlml_devices_are_boolean_numeric_or_categorical_and_named_by_the_maps(load):
    home = load(SAVED)
    assert on_times(home) == [
        ("door", six("00:00.250"), six("01")),
        ("warmth", six("02"), NEVER),
        ("washer=spin", six("04"), NEVER),
        ("washer=wash", six("03"), six("04")),
    ]
    assert ([activity.name for activity in home.activities], home.residents) == (["laundry"], [])
    assert load({"a": DEVICES, "b": ACTIVITIES}).readings.equals(home.readings)


def test_a_slip_in_a_boolean_device_is_no_state(load):
    home = load({"a": DEVICES + "01.03.2026 06:09:00.000000,0,Flase\n"})
    assert home == load({"a": DEVICES})
    assert "7: the value 'Flase'" in reasons(home)


def test_a_subject_without_labels_is_no_fault(load):
    home = load(SAVED | {"activities_subject_2.csv": "start_time,end_time,activity\n"})
    assert home == load(SAVED)


def test_a_further_column_of_devices_is_only_reported(load):
    assert load({"a": DEVICES.replace("\n", ",note\n")}) == load({"a": DEVICES})


def test_anyones_log_with_the_same_header_is_a_plain_csv(load):
    assert load({"a": "time,device,value\n2026-03-01 06:00,door,open\n"}).origin.format == "csv"


@pytest.mark.parametrize(
    ("names", "residents"),
    [("subject_1 subject_2", ["1", "2"]), ("left right", ["left", "right"]), ("week1 week2", [])],
)
def test_several_subjects_are_residents(load, names, residents):
    home = load({"devices.csv": DEVICES} | {f"activities_{name}.csv": ACTIVITIES for name in names.split()})
    assert (home.residents, home.labels.height) == (residents, len(residents) or 1)


@pytest.mark.parametrize("name", ["history", *SAVED])
@settings(max_examples=20)
@given(seed=st.integers(0, 10**6))
def test_a_damaged_file_raises_nothing_but_an_input_error(load, name, seed):
    files = SAVED if name in SAVED else {name: HISTORY}
    with suppress(InputError):
        assert load(files | {name: damaged(files[name], seed)}).readings.height
