"""Tables in a layout of their owner's: asked about, or told from their shape."""

import json
import pickle
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adlbench import InputError
from adlbench.clock import MINUTE
from adlbench.errors import NeedsAnswer
from adlbench.readers.columns import ROLES

ROWS = """2024-03-12 07:00:00,door,on
2024-03-12 07:10:00,door,off
2024-03-12 08:00:00,tap,on
2024-03-12 08:05:00,tap,off
"""
ODD = "Flat 3\nMoment,Gizmo,Doing\n" + ROWS
MAPPING = {"time": "Moment", "sensor": "gizmo", "value": 3}


@pytest.fixture(scope="module")
def clean(load):
    return load({"e.csv": "time,sensor,value\n" + ROWS})


@pytest.fixture(scope="module")
def asked(load):
    def asked(files, **answers):
        with pytest.raises(NeedsAnswer) as caught:
            load(files, answers=answers)
        return pickle.loads(pickle.dumps(caught.value)).question

    return asked


def spans(recording):
    first, names = recording.readings["time"].min(), [activity.name for activity in recording.activities]
    rows = recording.labels.select("activity", "start", "end").rows()
    return [(names[which], (start - first) / MINUTE, (end - first) / MINUTE) for which, start, end in rows]


@pytest.mark.parametrize("text", [ODD, ODD.replace(",", ";"), ROWS, ROWS.replace(",", "|")])
def test_unknown_columns_are_asked_with_a_preview_and_a_guess_that_reads_them(load, asked, clean, text):
    question = asked({"e.csv": text})
    assert (question.id, question.preview[-1]["cells"][-2:]) == ("columns:home/e.csv", ["tap", "off"])
    assert load({"e.csv": text}, answers={question.id: question.guess}) == clean


@pytest.mark.parametrize("key", ["columns", "columns:e.csv", "columns:home/e.csv"])
def test_a_mapping_is_for_all_files_or_for_one_by_the_end_of_its_name(load, clean, key):
    assert load({"e.csv": ODD}, answers={key: MAPPING}) == clean


def test_each_file_takes_the_first_mapping_of_a_list_that_fits(load):
    files = {"e.csv": ODD, "l.csv": "a,b,c\n2024-03-12 07:00,2024-03-12 07:30,Wash\n"}
    answers = {"columns": [{"start": "a", "end": "b", "activity": "c"}, MAPPING | {"value": "Doing"}]}
    assert spans(load(files, answers=answers)) == [("Wash", 0, 30)]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (MAPPING | {"time": "Clock"}, "no column 'Clock'"),
        (MAPPING | {"value": 9}, "no column 9"),
        (MAPPING | {"value": 1}, "only one role"),
        (MAPPING | {"header": 99}, "line 99"),
        ({"sensor": 2}, "column for the time"),
        ({"time": "Gizmo", "sensor": "Moment"}, "'door' is not a valid date"),
        ({"time": "Moment", "activity": "Gizmo"}, "no sensor readings"),
    ],
)
def test_a_wrong_mapping_comes_back_with_its_reason(asked, answer, reason):
    question = asked({"e.csv": ODD}, columns=answer)
    assert reason in question.problem
    assert question.preview
    assert question.guess.items() >= {k: v for k, v in answer.items() if k == "time"}.items()


def test_a_skipped_file_is_reported_and_the_only_one_cannot_be_skipped(load, asked, clean):
    recording = load({"e.csv": "time,sensor,value\n" + ROWS, "x/odd.csv": ODD}, answers={"columns": "skip"})
    assert recording == clean
    assert recording.origin.report.rows() == [("home/x/odd.csv", None, "left out", "skipped, as asked")]
    assert "no sensor readings" in asked({"e.csv": ODD}, columns="skip").problem


def test_unknown_states_are_asked_but_one_slip_is_only_reported(load, asked, clean):
    text = "time,sensor,value\n" + ROWS.replace("tap,on", "tap,Running").replace("tap,off", "tap,still")
    files = {"e.csv": text + "2024-03-12 09:00:00,tap,fault\n"}
    assert asked(files).guess == dict.fromkeys(["Running", "fault", "still"])
    recording = load(files, answers={"states": {"running": "on", "still": "off", "fault": "leave out"}})
    assert recording == clean
    assert recording.origin.report["line"].to_list() == [6]
    assert load({"e.csv": f"time,sensor,value\n{ROWS}2024-03-12 09:00:00,tap,ofg\n"}) == clean


ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 4)
    | st.floats()
    | st.sampled_from(["skip", "on", "Gizmo", "\0"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*ROLES, "sensors", "header", "?"]), inner, max_size=4)
    ),
    max_leaves=6,
)
PLAUSIBLE = st.fixed_dictionaries(
    {"time": st.integers(1, 3)},
    optional={role: st.integers(1, 3) for role in ("sensor", "value", "activity", "date", "header")}
    | {"sensors": st.lists(st.integers(1, 3), max_size=2)},
)


