"""Ordóñez, MIT and ARAS, on the public homes and on made-up ones."""

import random
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adlbench import read
from adlbench.errors import InputError
from adlbench.protocols import Protocol, prepare
from adlbench.readers import read_homes

SENSORS = """Start time          \tEnd time            \tLocation\tType\t\tPlace
--------------------\t--------------------\t--------\t--------\t-----
2024-03-13 07:00:00\t\t2024-03-13 07:00:09\t\tDoor\t\tPIR\t\t\tStudy\t
2024-03-13 07:01:00\t\t2024-03-13 07:02:00 \tDoor  PIR\tGarden
2024-03-13 07:03:00\t\t2024-03-13 07:04:00\t\tLarder\tMagnetic\tKitchen
"""
ADLS = """Start time          \tEnd time            \tActivity\t
--------------------\t--------------------\t--------
2024-03-13 07:00:00\t\t2024-03-13 07:05:00\t\tBaking/Tea\t\t
2024-03-13 08:00:00\t\t2024-03-13 08:05:00\t\tDigging
"""
BLOCKS = [
    "Baking,3/4/2024,7:0:5,7:30:0\n7,12\nOven,Drawer\n7:1:0,7:29:50\n7:20:0,7:29:55\n",
    "Tidying,3/4/2024,7:29:0,7:40:0\n12\nDrawer\n7:29:50\n7:29:55\n",
    "Reading,3/4/2024,23:50:0,0:20:0\n3,12\nLamp,Drawer\n23:51:0,0:5:0\n0:19:0,0:5:9\n",
    "Snacking,3/6/2024,0:0:20,0:9:0\n12\nDrawer\n23:59:40\n0:0:30\n",
]
ROOMS = "3,Study,Lamp \n7,Kitchen,Oven\n12,Kitchen,Drawer\n"
README = """Column\tSensor ID\tSensor Type\tPlace
1\t\tco4\t\tContact Sensor \tLarder Door
2 pr9 Pressure Mat Hammock
Column 21 holds the first resident.
ID\tACTIVITY
1\tOther
4\tKnitting
"""


def at(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() * 1000)


def reasons(recording):
    return " | ".join(f"{line}: {reason}" for _, line, _, reason in recording.origin.report.rows())


def homes_in(folder):
    return {home.origin.name: home for home in read_homes((path.name, path) for path in folder.iterdir())}


def seconds(count, on=0, labels="1 4"):
    return (" ".join(str(int(column == on)) for column in range(1, 21)) + f" {labels}\n") * count


def test_ordonez_a_loses_only_the_labels_that_end_before_they_start(public_data):
    home = read(public_data / "ordonez")
    assert (home.origin.name, len(home.sensors), len(home.activities)) == ("OrdonezA", 12, 9)
    assert (home.labels.height, home.readings.height) == (245, 409)
    assert home.origin.report["line"].drop_nulls().to_list() == [72, 81, 83]
    assert "Commercial" in home.origin.terms


def test_an_ordonez_sensor_is_its_location_type_and_place(load):
    home = load({"a": SENSORS, "b": ADLS})
    assert [(sensor.id, sensor.kind) for sensor in home.sensors] == [
        ("Door PIR Garden", "motion"),
        ("Door PIR Study", "motion"),
        ("Larder Magnetic Kitchen", "contact"),
    ]
    lines = SENSORS.splitlines(keepends=True)
    assert home == load({"c.csv": "".join(lines[:2] + lines[:1:-1]), "d.txt": ADLS})


@pytest.mark.parametrize(
    ("names", "homes"),
    [
        ("OrdonezA_Sensors OrdonezA_ADLs OrdonezB_Sensors OrdonezB_ADLs", ["OrdonezA", "OrdonezB"]),
        ("d a b c", ["home 1", "home 2"]),
    ],
)
def test_two_ordonez_homes_side_by_side_stay_apart(write, zipped, load, names, homes):
    texts = [SENSORS, ADLS, SENSORS.replace("2024", "2025"), ADLS.replace("2024", "2025")]
    found = homes_in(write({"all.zip": zipped(dict(zip(names.split(), texts, strict=True)))}))
    assert found == {
        homes[0]: load({"a": texts[0], "b": texts[1]}),
        homes[1]: load({"a": texts[2], "b": texts[3]}),
    }


def test_both_mit_subjects_have_their_counts_and_no_31_april(public_data):
    one, two = (read(public_data / "mit", home=f"subject{number}") for number in (1, 2))
    counts = [(len(home.sensors), len(home.activities), home.labels.height) for home in (one, two)]
    assert counts == [(72, 22, 295), (68, 24, 198)]
    assert one.readings.height == 2620
    impossible = {line for _, line, _, reason in two.origin.report.rows() if "4/31/2003" in reason}
    assert impossible >= set(range(991, 1040, 5))
    first_of_may = two.labels["start"].is_between(at("2003-05-01"), at("2003-05-02"))
    assert first_of_may.sum() == 8  # the blocks that are dated 5/1


