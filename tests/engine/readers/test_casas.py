import contextlib
import random
from datetime import datetime, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adlbench import read
from adlbench.errors import InputError
from adlbench.protocols import Protocol, default_protocols, prepare
from adlbench.readers import read_homes, source
from adlbench.recording import Origin, Recording
from adlbench.summary import summarise

MORNING = datetime(2024, 3, 13, 7)
MORNING_MS = 1_710_313_200_000


def log(*events, separator=" ", start=MORNING):
    """Lines from (seconds, message) pairs, or from messages a minute apart."""
    timed = (event if isinstance(event, tuple) else (60 * i, event) for i, event in enumerate(events))
    return "".join(
        f"{(start + timedelta(seconds=at)).isoformat(separator)}{separator}{text}\n" for at, text in timed
    )


def labels(home):
    found = [
        (home.activities[activity].name, (start - MORNING_MS) / 1000, (end - MORNING_MS) / 1000, resident)
        for start, end, activity, resident in home.labels.rows()
    ]
    return [row[:3] if row[3] is None else row for row in found if row[0] != "idle"]


def values(home, name):
    (position,) = (i for i, sensor in enumerate(home.sensors) if sensor.id == name)
    return home.readings.filter(sensor=position)["value"].to_list()


def report(home):
    return home.origin.report.select("line", "action", "reason").rows()


CLASSIC = log(
    "M001 ON R1_Cook begin",
    "T001\t21.5",
    (120.25, "D001  OPEN\tR2_Wash begin"),
    (120.25, "M001 OFF R2_Wash end"),
    "M001 ON0 R1_Cook end",
    (240, "M002 ON R1_Cook begub"),
    "T001 ON",
    "T001 22",
    "M001 O R1_Cook end",
)
LABELLED = log(
    "Bedroom Bed ON Sleep",
    "Bedroom Bed ON Sleep",
    (60, "Hall Hall ON Other_Activity"),
    "Hall Hall OFF Other_Activity",
    (3600, "Kitchen Sink ON Cook"),
    (3660, "Kitchen Stove ON Cook"),
)
CSV_2025 = log(
    'Kitchen,ON,Cook="begin"',
    "Kitchen,ON,Cook",
    'Kitchen,OFF,Cook="end"',
    "Hall,ON",
    "Bedroom,ON,Sleep",
    "Bedroom,OFF,Sleep",
    separator=",",
)
TWO_RESIDENTS = log(
    "M01,ON,1,1", "M02,ON,2,2", "M01,OFF,1,1", "M02,OFF,2,2,1,3", "M01,ON,1,3,", "M02,ON,2,11", "M02,OFF,211",
    separator=",",
)  # fmt: skip
DIALECTS = [CLASSIC, LABELLED, CSV_2025, TWO_RESIDENTS]


def test_kyoto_has_its_published_counts_and_little_idle_time(public_data):
    home = read(public_data / "casas" / "kyoto-adlnormal")
    assert (home.readings.height, summarise(home)["activity_instances"]) == (6425, 120)
    assert [sensor.id for sensor in home.sensors if sensor.numeric] == ["AD1-A", "AD1-B", "AD1-C"]
    assert (home.origin.format, "Cook" in home.origin.citation) == ("casas", True)
    assert (prepare(home, Protocol()).truth == 0).mean() < 0.2


def test_a_home_without_labels_is_accepted(public_data):
    home = read(public_data / "casas" / "cil-tm000")
    assert (home.readings.height, len(home.sensors), home.labels.height, report(home)) == (21968, 22, 0, [])


def test_the_multiresident_sessions_are_one_home_with_five_typos(public_data):
    home = read(public_data / "casas" / "multiresident")
    assert [(file[-7:-4], line, action) for file, line, action, _ in home.origin.report.rows()] == [
        ("p03", 265, "left out"),
        ("p06", 452, "repaired"),
        ("p09", 392, "left out"),
        ("p23", 47, "repaired"),
        ("p23", 441, "repaired"),
    ]
    assert (home.residents, summarise(home)["activities"]) == (["1", "2"], 15)
    for protocol in default_protocols(home):
        task = prepare(home, protocol)
        assert len(set(task.timeline.period)) == 26
        assert (task.truth == 0).mean() < 0.2


