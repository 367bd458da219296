import io
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import adlbench
from adlbench import archive
from adlbench.errors import InputError
from adlbench.protocols import Protocol, default_protocols, prepare
from adlbench.recording import Sensor
from adlbench.registry import REPRESENTATIONS
from adlbench.run import count_by_day
from tests.homes import at, make_home

SLOT = 30_000
UCAMI = Protocol(rules="ucami")
MORNING, TEST_DAY, NIGHT = at("1 09:00"), at("2 09:00"), at("4 02:59")
LABELS = [
    (MORNING, MORNING + 40_000, "cook"),
    (MORNING + 45_000, MORNING + 80_000, "eat"),
    (NIGHT, NIGHT + 35_000, "eat"),
    (NIGHT + 40_000, NIGHT + 110_000, "cook"),
]
TRUE = {
    MORNING: [["cook"], ["cook", "eat"], ["eat"], [None]],
    TEST_DAY: [[None]] * 4,
    NIGHT: [["eat"], ["cook", "eat"], ["cook"], ["cook"]],
}


def home(resets=True, events=((MORNING + SLOT, "bed", 1),)):
    slots = [
        (start + i * SLOT, start + (i + 1) * SLOT, activity)
        for start, block in TRUE.items()
        for i, true in enumerate(block)
        for activity in true
    ]
    periods = pl.DataFrame(
        {"start": list(TRUE), "tag": ["morning", "morning", "evening"], "annotated": [True, False, True]}
    )
    return make_home(
        LABELS,
        events=events,
        sensors=[Sensor("bed", "bed", resets=resets)],
        periods=periods.with_columns(end=pl.col("start") + 4 * SLOT),
        slots=pl.DataFrame(slots, ["start", "end", "activity"], orient="row"),
    )


def names(task):
    return " ".join(task.classes[label] for label in task.truth)


def test_slots_are_slices_and_train_on_the_later_label():
    task = prepare(home(), UCAMI)
    assert names(task) == "cook eat eat idle eat cook cook cook"
    assert default_protocols(home()) == [UCAMI]
    assert (UCAMI.slice_seconds, UCAMI.ranking_metric) == (30, "timeslice_accuracy")


def test_a_period_stays_whole_in_the_day_of_its_start():
    task = prepare(home(), UCAMI)
    assert task.days == ("2024-01-01", "2024-01-03")
    assert task.spans == ((slice(0, 4), 0, "morning"), (slice(4, 8), 1, "evening"))


@pytest.mark.parametrize(("predicted", "against"), [("cook", "cook"), ("eat", "eat"), ("idle", "eat")])
def test_either_label_is_right_and_a_miss_counts_against_the_later(predicted, against):
    task = prepare(home(), UCAMI)
    cook, eat, idle, predicted, against = map(task.classes.index, ["cook", "eat", "idle", predicted, against])
    expected = np.eye(3, dtype=int)
    expected[against, predicted] += 1
    counts = count_by_day(task, [0], [np.array([cook, predicted, eat, idle], np.int16)])
    assert counts[0].tolist() == expected.tolist()


def test_an_ignored_activity_leaves_the_other_label_or_idle():
    task = prepare(home(), Protocol(rules="ucami", ignore=("eat",)))
    assert (task.classes, names(task)) == (("idle", "cook"), "cook cook idle idle idle cook cook cook")


def test_no_protocol_takes_a_test_day_for_idle():
    assert "2024-01-02" not in prepare(home(), Protocol()).days
    with pytest.raises(InputError, match="not annotated"):
        prepare(home(), Protocol(rules="kasteren2011"))


@pytest.mark.parametrize("late", [MORNING + 10 * SLOT, NIGHT - 1])
def test_a_state_does_not_carry_into_the_next_period(late):
    def features(name, resets):
        task = prepare(home(resets, [(MORNING + SLOT, "bed", 1), (late, "bed", 1)]), UCAMI)
        return REPRESENTATIONS[name].compute(task.timeline)[:, 0].tolist()

    assert features("raw", resets=False) == [0, 1, 1, 1, 1, 1, 1, 1]
    assert features("raw", resets=True) == [0, 1, 1, 1, 0, 0, 0, 0]
    assert features("changepoint", resets=True) == [0, 1, 0, 0, 0, 0, 0, 0]


def test_it_says_why_it_does_not_fit():
    with pytest.raises(InputError, match="30 s slots, and this recording has none"):
        prepare(make_home(LABELS, events=[(MORNING, "bed", 1)]), UCAMI)
    with pytest.raises(InputError, match="slots last 30 s"):
        Protocol.parse({"rules": "ucami", "slice_seconds": 60}, "protocol")


def test_slots_and_periods_survive_storage():
    file = io.BytesIO()
    archive.save(home(), file)
    assert archive.load(file) == home() != replace(home(), slots=home().slots.head(1))


def test_the_cups_training_days_are_scored_by_its_rule(public_data):
    cup = adlbench.read(public_data / "ucami")
    result = adlbench.evaluate(cup, "hmm")
    assert (len(result.folds), len(result.task.spans), result.counts.sum()) == (7, 21, 1099)
    assert prepare(cup, Protocol()).days == result.task.days

    name_of = {activity.id: activity.name for activity in cup.activities}
    true = {}
    for line in (public_data / "ucami" / "time-slots training.csv").read_text().splitlines():
        first, *cells = line.split(";")
        if first == "Timestamp":
            columns = cells
        elif "/" in first:
            marked = [name_of[key] for key, cell in zip(columns, cells, strict=True) if cell == "TRUE"]
            true[first.replace("/", "-").replace(" ", "T")] = marked or ["idle"]
    right = sum(activity in true[time] for time, activity in result.predictions.rows())
    assert result.metrics["timeslice_accuracy"] == right / 1099 > 0.5
