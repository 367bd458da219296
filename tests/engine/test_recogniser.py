"""A fitted model labels other recordings with features that mean what they meant in the fit."""

import pickle
from dataclasses import replace

import cloudpickle
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import adlbench
from adlbench.clock import DAY, HOUR, MINUTE
from adlbench.labelling import intervals_csv
from adlbench.method import Method
from adlbench.protocols import Protocol, prepare
from adlbench.protocols.unlabelled import lay_out, periods_to_label
from adlbench.recogniser import Recogniser
from adlbench.recording import LABELS, PERIODS, SLOTS, Sensor
from adlbench.registry import MODELS, REPRESENTATIONS
from adlbench.run import Run
from adlbench.sensor_matching import UNKNOWN, match_sensors
from tests.homes import at, csv_files, make_home

HOME = adlbench.simulate(days=3, seed=3)
HMM = adlbench.fit(HOME, "hmm", "changepoint+last")


def unlabelled(home):
    return replace(home, labels=LABELS.to_frame(), activities=(), slots=SLOTS.to_frame())


def on_the_clock(home):
    """kasteren2011 lays its slices from the first label, so that must start on a slice's edge."""
    shift = home.labels["start"][0] % (5 * MINUTE)
    labels = home.labels.with_columns(pl.col("start", "end") - shift)
    inside = pl.col("time") > labels["start"][0] + MINUTE, pl.col("end") < labels["end"][-1] - MINUTE
    return replace(home, labels=labels, readings=home.readings.filter(*inside))


def in_sessions(home):
    """As the UCAmI Cup records: tagged periods, one of which crosses the day cut, with a truth per slot."""
    midnight = home.labels["start"][0] // DAY * DAY
    hours = [(7, 9, "morning"), (18, 20, "evening"), (26, 28, "evening"), (31, 33, "morning")]
    rows = [(midnight + first * HOUR, midnight + last * HOUR, tag, True) for first, last, tag in hours]
    home = replace(home, periods=pl.DataFrame(rows, PERIODS, orient="row"))
    task = prepare(home, Protocol(slice_seconds=30))
    positions = {each.name: position for position, each in enumerate(home.activities)}
    activity = [positions.get(task.classes[label]) for label in task.truth]
    starts = task.timeline.starts
    return replace(home, slots=pl.DataFrame([starts, starts + 30_000, activity], SLOTS))


CASES = {
    "standard": (HOME, Protocol(slice_seconds=300)),
    "kasteren2011": (on_the_clock(HOME), Protocol(rules="kasteren2011", slice_seconds=300)),
    "ucami": (in_sessions(HOME), Protocol(rules="ucami")),
}
QUICK = {"trees": 5, "rounds": 3}


def bounds(task):
    if task.protocol.rules == "ucami":
        return None, None
    return int(task.timeline.starts[0]), int(task.timeline.starts[-1]) + task.timeline.length


@pytest.mark.parametrize("rules", CASES)
@pytest.mark.parametrize("name", REPRESENTATIONS)
def test_features_and_sequences_are_the_same_at_use_as_at_fit(rules, name):
    home, protocol = CASES[rules]
    task, compute = prepare(home, protocol), REPRESENTATIONS[name].compute
    timeline, spans = lay_out(unlabelled(home), periods_to_label(home, *bounds(task)), protocol)
    assert spans == task.spans
    np.testing.assert_array_equal(timeline.starts, task.timeline.starts)
    same = len(timeline)
    if rules == "kasteren2011" and "last" in name:
        same = task.timeline.change_marks().first.max() + 1
    np.testing.assert_array_equal(compute(timeline)[:same], compute(task.timeline)[:same])


