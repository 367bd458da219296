import pickle
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adlbench import InputError
from adlbench.clock import HOUR, iso_times
from adlbench.errors import NeedsAnswer

EVENTS = """time,sensor,value
2024-03-12 07:00:05,Küche,on
2024-03-12 07:10:00,Küche,off
2024-03-13 00:30:00,Heat,21.5
2024-03-13 12:15:00,Küche,on
2024-03-14 19:45:30,Heat,-3.25
2024-03-14 19:50:00,Küche,off
"""
LABELS = """start,end,activity
2024-03-12 07:00:00,2024-03-12 07:20:00,Café
2024-03-13 23:00:00,2024-03-14 06:30:00,Sleep
2024-03-14 19:40:00,2024-03-14 20:00:00,Café
"""


def respell(text, spell):
    return re.sub(r"\d{4}-\d\d-\d\d [\d:]{8}", lambda found: spell(datetime.fromisoformat(found[0])), text)


def reasons(recording):
    return recording.origin.report.select("line", "action", "reason").rows()


@pytest.fixture(scope="module")
def clean(load):
    return load({"events.csv": EVENTS, "labels.csv": LABELS})


def test_a_clean_pair_of_files(clean):
    assert [(sensor.name, sensor.numeric) for sensor in clean.sensors] == [("Heat", True), ("Küche", False)]
    assert clean.readings["value"].to_list() == [21.5, -3.25, 1, 0, 1, 0]
    assert clean.labels.row(0) == (1_710_226_800_000, 1_710_228_000_000, 0, None)
    assert (clean.zone, clean.origin.name, clean.origin.format, reasons(clean)) == (None, "home", "csv", [])


SAVINGS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "stray spaces": lambda text: text.replace(",", " ,\u00a0 "),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "title and blank rows": lambda text: "My flat, March\n,,\n" + text.replace("\n", "\r\n\r\n,,\r\n"),
    "old line ends": lambda text: text.replace("\n", "\r"),
    "notes over two lines": lambda text: text.replace("\n", ',"a, ""b""\nc"\n').replace("\nc", "", 1),
    "an open quote": lambda text: text.replace("\n", ",x\n").replace(",x", ',"x', 2),
    "other words": lambda text: (
        text.replace("time,sensor,value", "Timestamp,DEVICE,State")
        .replace("start,end,activity", "Start Time,end_time,Label")
        .replace(",on", ",OPEN")
        .replace(",off", ",False")
    ),
    "date columns": lambda text: (
        respell(text, "{:%d.%m.%Y,%H:%M:%S}".format)
        .replace("time,", "date,time,")
        .replace("start,end", "start date,start time,end date,end time")
    ),
    "epoch seconds": lambda text: respell(text, lambda t: f"{t.replace(tzinfo=UTC).timestamp():.0f}"),
    "epoch milliseconds": lambda text: respell(text, lambda t: f"{t.replace(tzinfo=UTC).timestamp():.0f}000"),
    **{
        encoding: lambda text, encoding=encoding: text.encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")
    },
    **{
        pattern: lambda text, pattern=pattern: respell(text, lambda time: time.strftime(pattern))
        for pattern in (
            "%Y-%m-%dT%H:%M:%S.000",
            "%Y/%m/%d %H:%M:%S",
            "%d/%m/%Y %H:%M:%S",
            "%m/%d/%y %I:%M:%S %p",
            "%d %B %Y %H.%M.%S",
            '"%a, %b %d, %Y %H:%M:%S"',
            "%Y%m%dT%H%M%S",
        )
    },
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_files_as_people_save_them_equal_clean_ones(load, clean, saving):
    assert load({"z": SAVINGS[saving](EVENTS), "a.txt": SAVINGS[saving](LABELS)}) == clean


@settings(max_examples=10)
@given(st.permutations(EVENTS.splitlines()[1:]), st.integers(0, 6), st.integers(0, 2))
def test_rows_may_come_in_any_order_over_files_that_overlap(load, clean, rows, cut, overlap):
    halves = {"1.csv": rows[: cut + overlap], "2.csv": rows[cut:]}
    files = {name: "\n".join(["time,sensor,value", *half]) for name, half in halves.items()}
    assert load(files | {"labels.csv": LABELS}) == clean


