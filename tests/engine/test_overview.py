from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adlbench.clock import DAY, HOUR, MINUTE
from adlbench.errors import InputError
from adlbench.overview import lanes, store
from adlbench.overview.build import build
from adlbench.periods import RowErrors, corrected, parse_time, periods_of
from adlbench.recording import Sensor
from tests.homes import at, make_home

T = at("1 00:00")
WEEK = [(T + day * DAY + 8 * HOUR, T + day * DAY + 9 * HOUR, "eat") for day in range(8)]


def ticking(name, days):
    return [(T + hour * HOUR, T + hour * HOUR + 1000, name) for hour in range(24 * 8) if hour // 24 in days]


def found(home):
    groups = build(home).findings
    return {(group["kind"], item["subject"]): item for group in groups for item in group["items"]}


def lane(home, start, end):
    return lanes.timeline(build(home), lanes.Window(start, end), [0])["lanes"][-1]


def test_time_and_firings_go_to_the_later_label_and_count_only_in_periods():
    labels = [(at("1 08:00"), at("1 10:00"), "cook"), (at("1 09:00"), at("1 09:30"), "phone")]
    labels.append((at("1 11:00"), at("1 12:00"), "cook"))
    firings = [
        (at(time), at(time) + 1, "tap") for time in ("1 07:00", "1 08:10", "1 09:10", "1 09:30", "1 10:30")
    ]
    overview = build(make_home(labels, firings))
    assert overview.classes == ["idle", "cook", "phone"]
    assert overview.labels.tolist() == [[0, 2, 1]]
    assert (overview.median / MINUTE).tolist() == [[0, 90, 30]]
    assert (overview.held.sum(axis=2) / MINUTE).tolist() == [[60, 150, 30]]
    assert np.flatnonzero(overview.held[0, 2]).tolist() == [18]
    assert overview.firings.tolist() == [[[1, 2, 1]]]


def test_a_period_that_is_not_annotated_is_not_idle_time():
    periods = pl.DataFrame(
        {"start": [T, T + DAY], "end": [T + 10 * HOUR, T + 2 * DAY], "annotated": [True, False]}
    )
    overview = build(make_home(WEEK[:1], ticking("tap", [0, 1]), periods=periods))
    assert (overview.held.sum(axis=2) / HOUR).tolist() == [[9, 1]]
    assert overview.firings.sum() == 10


def test_the_time_of_day_is_on_the_homes_clock():
    overview = build(make_home(WEEK, ticking("tap", [0]), zone="Asia/Kathmandu"))  # UTC + 5:45
    assert (overview.held[0, 1, 26:31] / 8 / MINUTE).tolist() == [0, 15, 30, 15, 0]


def test_each_resident_has_a_lane_and_figures_of_their_own():
    home = make_home([(T, T + HOUR, "cook"), (T + MINUTE, T + 2 * HOUR, "read")], ticking("tap", [0]))
    overview = build(replace(home, labels=home.labels.with_columns(resident=pl.Series(["1", "2"]))))
    assert (overview.held.sum(axis=2) / MINUTE).tolist() == [[60, 60, 0], [1, 0, 119]]
    shown = lanes.timeline(overview, lanes.Window(T, T + DAY), [])["lanes"]
    assert [(each["name"], each["label"]) for each in shown] == [("Resident 1", [1]), ("Resident 2", [2])]


def test_a_healthy_home_has_no_findings_and_a_faulty_one_has_each():
    assert not found(make_home(WEEK, ticking("tap", range(8))))
    intervals = [*ticking("tap", range(8)), *ticking("dies", range(3)), (T + DAY, T + 4 * DAY, "jams")]
    events = [(T, "off", 0), *((T + n * 8 * HOUR, "flat", 21) for n in range(24))]
    labels = [*WEEK, (T + 5 * HOUR, T + 6 * HOUR, "iron")]
    faults = found(make_home(labels, intervals, events, sensors=[Sensor("flat", "flat", numeric=True)]))
    assert {key: item["text"] for key, item in faults.items()} == {
        ("silent", "dies"): "is silent for 4.4 days",
        ("silent", "off"): "never turns on",
        ("stuck", "jams"): "stays on for 3.0 days",
        ("stuck", "flat"): "reports 21 all 24 times",
        ("rare", "iron"): "has 1 label, on one day only",
    }


def test_what_a_sensor_does_after_the_last_period_is_no_finding():
    labels = [(T + hour * HOUR, T + hour * HOUR + MINUTE, "eat") for hour in range(0, 72, 6)]
    intervals = [*ticking("tap", range(8)), *ticking("door", range(3)), (T + 3 * DAY, T + 7 * DAY, "lid")]
    assert not found(make_home(labels, intervals))


def test_a_gap_of_the_whole_home_is_not_blamed_on_its_sensors():
    [(key, gap)] = found(make_home(WEEK, ticking("tap", [0, 1, 2, 6, 7]))).items()
    assert (key, gap["start"], gap["end"]) == (("gap", "No sensor"), T + 3 * DAY, T + 6 * DAY)


@pytest.mark.parametrize(
    "parts", [([], ticking("tap", [0])), (WEEK, []), ([(T, T + 1, "Idle")], [(T, T, "tap")])]
)
def test_a_home_without_labels_or_sensors_is_stored_and_shown(parts, tmp_path):
    overview = build(make_home(*parts))
    with (tmp_path / "overview").open("w+b") as file:
        store.save(overview, file)
        file.flush()
        loaded = store.load(file)
    window, sensors = lanes.Window(overview.start, overview.end), range(len(overview.sensors))
    assert len(lanes.timeline(loaded, window, sensors)["lanes"]) == 1
    assert lanes.timeline(loaded, window, sensors) == lanes.timeline(overview, window, sensors)


def test_a_close_window_has_single_events_and_those_that_reach_into_it():
    home = make_home(WEEK, events=[(T, "tap", 1), (T + 20, "tap", 0), (T + 30, "tap", 1), (T + 31, "tap", 0)])
    assert lane(home, T + 10, T + 40) == {"name": "tap", "kind": "on", "start": [-10, 20], "end": [10, 21]}
    assert lane(home, T + 21, T + 30)["start"] == []


windows = st.tuples(st.integers(0, 2**32), st.integers(-500, 3000), st.integers(30_000, 200_000))


@given(windows)
def test_bins_agree_with_counting_every_millisecond(case):
    seed, start, length = case
    times = np.sort(np.random.default_rng(seed).choice(60_000, 4000, replace=False))
    on, off = times[::2], times[1::2]
    shown = lane(
        make_home([], zip((T + on).tolist(), (T + off).tolist(), "a" * 2000, strict=True)),
        T + start,
        T + start + length,
    )
    edges = lanes.Window(start, start + length).edges
    is_on = np.searchsorted(times, np.arange(start, start + length), "right") % 2
    assert shown["count"] == np.histogram(on, edges - 0.5)[0].tolist()
    assert (
        shown["percent"]
        == np.ceil(100 * np.add.reduceat(is_on, edges[:-1] - start) / np.diff(edges)).tolist()
    )


@given(windows)
def test_numeric_bins_keep_every_extreme(case):
    seed, start, length = case
    rng = np.random.default_rng(seed)
    times, values = np.arange(4000, 7000) + (np.arange(3000) > 1500) * 9000, rng.integers(0, 99_999, 3000)
    events = zip((T + times).tolist(), "a" * 3000, values, strict=True)
    shown = lane(
        make_home([], events=events, sensors=[Sensor("a", "a", numeric=True)]), T + start, T + start + length
    )
    bins = np.searchsorted(lanes.Window(start, start + length).edges, times, "right") - 1
    assert shown["bin"] == np.unique(bins).tolist()
    assert shown["low"] == [values[bins == each].min() for each in shown["bin"]]
    assert shown["high"] == [values[bins == each].max() for each in shown["bin"]]


def test_a_crowded_bin_takes_the_activity_that_holds_most_of_it():
    starts = np.arange(lanes.BINS) * 100
    spans = store.Spans(
        *(np.column_stack(pair).ravel() for pair in [(starts, starts + 10), (starts + 10, starts + 40)]),
        np.tile([1, 2], lanes.BINS),
    )
    shown = lanes.spans_lane("Predicted", spans, lanes.Window(0, lanes.BINS * 100))
    assert (shown["exact"], shown["label"], shown["start"]) == (False, [2] * lanes.BINS, starts.tolist())


def test_times_are_read_on_the_homes_clock_and_never_guessed():
    assert parse_time("2024-01-01 01:00", "Europe/Berlin") == parse_time("2024-01-01", None) == T
    repeated = [parse_time(f"2024-10-27T02:30+0{hours}:00", "Europe/Berlin") for hours in (2, 1)]
    assert repeated[1] - repeated[0] == HOUR
    for text, zone in [
        ("2024-10-27 02:30", "Europe/Berlin"),
        ("2024-01-01T00:00Z", None),
        ("1/2/2024", None),
    ]:
        with pytest.raises(InputError):
            parse_time(text, zone)


def correct(home, *rows):
    rows = [dict(zip(("start", "end", "annotated"), row, strict=False)) for row in rows]
    return corrected(home, rows, T, T + 8 * DAY)


def test_every_faulty_period_is_named_by_its_row():
    with pytest.raises(RowErrors) as error:
        correct(
            make_home(WEEK),
            ("2024-01-01", "2024-01-03"),
            ("2024-01-02", "2024-01-04"),
            ("2024-01-06", "2024-01-05"),
            ("2024-01-07", "2042-01-08"),
            ("soon", "later"),
        )
    causes = ["overlaps row 1", "end after", "beyond the recording", "'soon' is not a time"]
    for number, (row, cause) in enumerate(zip(error.value.rows, causes, strict=True), 2):
        assert row.startswith(f"Row {number}: ")
        assert cause in row


def test_corrections_keep_slots_and_cannot_turn_unknown_time_into_idle():
    periods = pl.DataFrame({"start": [T, T + DAY], "end": [T + DAY, T + 2 * DAY], "annotated": [True, False]})
    slots = pl.DataFrame({"start": [T], "end": [T + 30_000], "activity": ["eat"]})
    home = make_home(WEEK[:1], periods=periods, slots=slots)
    new = correct(home, ("2024-01-02 06:00", "2024-01-03"), ("2024-01-01 06:00", "2024-01-02"))
    assert periods_of(new)["annotated"].to_list() == [True, False]
    assert new.slots.equals(home.slots)
    with pytest.raises(InputError, match="would count as idle"):
        correct(home, ("2024-01-02", "2024-01-03", True))