def test_classic_faults_are_mended_or_left_out_and_reported(load):
    home = load({"data": CLASSIC})
    assert labels(home) == [("Cook", 0, 240, "R1"), ("Wash", 120.25, 120.25, "R2"), ("Cook", 240, 480, "R1")]
    assert (values(home, "M001"), values(home, "T001")) == ([1, 0, 1], [21.5, 22])
    assert [(s.kind, s.numeric, s.shared) for s in home.sensors[::3]] == [
        ("contact", False, False),
        ("temperature", True, False),
    ]
    assert report(home) == [
        (5, "repaired", "the value 'ON0' is read as ON"),
        (6, "repaired", "'begub' is read as begin"),
        (7, "left out", "its sensor is numeric, but has the value 'ON'"),
        (9, "left out", "the value 'O' is neither a number nor a known word for on or off"),
    ]


@pytest.mark.parametrize(
    ("value", "meant"),
    [("ONM026", [1]), ("OFF5", [0]), ("OF", [0]), ("OPENv", [1]), ("17.5", []), ("ONLY", [])],
)
def test_a_bad_value_never_makes_a_binary_sensor_numeric(load, value, meant):
    home = load({"data": log("M001 ON", "M001 OFF", f"M001 {value}")})
    assert (values(home, "M001"), home.sensors[0].numeric) == ([1, 0, *meant], False)
    assert [row[:2] for row in report(home)] == [(3, "repaired" if meant else "left out")]


def test_a_name_with_many_states_and_many_numbers_is_two_sensors(load):
    home = load({"data": log(*["Hall ON", "Hall 20.5", "Hall OFF"] * 6)})
    assert (values(home, "Hall"), values(home, "Hall (numeric)")) == ([1, 0] * 6, [20.5] * 6)


def test_an_item_sensor_is_on_while_its_item_is_away(load):
    assert values(load({"data": log("I01 ABSENT", "I01 PRESENT")}), "I01") == [1, 0]


def test_marks_nest_and_those_without_a_partner_are_reported(load):
    marks = (
        "Eat end,Relax begin,Eat begin,Eat begin,Eat end,Relax end,Work begin,Work begin,Work end,Work end"
    )
    home = load({"data": log(*(f"M001 ON {mark}" for mark in marks.split(",")))})
    assert labels(home) == [("Relax", 60, 300), ("Eat", 180, 240), ("Work", 360, 540), ("Work", 420, 480)]
    assert report(home) == [
        (1, "left out", "the end of 'Eat' has no begin"),
        (3, "left out", "the begin of 'Eat' has no end"),
    ]


def test_an_old_begin_does_not_pair_with_a_stray_end_days_later(load):
    home = load(
        {"data": log("M1 ON Eat begin", "M1 ON Eat begin", "M1 ON Eat end", (300_000, "M1 ON Eat end"))}
    )
    assert (labels(home), [row[0] for row in report(home)]) == ([("Eat", 60, 120)], [1, 4])


def test_a_stretch_logged_twice_counts_once_but_a_repeated_event_stays(load):
    day = log("M001 ON Eat begin", "M002 ON", (60, "M002 ON"), "M001 OFF Eat end")
    once, twice = load({"data": day}), load({"data": day + day})
    assert (once == twice, values(once, "M002"), report(once)) == (True, [1, 1], [])
    assert [row[:2] for row in report(twice)] == [(line, "left out") for line in (5, 6, 7, 8)]


def test_labels_on_every_event_become_intervals_with_idle_between(load):
    home = load({"data": LABELLED})
    assert labels(home) == [("Sleep", 0, 60), ("Cook", 3600, 3660)]
    assert [(s.id, s.shared) for s in home.sensors] == [
        (name, True) for name in ("Bedroom/Bed", "Hall", "Kitchen/Sink", "Kitchen/Stove")
    ]
    later = LABELLED.replace("03-13", "03-16")
    task = prepare(load({"data": LABELLED + later}), Protocol())
    assert (task.classes, task.truth.tolist()) == (("idle", "Cook", "Sleep"), [2, *[0] * 59, 1] * 2)