def test_a_name_in_another_case_is_repaired(load, clean):
    recording = load({"e.csv": EVENTS.replace("Küche", "KÜCHE", 1), "l.csv": LABELS})
    assert recording == clean
    assert reasons(recording) == [(2, "repaired", "'KÜCHE' is read as 'Küche'")]


def test_intervals_with_one_date_may_run_past_midnight(load):
    recording = load({"a.csv": "date,start,end,sensor\n2024-03-12,23:00,7:00,bed\n"})
    _, start, value, end = recording.readings.row(0)
    assert (end - start, value, recording.labels.height) == (8 * HOUR, 1, 0)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("2024-02-30 07:00:00,2024-03-12 08:00:00,Nap", "'2024-02-30 07:00:00' is not a valid date"),
        ("2024-03-12 09:00:00,2024-03-12 08:00:00,Nap", "ends before it starts"),
        ("2024-03-12 07:00:00,2025-03-12 08:00:00,Nap", "mistyped"),
        ("2023-03-12 07:00:00,2024-03-12 08:00:00,Nap", "mistyped"),
        ("2042-03-12 07:00:00,2042-03-12 08:00:00,Nap", "mistyped"),
        ("0224-03-12 07:00:00,2024-03-12 08:00:00,Nap", "before 1900"),
        ("2024-03-12 07:00:00,,Nap", "the end is missing"),
        ("2024-03-12 07:00:00,2024-03-12 08:00:00,", "the activity is missing"),
        ("2024-03-12 07:00:00,2024-03-12 08:00:00,Wash, dry", "more fields"),
    ],
)
def test_a_bad_row_is_left_out_with_its_line_and_reason(load, clean, row, reason):
    recording = load({"e.csv": EVENTS, "l.csv": f"{LABELS}\n{row}\n"})
    [(file, line, action, said)] = recording.origin.report.rows()
    assert (recording, file, line, action) == (clean, "home/l.csv", 6, "left out")
    assert reason in said


def test_a_second_visit_months_later_is_kept(load):
    files = {"e.csv": EVENTS, "l.csv": LABELS}
    later = {f"later-{name}": text.replace("-03-", "-11-") for name, text in files.items()}
    assert load(files | later).labels.height == 6


def test_a_mostly_unreadable_file_is_refused_with_the_first_causes(load):
    with pytest.raises(InputError, match=r"4 of its 6 rows.*line 2: the value 'n/a'") as caught:
        load({"e.csv": re.sub(",o.*", ",n/a", EVENTS)})
    assert (caught.value.file, caught.value.line) == ("home/e.csv", 2)


def test_an_open_day_and_month_order_is_asked(load):
    files = {"e.csv": "time,sensor,value\n01/02/2024 08:00,door,on\n02/02/2024 08:00,door,off\n"}
    with pytest.raises(NeedsAnswer) as caught:
        load(files)
    question = pickle.loads(pickle.dumps(caught.value)).question
    assert (question.id, question.choices) == ("date_order:home/e.csv", ("day-first", "month-first"))
    for answers, date in [({question.id: "day-first"}, "02-01"), ({"date_order": "month-first"}, "01-02")]:
        times = load(files, answers=answers).readings["time"].to_numpy()
        assert iso_times(times, None)[0] == f"2024-{date}T08:00:00"
    with pytest.raises(InputError, match="must be one of"):
        load(files, answers={"date_order": "yes"})


@pytest.mark.parametrize(
    "dates", [[f"03/{day:02}/2024" for day in range(1, 13)] + ["13/03/2024"], ["24-03-13", "24-03-14"]]
)
def test_a_slip_or_a_short_year_does_not_settle_the_order(load, dates):
    with pytest.raises(NeedsAnswer):
        load({"e.csv": "time,sensor,value\n" + "".join(f"{date} 08:00,door,on\n" for date in dates)})


def test_an_open_decimal_mark_is_asked(load):
    files = {"e.csv": "time;sensor;value\n2024-03-12 08:00;power;1,234\n"}
    with pytest.raises(NeedsAnswer, match="decimal mark"):
        load(files)
    assert load(files, answers={"decimal_mark": "comma"}).readings["value"].to_list() == [1.234]