@settings(max_examples=150, derandomize=True)
@given(st.dictionaries(st.sampled_from(["columns", "columns:e.csv", "states", "zone"]), ANYTHING | PLAUSIBLE))
def test_answers_of_any_shape_raise_only_our_error(load, answers):
    with suppress(InputError):
        assert load({"e.csv": ODD}, answers=answers).readings.height


def test_a_column_for_each_sensor_gives_its_changes_and_labels_hold_until_the_next_row(load):
    rows = ["0;0;Sleep", "0;0;Sleep", "1;0;Wash", "1;0;Wash", "1;0;", "0;1;Wash", "0;1;"]
    text = "Time;Door;Tap;Activity\n" + "".join(f"2024-03-12 07:0{i};{row}\n" for i, row in enumerate(rows))
    recording = load({"w.csv": text + "soon;1;1;Wash\n"})
    door = recording.readings.filter(sensor=0).select("time", "value").rows()
    changes = [(t - door[0][0], v) for (_, before), (t, v) in pairwise(door) if v != before]
    assert changes == [(2 * MINUTE, 1), (5 * MINUTE, 0)]
    assert spans(recording) == [("Sleep", 0, 2), ("Wash", 2, 4), ("Wash", 5, 6)]
    assert recording.origin.report["line"].drop_nulls().to_list() == [9]


def test_a_column_of_ids_is_not_taken_for_a_sensor(asked):
    text = "time,node,level\n2024-03-12 07:00,12,1\n2024-03-12 07:01,14,0\n"
    assert asked({"e.csv": text}).key == "columns"


def test_a_label_that_only_describes_its_sensor_is_not_taken_for_an_activity(asked):
    rows = "".join(f"{row},{'Contact' if 'door' in row else 'Flow'}\n" for row in ROWS.splitlines())
    assert asked({"e.csv": "time,sensor,value,class\n" + rows}).key == "columns"


@settings(max_examples=5, derandomize=True)
@given(st.permutations(range(4)))
def test_a_label_on_each_event_spans_its_run_in_any_order_of_rows(load, clean, order):
    rows = [f"{row},{label}" for row, label in zip(ROWS.splitlines(), ["Go", "Go", "", "Go"], strict=True)]
    recording = load({"e.csv": "\n".join(["time,sensor,value,activity", *(rows[i] for i in order)])})
    assert recording.readings.equals(clean.readings)
    assert spans(recording) == [("Go", 0, 10), ("Go", 65, 65)]


@pytest.mark.parametrize("first", [datetime(2024, 10, 26, 23, 10), datetime(2024, 3, 30, 23, 10)])
def test_a_wall_clock_file_over_a_clock_change_equals_one_with_offsets(load, first):
    zone = ZoneInfo("Europe/Amsterdam")
    times = [(first.replace(tzinfo=UTC) + timedelta(minutes=25 * i)).astimezone(zone) for i in range(10)]

    def files(spell):
        events = "".join(f"{spell(time)},door,{i % 2}\n" for i, time in enumerate(times))
        labels = "".join(f"{spell(times[i])},{spell(times[i + 1])},Nap\n" for i in (0, 4, 8))
        return {"e.csv": "time,sensor,value\n" + events, "l.csv": "start,end,activity\n" + labels}

    wall, answers = files("{:%Y-%m-%d %H:%M}".format), {"zone": zone.key}
    assert load(wall, answers=answers) == load(files(datetime.isoformat), answers=answers)
    if first.month == 10:
        with pytest.raises(NeedsAnswer, match="clocks seem to go back"):
            load(wall)
    else:
        assert load(wall).readings.height == 10


def test_the_command_line_shows_a_mapping_that_it_then_takes(write):
    folder = write({"e.csv": ODD})
    command = [Path(sys.executable).with_name("adlbench"), "inspect", folder, "--json"]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 2
    [example] = [line for line in refused.stderr.splitlines() if line.lstrip().startswith("{")]
    (mapping := folder.parent / "mapping.json").write_text(example, "utf-8-sig")
    assert json.loads(subprocess.check_output([*command, "--mapping", mapping]))["sensors"] == 2
