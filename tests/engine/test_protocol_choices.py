from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import adlbench
from adlbench.clock import SECOND
from adlbench.errors import InputError
from adlbench.protocols import Protocol, prepare, wording
from adlbench.protocols.splits import split_days
from adlbench.recording import Activity, Sensor
from tests.engine.test_ucami_protocol import home as cup_home
from tests.homes import at, make_home

NAMED = [Activity("1", "Cook"), Activity("2", "Eat"), Activity("3", "Wash"), Activity("10", "Nap")]
HOME = make_home(
    [
        (at(f"{day} 1{i}:00"), at(f"{day} 1{i}:10"), each.id)
        for day in range(1, 7)
        for i, each in enumerate(NAMED)
    ],
    events=[(at("1 09:00"), "k", 5), (at("1 09:00"), "l", 5)],
    activities=NAMED,
    sensors=[Sensor("k", "Kettle", numeric=True), Sensor("l", "Light", numeric=True)],
)


def task_of(**choices):
    return prepare(HOME, Protocol.parse(choices, "protocol"))


@given(
    st.sets(st.integers(1, 31), min_size=3),
    st.sampled_from(["leave-one-day-out", "blocks", "forward", "holdout"]),
    st.data(),
)
def test_splits_keep_days_whole_apart_and_in_order(numbers, split, data):
    days = [f"2024-01-{number:02}" for number in sorted(numbers)]
    count = data.draw(st.integers(2, len(days) - 1))
    chosen = data.draw(st.lists(st.sampled_from(days), min_size=1, max_size=len(days) - 1))
    canonical, folds = split_days(Protocol(split=split, folds=count, test_days=chosen), days)
    tested = [days[day] for _, test in folds for day in test]
    assert len(folds) == {"leave-one-day-out": len(days), "holdout": 1}.get(split, count)
    assert tested == {"holdout": sorted(set(chosen)), "forward": days[len(folds[0][0]) :]}.get(split, days)
    assert np.ptp([len(test) for _, test in folds]) <= 1
    for train, test in folds:
        allowed = range(test[0] if split == "forward" else len(days))
        assert train.tolist() == [day for day in allowed if day not in test] != []
    again, same = split_days(canonical, days)
    assert again == canonical
    assert [test.tolist() for _, test in same] == [test.tolist() for _, test in folds]


@given(
    st.sampled_from(["standard", "kasteren2011"]),
    st.sampled_from([7, 45, 60, 600]),
    st.lists(st.tuples(st.integers(0, 400), st.integers(1, 200), st.sampled_from("123")), max_size=8),
)
def test_mislabelled_time_is_what_counting_seconds_gives(rules, seconds, rows):
    origin = at("2 13:00")
    labels = [(at("1 23:00:05"), at("1 23:10"), "1"), (at("3 03:10"), at("3 03:20:01"), "1")]
    labels += [(origin + a * SECOND, origin + (a + n) * SECOND, name) for a, n, name in rows]
    home = make_home(labels, [(at("1 11:00"), at("1 11:01"), "door")])
    task = prepare(home, Protocol(rules=rules, slice_seconds=seconds))
    ticks = task.timeline.starts[:, None] + SECOND * np.arange(seconds)
    annotated = np.zeros(ticks.shape, int)
    for start, end, name in sorted(labels, key=lambda row: (row[0], -row[1], -int(row[2]))):
        annotated[(start <= ticks) & (ticks < end)] = task.classes.index(name)
    assert task.mislabelled == (annotated != task.truth[:, None]).mean()


@pytest.mark.parametrize("choices", [{}, {"ignore": ["eat"]}, {"merge": {"meal": ["cook", "eat"]}}])
def test_either_label_of_a_slot_is_not_mislabelled(choices):
    home = cup_home()
    task = prepare(home, Protocol(rules="ucami", **choices))
    wrong = []
    for start, first, others in zip(task.timeline.starts, task.truth, task.also_true, strict=True):
        right = {task.classes[label] for label in [first, *others] if label >= 0}
        for tick in range(start, start + 30 * SECOND, SECOND):
            held = [home.activities[a].name for on, off, a, _ in home.labels.rows() if on <= tick < off]
            held = ["meal" if "merge" in choices else n for n in held if n not in choices.get("ignore", ())]
            wrong.append(["idle", *held][-1] not in right)
    assert task.mislabelled == np.mean(wrong) > 0