@pytest.mark.parametrize("zone", ["Europe/Madrid", "America/Chicago", "Asia/Kathmandu", "Asia/Tokyo"])
def test_offsets_give_utc_and_a_zone_that_shows_the_same_clock(load, zone):
    moments = [datetime(2024, 3, day, 12, tzinfo=ZoneInfo(zone)) for day in (1, 15, 31)]
    events = "time,sensor,value\n" + "".join(f"{moment.isoformat()},door,1\n" for moment in moments)
    recording = load({"e.csv": events, "l.csv": "start,end,activity\n2024-03-31 12:00,2024-03-31 13:00,Nap"})
    times = recording.readings["time"].to_numpy()
    assert times.tolist() == [moment.timestamp() * 1000 for moment in moments]
    assert iso_times(times, recording.zone).to_list() == [moment.isoformat() for moment in moments]
    assert recording.labels["start"][0] == times[-1]


def test_utc_events_beside_wall_clock_labels_need_the_zone(load, clean):
    files = {"e.csv": respell(EVENTS, "{:%Y-%m-%dT%H:%M:%S}Z".format), "l.csv": LABELS}
    with pytest.raises(NeedsAnswer, match="time zone"):
        load(files)
    recording = load(files, answers={"zone": "europe/amsterdam"})
    assert (recording.zone, recording.readings.rows()) == ("Europe/Amsterdam", clean.readings.rows())
    assert recording.labels["start"].equals(clean.labels["start"] - HOUR)
    with pytest.raises(InputError, match="no time zone 'Mars'"):
        load(files, answers={"zone": "Mars"})


def test_two_stray_quotes_do_not_swallow_the_rows_between(load):
    events = EVENTS.replace("Küche,on", '"Küche,on', 1).replace("Heat,21.5", 'Heat",21.5')
    assert load({"e.csv": events}).readings.height == 6


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("临救怖估", "utf-8"), ("Baño", "cp1252"), ("Døren", "cp1252"), ("Кухня", "cp1251")],
)
def test_names_survive_their_encoding(load, name, encoding):
    events = "time,sensor,value\n" + f"2024-03-12 07:00:05,{name},on\n" * 9
    assert load({"e.csv": events.encode(encoding)}).sensors[0].name == name


@pytest.mark.parametrize(
    "spelling", ["Küche.", "Ｋüｃｈｅ", "Ku\u0308che", "Küche\0", "\x1b[32mKüche\x1b[0m"]
)
def test_a_stray_mark_makes_no_new_sensor(load, clean, spelling):
    assert load({"e.csv": EVENTS.replace("Küche", spelling, 1), "l.csv": LABELS}) == clean


def test_labels_of_another_year_are_refused(load):
    with pytest.raises(InputError, match="labels begin on 2023-03-12 and the sensor readings on 2024-03-12"):
        load({"e.csv": EVENTS, "l.csv": LABELS.replace("2024", "2023")})


def test_dates_without_times_are_refused(load):
    with pytest.raises(InputError, match="'2024-03-12' is not a valid date and time"):
        load({"e.csv": respell(EVENTS, "{:%Y-%m-%d}".format)})


def test_intervals_with_values_are_on_only_where_they_say_so(load):
    rows = "".join(f"2024-03-12 07:00,2024-03-12 08:00,{row}\n" for row in ("a,on", "b,off", "c,19.5"))
    recording = load({"e.csv": "start,end,sensor,state\n" + rows})
    assert [(sensor.id, sensor.numeric) for sensor in recording.sensors] == [("a", False), ("c", True)]
    assert recording.readings["end"].is_null().to_list() == [False, True]


@pytest.mark.parametrize("usual", ["", ".250", ".250000", ".25"])
@pytest.mark.parametrize("zone", ["", "Z"])
def test_a_late_time_with_another_number_of_decimals_is_read_exactly(load, usual, zone):
    late = {"": 0, ".5": 500, ".125": 125, ".1256": 126, ".125600": 126, ".999999999": 1000}
    stamps = [f"07:00:00{usual}"] * 120 + [f"08:0{i}:00{fraction}" for i, fraction in enumerate(late)]
    rows = "".join(f"2024-03-13T{stamp}{zone},door,on\n" for stamp in stamps)
    times = load({"events.csv": "time,sensor,value\n" + rows}).readings["time"].tail(len(late))
    assert (times - 1_710_316_800_000).to_list() == [60_000 * i + ms for i, ms in enumerate(late.values())]