def test_the_2025_dialect_mixes_marks_and_plain_labels(load):
    home = load({"data.csv": CSV_2025})
    assert (labels(home), report(home)) == ([("Cook", 0, 120), ("Sleep", 240, 300)], [])
    assert all(sensor.shared for sensor in home.sensors)


@pytest.mark.parametrize("text", [CSV_2025, TWO_RESIDENTS, log("M001,ON", "M001,ON", separator=",")])
@pytest.mark.parametrize("separator", ["\t", " ", ";"])
def test_another_separator_gives_the_same_home(load, text, separator):
    assert load({"data": text.replace(",", separator)}) == load({"data": text})


def test_one_residents_events_do_not_interrupt_the_others_task(load):
    home = load({"p01.csv": TWO_RESIDENTS})
    assert labels(home) == [
        ("Task 1", 0, 120, "1"),
        ("Task 2", 60, 180, "2"),
        ("Task 3", 180, 240, "1"),
        ("Task 11", 300, 360, "2"),
    ]
    assert report(home) == [(7, "repaired", "'211' is read as resident 2 and task 11")]
    assert not any(sensor.shared for sensor in home.sensors)


@pytest.mark.parametrize(
    ("stamp", "milliseconds"),
    [
        ("2024-03-13 07:00:01.", 1000),
        ("2024-03-13\t07:00:01.5", 1500),
        ("2024-03-13 07:00:01.0125", 1013),
        ("2024-03-13 07:00:01.999999", 2000),
        ("2024-03-13 07:00:01.123456789", 1123),
        (" 2024-03-13  7:00:01,25", 1250),
        ("2024-03-13 07:00:01 PM", 43_201_000),
        ("2024-02-30 07:00:01", None),
        ("2023-02-29 07:00:01", None),
        ("2024-03-00 07:00:01", None),
        ("2024-00-01 07:00:01", None),
        ("2023-15-01 07:00:01", None),
        ("2024-03-13 07:61:01", None),
        ("024-03-13 07:00:01", None),
        ("2042-03-13 07:00:01", None),
    ],
)
def test_times_are_read_to_the_millisecond_or_reported(load, stamp, milliseconds):
    home = load({"data": log(*["M001 ON"] * 3) + f"{stamp} M002 ON\n"})
    times = (home.readings.filter(sensor=1)["time"] - MORNING_MS).to_list()
    assert (times, len(report(home))) == (([], 1) if milliseconds is None else ([milliseconds], 0))


def days(first, count, sensor="M001"):
    events = ((hour * 3600, f"{sensor} {'OFF' if hour % 2 else 'ON'}") for hour in range(24 * count))
    return log(*events, start=MORNING + timedelta(first))


def test_long_files_side_by_side_are_homes_unless_one_carries_on_another(write, zipped):
    files = {"elm.txt": days(0, 3), "elm-2.txt": days(3, 3), "oak.txt": days(0.3, 3), "yew.txt": days(40, 3)}
    homes = read_homes([("all.zip", write({"all.zip": zipped(files)}) / "all.zip")])
    assert {home.origin.name: home.readings.height for home in homes} == {"elm": 144, "oak": 72, "yew": 72}


def test_an_activity_may_end_in_the_next_file(load):
    home = load({"a.txt": log("M001 ON Sleep begin"), "b.txt": log((600, "M001 OFF Sleep end"))})
    assert (labels(home), report(home)) == ([("Sleep", 0, 600)], [])


def test_a_copy_of_a_file_adds_nothing(load):
    assert load({"a.txt": CLASSIC, "b.txt": CLASSIC}) == load({"a.txt": CLASSIC})


def test_labels_may_come_in_a_table_of_their_own(load):
    table = "start,end,activity\n2024-03-13 07:00,2024-03-13 07:01,Tea\n"
    assert labels(load({"data.txt": log("M001 ON", "M001 OFF"), "diary.csv": table})) == [("Tea", 0, 60)]