@pytest.mark.parametrize("rules", CASES)
@pytest.mark.parametrize("name", MODELS)
def test_every_model_labels_as_it_predicts_in_a_run_even_after_being_stored(rules, name):
    home, protocol = CASES[rules]
    task = prepare(home, protocol)
    quick = {key: value for key, value in QUICK.items() if key in MODELS[name].parameter_class.model_fields}
    method = Method.resolve(
        name, parameters={"base": "hmm", "join": "stacking"} if name == "hybrid" else quick
    )
    fitted = Recogniser.fit(task, method)
    stored = cloudpickle.dumps(fitted)
    assert b"Timeline" not in stored

    labelling = pickle.loads(stored).label(unlabelled(home), *bounds(task))
    assert not fitted.model.setting.memo
    sequences = Run(task, method).sequences
    if rules == "kasteren2011":
        sequences.pop()  # `last` goes on after the final change only in use
    expected = np.concatenate(fitted.model.predict(sequences))
    assert len(set(expected)) > 1
    np.testing.assert_array_equal(labelling.predicted[: len(expected)], expected)
    np.testing.assert_allclose(labelling.probabilities.sum(axis=1), 1, rtol=1e-5)


def test_kasterens_last_reaches_the_present_and_marks_skip_unobserved_time():
    times = [at("1 10:00"), at("5 10:00")]
    home = make_home([], events=[(times[0], "a", 1), (times[0] + 10, "a", 0), (times[1], "b", 1)])
    protocol = Protocol(rules="kasteren2011")
    timeline, _ = lay_out(home, periods_to_label(home, None, times[1] + 3 * MINUTE), protocol)
    assert REPRESENTATIONS["changepoint"].compute(timeline).T.tolist() == [[1, 0, 0, 0], [0, 1, 0, 0]]
    assert REPRESENTATIONS["last"].compute(timeline)[:, 1].tolist() == [0, 1, 1, 1]


def test_a_model_of_sessions_labels_a_continuous_recording_day_by_day():
    fitted = adlbench.fit(CASES["ucami"][0], "neural-hmm")
    labelling = fitted.label(unlabelled(HOME))
    assert labelling.length == 30_000
    assert len(labelling.starts) > 2 * 2880
    assert len(lay_out(HOME, periods_to_label(HOME, None, None), fitted.protocol)[1]) >= 3


def test_hidden_days_are_labelled_as_a_run_predicts_them_and_their_labels_are_not_read():
    task = prepare(HOME, Protocol(split="holdout"))
    method = Method.resolve("hmm", "changepoint+last")
    fitted, fold = Recogniser.fit(replace(task, hidden=True), method), Run(task, method).fold(0)
    assert fitted.days == task.days[:-1]
    labelling = fitted.label(HOME, int(fold.times[0]), bounds(task)[1])
    np.testing.assert_array_equal(labelling.predicted, fold.predicted)
    assert fitted.label(unlabelled(HOME)).intervals().equals(fitted.label(HOME).intervals())


@pytest.mark.parametrize(
    ("sensor", "position"),
    [
        (Sensor(" front  DOOR", " front  DOOR"), 0),
        (Sensor("1", "1"), 0),
        (Sensor("2", "Front door"), 0),
        (Sensor("1", "Microwave"), UNKNOWN),
        (Sensor("3", "Light"), 2),
        (Sensor("light (2)", "light (2)"), 1),
        (Sensor("Light", "Light"), UNKNOWN),
        (Sensor("m01", "Hall"), 3),
    ],
)
def test_sensors_match_by_name_and_by_id_where_one_side_has_no_name(sensor, position):
    fitted = [Sensor("1", "Front door"), Sensor("2", "Light"), Sensor("3", "Light"), Sensor("M01", "M01")]
    assert match_sensors([sensor], fitted).tolist() == [position]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.permutations(range(len(HOME.sensors))), st.sampled_from([str.upper, str.lower, " {} ".format]))