def test_merged_activities_share_their_vote():
    noon = at("1 12:00")
    rows = [(0, 18, "a"), (18, 36, "c"), (36, 60, "b"), (86_400, 86_460, "b")]
    home = make_home([(noon + a * SECOND, noon + b * SECOND, n) for a, b, n in rows], [(0, 1, "door")])
    apart, joined = prepare(home, Protocol()), prepare(home, Protocol(merge={"A": ["a", "c"]}))
    assert apart.classes[apart.truth[0]] == "b"
    assert (joined.classes, joined.truth[0]) == (("idle", "A", "b"), 1)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"ignore": ["nap", "EAT", "2"]}, {"ignore": ["2", "10"]}),
        ({"merge": {" Meal": ["eat", "cook"]}}, {"merge": {"Meal": ["1", "2"]}}),
        ({"folds": 3, "test_days": ["2024-01-02"], "metric": "macro_f1", "thresholds": {"*": 0}}, {}),
        ({"split": "blocks", "folds": 6}, {}),
        ({"split": "forward"}, {"split": "forward", "folds": 5}),
        ({"split": "holdout"}, {"split": "holdout", "test_days": ["2024-01-06, 2024-01-05"]}),
        ({"split": "holdout"}, {"split": "holdout", "test_days": ["2024-01-05 to 2025-01-01"]}),
        ({"thresholds": {"*": 2, "light": 0}}, {"thresholds": {"k": 2}}),
    ],
)
def test_equal_choices_give_one_protocol(one, other):
    protocol = task_of(**one).protocol
    assert protocol == task_of(**other).protocol == prepare(HOME, protocol).protocol


def test_naming_the_only_resident_changes_nothing():
    home = replace(HOME, labels=HOME.labels.with_columns(resident=pl.lit("R1")))
    assert prepare(home, Protocol(resident="1")).protocol == Protocol()


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"split": "blocks", "folds": 7}, "at least 7 days for 7 folds, and the labels cover 6"),
        ({"split": "forward", "folds": 6}, "at least 7 days for 6 folds"),
        ({"split": "holdout", "test_days": ["2024-02-01"]}, "no labelled day to test on 2024-02-01"),
        ({"split": "holdout", "test_days": ["2024-01-01..2024-01-06"]}, "none to train on"),
        ({"test_days": ["2024-01-03..2024-01-01"]}, "ends before it starts"),
        ({"test_days": ["3/1/24"]}, "not a date"),
        ({"merge": {"Idle": ["1", "2"]}}, "name of another class"),
        ({"merge": {"wash": ["1", "2"]}}, "name of another class"),
        ({"merge": {"x": ["1", "2"], "X": ["3", "10"]}}, "name of another class"),
        ({"merge": {"x": ["1", "2"], "y": ["2", "3"]}}, "into both"),
        ({"merge": {"x": ["1", "cook"]}}, "at least 2"),
        ({"merge": {"\0": ["1", "2"]}}, "printable"),
        ({"merge": {"x": ["1", "2"]}, "ignore": ["eat"]}, "'Eat' is ignored"),
        ({"metric": "luck"}, "no metric"),
    ],
)
def test_choices_that_cannot_work_say_why(choices, message):
    with pytest.raises(InputError, match=message):
        task_of(**choices)


def test_a_name_says_what_differs():
    task = task_of(slice_seconds=120, split="holdout", ignore=["10"], merge={"Meal": ["1", "2"]})
    assert (
        wording.title(task.protocol, HOME)
        == "standard, 2 min slices, tested on 2024-01-05 to 2024-01-06, without Nap, merged Meal"
    )
    assert wording.facts(task, HOME)[1:] == [
        "2 of 6 days scored",
        "without Nap",
        "Cook and Eat merged as Meal",
        "slicing mislabels 0.0% of the time",
    ]


def test_only_test_days_are_scored():
    result = adlbench.evaluate(HOME, "nb", protocol={"split": "forward", "folds": 2})
    assert (len(result.folds), len(result.counts), result.task.scored_days) == (2, 4, [2, 3, 4, 5])
    assert result.predictions["time"][0].startswith("2024-01-03T03:00")