def test_readings_in_a_table_join_those_of_the_log(load):
    table = "time,sensor,value\n2024-03-13 07:00:00,M001,on\n2024-03-13 07:05:00,m001,on\n"
    assert values(load({"data.txt": log("M001 ON", "M001 OFF"), "extra.csv": table}), "M001") == [1, 0, 1]


def test_a_title_and_numbers_from_a_spreadsheet_change_nothing(load):
    saved = "Session 1,,,,,\n" + TWO_RESIDENTS.replace(",1,", ",1.0,").replace(",2\n", ",2.0\n")
    assert load({"p01.csv": saved}) == load({"p01.csv": TWO_RESIDENTS})


@pytest.mark.parametrize("separator", " ,\t")
def test_a_log_may_break_off_anywhere_in_a_line(load, separator):
    text = log(*[f"M001{separator}{state}" for state in ["ON", "OFF"] * 3], separator=separator)
    last = text.rindex("2024")
    for cut in range(last + 1, len(text) - len("FF\n")):
        home = load({"data": text[:cut]})
        assert values(home, "M001") == [1, 0, 1, 0, 1]
        assert [row[0] for row in report(home)] == [6]


def test_a_labelled_log_that_is_mostly_unreadable_is_refused_with_the_causes(load):
    text = log("M001 ON Cook begin", "M001 OFF Cook end", *["M001 ON"] * 5).replace("07:0", "77:0")
    with pytest.raises(InputError, match=r"7 of its 10 rows cannot be read \(line 3: .* not a valid date"):
        load({"data": log("M001 ON Cook begin", "M001 OFF Cook end") + text})


def test_a_table_with_a_header_is_not_casas(load):
    home = load({"data.csv": "date,time,sensor,value\n" + log("M1,ON", "M1,OFF", "M1,ON", separator=",")})
    assert home.origin.format == "csv"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_blocks_change_neither_text_nor_line_numbers(load, monkeypatch, encoding):
    text = CLASSIC.replace("D001", "Küchentür").replace("\n", "\r\n\r\n")
    whole = load({"data": text})
    monkeypatch.setattr(source, "BLOCK_BYTES", 150)
    cut = load({"data": text.encode(encoding)})
    assert (cut == whole, report(cut)) == (True, report(whole))
    assert [row[0] for row in report(cut)] == [9, 11, 13, 17]


@pytest.mark.parametrize("text", [*DIALECTS, CLASSIC * 2])
def test_the_order_of_rows_changes_nothing(load, text):
    lines, expected = text.splitlines(keepends=True), load({"data": text})
    for seed in range(5):
        random.Random(seed).shuffle(lines)
        assert load({"data": "".join(lines)}) == expected


@settings(max_examples=50, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.integers(0, 3), st.integers(0, 2), st.sampled_from([None, 4, 5]))
    )
)
def test_readings_are_sorted_on_all_columns(rows):
    table = pl.DataFrame(
        rows, {"sensor": pl.String, "time": pl.Int64, "value": pl.Int64, "end": pl.Int64}, orient="row"
    )
    readings = Recording.build(table, pl.DataFrame(), Origin("test")).readings
    assert readings.equals(readings.sort(readings.columns))
    assert sorted(readings.drop("sensor").rows(), key=str) == sorted(
        ((time, float(value), end) for _, time, value, end in rows), key=str
    )


SCRAPS = [
    b"",
    b"\n",
    b"\r",
    b" ",
    b",",
    b'"',
    b"=",
    b"\0",
    b"\xff",
    b"9",
    b".",
    b"nan",
    b" end",
    b"R3_",
    b"x" * 300,
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.sampled_from(DIALECTS),
    st.lists(
        st.tuples(st.integers(0, 400), st.integers(0, 12), st.sampled_from(SCRAPS)), min_size=1, max_size=4
    ),
    st.booleans(),
)
def test_mutated_files_raise_only_our_error(load, text, edits, beside_the_original):
    data = text.encode()
    for at, length, scrap in edits:
        data = data[:at] + scrap + data[at + length :]
    with contextlib.suppress(InputError):
        assert load({"data": data} | ({"more": text} if beside_the_original else {})).readings.height