def test_spelling_order_and_unknown_sensors_change_no_label(order, spell):
    rows = [(on, off, spell(HOME.sensors[n].name)) for n, on, _, off in HOME.readings.rows()]
    ids = {spell(sensor.name): str(place) for sensor, place in zip(HOME.sensors, order, strict=True)}
    other = make_home(
        [],
        [*((on, off, ids[name]) for on, off, name in rows), (*rows[5][:2], "Cat flap")],
        sensors=[Sensor(key, name) for name, key in ids.items()],
    )
    labelling = HMM.label(other)
    assert (labelling.unknown_sensors, labelling.silent_sensors) == (("Cat flap",), ())
    assert labelling.intervals().equals(HMM.label(HOME).intervals())


def test_the_protocols_thresholds_apply_and_earlier_readings_set_the_opening_state():
    cooking = [(at(f"{day} 12:00"), at(f"{day} 13:00"), "Cook") for day in (1, 2, 3)]
    watts = [(time, "Hob", value) for on, off, _ in cooking for time, value in ((on, 900), (off - 1, 5))]
    watts.append((at("1 20:00"), "Hob", 4))
    home = make_home(cooking, events=watts, sensors=[Sensor("Hob", "Hob", numeric=True)])
    fitted = adlbench.fit(home, "nb", "raw", protocol={"thresholds": {"hob": 100}})
    later = make_home([], events=[(at("9 08:00"), "hob", 800), (at("9 09:29:30"), "hob", 7)])
    assert fitted.label(later, at("9 09:00"), at("9 10:00")).intervals().rows() == [
        (at("9 09:00"), at("9 09:30"), "Cook"),
        (at("9 09:30"), at("9 10:00"), "idle"),
    ]


def test_an_export_in_utc_is_read_by_the_clock_that_the_model_learned():
    home = replace(HOME, zone="Asia/Tokyo")
    fitted = adlbench.fit(home, "logistic", "timing-past", protocol={"slice_seconds": 600})
    assert fitted.label(replace(home, zone="UTC")).intervals().equals(fitted.label(home).intervals())


def test_a_mistyped_year_and_silent_sensors():
    name = HOME.sensors[0].name
    times = [at("1 10:00"), at("2 09:59"), at("1 10:00") + 900 * 365 * DAY]
    labelling = HMM.label(make_home([], [(time, time + 5, name) for time in times]))
    assert len(labelling.starts) == 24 * 60 + 1
    assert labelling.intervals().row(-1)[:2] == (times[2], times[2] + MINUTE)
    assert labelling.silent_sensors == tuple(sensor.name for sensor in HOME.sensors[1:])


def test_another_home_an_empty_window_and_an_endless_one_are_refused():
    with pytest.raises(adlbench.InputError, match=r"shares no sensor .* it has Kettle, and the model knows"):
        HMM.label(make_home([], [(0, 5, "Kettle")]))
    with pytest.raises(adlbench.InputError, match="no time to label"):
        HMM.label(HOME, 5, 5)
    with pytest.raises(adlbench.InputError, match="the limit"):
        HMM.label(HOME, 0, 10**13)


def test_the_csv_imports_beside_the_events_with_the_same_labels(tmp_path):
    labelling = HMM.label(HOME)
    (tmp_path / "sensors.csv").write_text(csv_files(HOME)["sensors.csv"])
    (tmp_path / "labels.csv").write_text(intervals_csv(labelling.intervals(), None, HMM.method.name))
    task = prepare(adlbench.read(tmp_path), Protocol())
    np.testing.assert_array_equal(task.timeline.starts, labelling.starts)
    np.testing.assert_array_equal(
        np.array(task.classes)[task.truth], np.array(labelling.classes)[labelling.predicted]
    )


def test_names_stay_text_in_a_spreadsheet():
    intervals = pl.DataFrame({"start": [0], "end": [MINUTE], "activity": ["=1+1"]})
    assert intervals_csv(intervals, "Europe/Paris", "nb").splitlines()[1] == (
        "1970-01-01T01:00:00+01:00,1970-01-01T01:01:00+01:00,'=1+1,model-labelled by nb"
    )
