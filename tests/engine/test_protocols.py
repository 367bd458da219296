from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adlbench.clock import DAY, HOUR, MINUTE, SECOND, iso_times
from adlbench.errors import InputError
from adlbench.protocols import Protocol, default_protocols, prepare
from adlbench.recording import Activity
from tests.homes import at, make_home

TWO_DAYS = [(at("1 12:00"), at("1 12:10"), "cook"), (at("2 12:00"), at("2 12:10"), "cook")]
OUTSIDE_LABELS = [(at("1 11:00"), at("1 11:01"), "door")]


def task_of(labels, intervals=OUTSIDE_LABELS, zone=None, **choices):
    return prepare(make_home(labels, intervals, zone=zone), Protocol(**choices))


def names(task):
    return [task.classes[label] for label in task.truth]


@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(1, 25), st.sampled_from(["2", "10", "3"])), max_size=8)
)
def test_each_slice_takes_the_activity_that_holds_most_of_it(rows):
    step, origin = 10 * SECOND, at("1 13:00")
    task = task_of(TWO_DAYS + [(origin + a * step, origin + (a + n) * step, name) for a, n, name in rows])

    def holder(tick):
        covering = [(-a, n, int(name)) for a, n, name in rows if a <= tick < a + n]
        return min(covering)[2] if covering else None

    for minute in range(12):
        held = Counter(filter(None, map(holder, range(6 * minute, 6 * minute + 6))))
        winner = min(held, key=lambda name: (-held[name], name), default="idle")
        assert task.classes[task.truth[60 + minute]] == str(winner)


def test_slices_are_aligned_to_the_clock_and_half_open():
    task = task_of([(at("1 12:00:40"), at("1 12:02"), "cook"), (at("2 11:00"), at("2 11:01"), "eat")])
    assert task.timeline.starts[[0, -1]].tolist() == [at("1 12:00"), at("2 11:00")]
    assert names(task)[:3] == ["cook", "cook", "idle"]


def test_an_instant_labels_its_slice():
    assert names(task_of([*TWO_DAYS, (at("1 12:30"), at("1 12:30"), "pill")]))[29:32] == [
        "idle",
        "pill",
        "idle",
    ]


@pytest.mark.parametrize(("gap", "slices"), [(DAY, 1460), (DAY + MINUTE, 20)])
def test_over_a_day_without_labels_is_unobserved(gap, slices):
    resumed = at("1 12:10") + gap
    assert len(task_of([TWO_DAYS[0], (resumed, resumed + 10 * MINUTE, "cook")]).truth) == slices


def test_a_scripted_recording_is_split_at_quarter_hours():
    labels = [*TWO_DAYS, (at("1 12:25"), at("1 12:30"), "eat"), (at("1 12:46"), at("1 12:50"), "eat")]
    task = task_of(labels, [(at("1 12:01"), at("1 12:02"), "door")])
    assert [(span.slices.stop - span.slices.start, span.day) for span in task.spans] == [
        (30, 0),
        (4, 0),
        (10, 1),
    ]
    assert [fold.test.tolist() for fold in task.folds] == [[0, 1], [2]]


def test_given_periods_are_sequences_with_their_tags():
    rows = [
        (at("1 12:00"), at("1 12:05:30"), "A"),
        (at("1 12:05:40"), at("1 12:08"), "B"),
        (*TWO_DAYS[1][:2], "A"),
    ]
    periods = pl.DataFrame(rows, schema=["start", "end", "tag"], orient="row")
    task = prepare(make_home(TWO_DAYS, OUTSIDE_LABELS, periods=periods), Protocol())
    assert [(s.slices.start, s.tag) for s in task.spans] == [(0, "A"), (6, "B"), (8, "A")]


def test_days_are_cut_at_three():
    task = task_of([(at("2 02:58"), at("2 03:01"), "sleep")])
    assert task.days == ("2024-01-01", "2024-01-02")
    assert [span.slices for span in task.spans] == [slice(0, 2), slice(2, 3)]


def test_with_a_zone_slices_follow_elapsed_time_and_days_the_clock():
    start = int(np.datetime64("2024-03-30T02:00", "ms").astype(np.int64))  # 03:00 in Amsterdam
    task = task_of([(start, start + 47 * HOUR, "rest")], zone="Europe/Amsterdam")
    assert [span.slices.stop - span.slices.start for span in task.spans] == [23 * 60, 24 * 60]
    assert iso_times(task.timeline.starts[[0, 23 * 60]], "Europe/Amsterdam").to_list() == [
        "2024-03-30T03:00:00+01:00",
        "2024-03-31T03:00:00+02:00",
    ]


@pytest.mark.parametrize("key", ["7", "Nap", " nap "])
def test_an_ignored_activity_was_never_annotated(key):
    labels = [*TWO_DAYS, (at("1 08:00"), at("1 12:05"), "7"), (at("1 12:06"), at("1 12:08"), "7")]
    task = prepare(
        make_home(labels, OUTSIDE_LABELS, activities=[Activity("7", "Nap")]), Protocol(ignore=(key,))
    )
    assert task.classes == ("idle", "cook")
    assert names(task) == names(task_of(TWO_DAYS))


def test_a_label_called_idle_is_observed_time_and_no_second_class():
    task = task_of([*TWO_DAYS, (at("1 11:58"), at("1 12:00:50"), "Idle")])
    assert task.classes == ("idle", "cook")
    assert names(task)[:3] == ["idle", "idle", "cook"]


def test_activities_that_share_a_name_stay_apart():
    labels = [(*TWO_DAYS[0][:2], "4"), (*TWO_DAYS[1][:2], "12")]
    home = make_home(labels, OUTSIDE_LABELS, activities=[Activity("4", "Eat"), Activity("12", "Eat")])
    assert prepare(home, Protocol()).classes == ("idle", "Eat (4)", "Eat (12)")


@pytest.mark.parametrize("rules", ["standard", "kasteren2011"])
@pytest.mark.parametrize(
    ("labels", "choices", "cause"),
    [
        ([], {}, "no activity labels"),
        (TWO_DAYS[:1], {}, "at least 2 days"),
        (TWO_DAYS, {"ignore": ("cook",)}, "no activity is left"),
        (TWO_DAYS, {"ignore": ("cok",)}, "no activity 'cok'; it has cook"),
        ([(0, 100_000 * DAY, "cook")], {}, "the limit for 1 sensors is 20,000,000"),
    ],
)
def test_what_cannot_be_benchmarked_says_why(rules, labels, choices, cause):
    with pytest.raises(InputError, match=cause):
        task_of(labels, rules=rules, **choices)


def test_each_resident_is_benchmarked_alone():
    home = make_home([*TWO_DAYS, (at("1 12:00"), at("2 12:00"), "read")], OUTSIDE_LABELS)
    whose = pl.when(pl.col("activity") == 0).then(pl.lit("R1")).otherwise(pl.lit("R2"))
    home = replace(home, labels=home.labels.with_columns(resident=whose))
    assert [prepare(home, each).classes[1:] for each in default_protocols(home)] == [("cook",), ("read",)]
    assert [prepare(home, Protocol(resident=r)).protocol.resident for r in (None, "2")] == ["R1", "R2"]
    with pytest.raises(InputError, match="no resident '3'; it names R1, R2"):
        prepare(home, Protocol(resident="3"))