def test_mit_events_count_once_and_cross_midnight(load):
    home = load({"a": "".join(BLOCKS), "b": ROOMS})
    assert [sensor.name for sensor in home.sensors] == ["Study: Lamp", "Kitchen: Oven", "Kitchen: Drawer"]
    assert home.readings.select("time", "end").rows() == [
        (at(f"2024-03-{on}"), at(f"2024-03-{off}"))
        for on, off in [
            ("04 23:51", "05 00:19"),
            ("04 07:01", "04 07:20"),
            ("04 07:29:50", "04 07:29:55"),
            ("05 00:05", "05 00:05:09"),
            ("05 23:59:40", "06 00:00:30"),
        ]
    ]
    assert home.labels.row(2)[:2] == (at("2024-03-04 23:50"), at("2024-03-05 00:20"))
    assert "9: this event of sensor 12 is also on line 4" in reasons(home)


@settings(max_examples=5)
@given(st.permutations(BLOCKS))
def test_the_order_and_padding_of_mit_blocks_do_not_matter(load, blocks):
    padded = "".join(blocks).replace(",", ";").replace("\n", ";;\r\n")
    assert load({"a.csv": padded}) == load({"a.csv": "".join(BLOCKS)})


def test_a_quoted_mit_name_may_hold_a_comma(load):
    home = load({"a.csv": BLOCKS[0].replace("Oven", '"Oven, small"').replace("Baking", '"Baking, bread"')})
    assert (home.sensors[0].name, home.activities[0].name) == ("Oven, small", "Baking, bread")


def test_a_mit_block_that_lost_a_line_spoils_no_other(load):
    home = load(
        {"a.csv": "".join(BLOCKS).replace("Reading,3/4/2024,23:50:0,0:20:0\n", "").replace("7,12\n", "")}
    )
    assert (home.labels.height, home.readings.height) == (3, 2)
    assert home.origin.report.filter(action="left out")["line"].to_list() == [2, 3, 4, 10, 11, 12, 13]


def test_aras_house_a_has_two_residents_for_thirty_days(public_data):
    home = read(public_data / "aras")
    assert (len(home.sensors), len(home.activities), home.residents) == (20, 27, ["1", "2"])
    assert home.periods.select("start", "end").rows() == [(at("2001-01-01"), at("2001-01-31"))]
    assert (home.labels["end"] - home.labels["start"]).sum() == 2 * 30 * 86_400_000
    assert (home.sensors[19].name, home.sensors[19].kind) == ("Fo3 Bed", "pressure")


def test_aras_days_follow_their_numbers_and_a_missing_day_is_not_idle(load):
    days = {"DAY_10.txt": seconds(86_400, 1), "DAY_9.txt": seconds(86_390) + seconds(10, 1)}
    home = load(days | {"DAY_12.txt": seconds(86_400, 1, "4 4"), "README": README})
    assert home.readings.select("time", "end").rows() == [
        (at("2001-01-09 23:59:50"), at("2001-01-11")),
        (at("2001-01-12"), at("2001-01-13")),
    ]
    assert [activity.name for activity in home.activities] == ["idle", "Knitting"]
    assert len(prepare(home, Protocol(resident="1")).truth) == 3 * 1440
    assert all(text in reasons(home) for text in ("2001-01-01", "(Other)", "days 10 and 12"))


def test_each_aras_house_is_named_by_its_own_readme(write, zipped):
    day = seconds(5, 1) + seconds(5, 2)
    found = homes_in(write({"a.zip": zipped({"A/DAY_1.txt": day, "A/README": README, "B/x": day})}))
    assert [(sensor.name, sensor.kind) for sensor in found["A"].sensors] == [
        ("co4 Larder Door", "contact"),
        ("pr9 Hammock", "pressure"),
    ]
    assert [item.name for item in (*found["B"].sensors, *found["B"].activities)] == [
        *("Sensor 1", "Sensor 2", "idle", "Activity 4")
    ]


def test_an_unreadable_aras_row_keeps_its_second(load):
    clean = load({"DAY_1.txt": seconds(9, 1) + seconds(5, 2)})
    text = "A title\n" + seconds(8, 1) + "0 1 x\n\n" + seconds(5, 2)
    for saved in (text, text.replace("\n", "\r\n"), text.replace(" ", ";").encode("utf-16")):
        home = load({"DAY_1.txt": saved})
        assert home == clean
        assert home.origin.report["line"].drop_nulls().to_list() == [1, 10]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"DAY_1.txt": seconds(5, 1), "DAY_1 (2).txt": seconds(5, 2)}, "day 1 too"),
        ({"DAY_1.txt": seconds(2 * 86_400, 1)}, "split it by day"),
        ({"DAY_1.txt": seconds(5)}, "no sensor readings"),
    ],
)
def test_aras_files_that_make_no_house_are_refused(load, files, cause):
    with pytest.raises(InputError, match=cause):
        load(files)


def damaged(text, seed):
    chance = random.Random(seed)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(text) + 1)
        insert = chance.choice(["", "\n", ",", '"', "9" * 20, "\0", "é", "٣", " ", ":", "-", "=", "\r"])
        text = text[:start] + insert + text[start + chance.choice([0, 1, 5, 60, 999]) :]
    return text


@pytest.mark.parametrize(
    "files",
    [
        {"a": SENSORS, "b": ADLS},
        {"a": "".join(BLOCKS), "b": ROOMS},
        {"DAY_1.txt": seconds(3, 1) + seconds(2, 2), "README": README},
    ],
    ids=["ordonez", "mit", "aras"],
)
@settings(max_examples=30)
@given(seed=st.integers(0, 10**6))
def test_a_damaged_file_raises_nothing_but_an_input_error(load, files, seed):
    name = list(files)[seed % 3 == 0]
    with suppress(InputError):
        assert load(files | {name: damaged(files[name], seed)}).readings.height
