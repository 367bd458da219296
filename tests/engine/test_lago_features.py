import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from adlbench.clock import SECOND
from adlbench.lago_features import LAGO
from adlbench.protocols import Protocol, prepare
from adlbench.recording import Sensor
from tests.homes import at, make_home

ORIGIN = at("1 02:58")
LABELS = [(ORIGIN, ORIGIN + 240 * SECOND, "rest")]


def features(events, sensors=()):
    events = [(ORIGIN + second * SECOND, sensor, value) for second, sensor, value in events]
    return LAGO.compute(prepare(make_home(LABELS, events=events, sensors=sensors), Protocol()).timeline)


def test_each_kind_of_sensor_gives_its_features():
    sensors = [
        Sensor("b", "b", True, "beacon", -97, 10 * SECOND),
        Sensor("c", "c", kind="contact"),
        Sensor("f", "f", True, "floor"),
        Sensor("m", "m", kind="motion"),
    ]
    events = [(5, "c", 1), (120, "c", 0), (10, "m", 1), (20, "m", 0), (30, "m", 1), (70, "f", 50)]
    events += [(1, "b", -90), (2, "b", -100), (61, "b", -94), (62, "b", -100), (180, "b", -60)]
    got = features(events, sensors)
    # Events of c and m, the state of c, and b near: its mean is -95, then exactly -97.
    expected = [[1, 3, 1, 1], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1]]
    assert got[:, :-1].tolist() == expected
    np.testing.assert_allclose(got[:, -1], [0, -1 / 3, -1 / 3, -1 / 3], rtol=1e-6)


@given(st.dictionaries(st.tuples(st.integers(-30, 260), st.sampled_from("ab")), st.booleans(), max_size=12))
def test_sensors_without_a_kind_are_counted_and_held(reports):
    reports |= {(-99, "a"): False, (-99, "b"): False}
    expected, state = np.zeros((4, 4)), {"a": False, "b": False}
    for (second, sensor), on in sorted(reports.items()):
        column = "ab".index(sensor)
        if 0 <= second < 240:
            expected[second // 60, column] += on != state[sensor]
        expected[max(second // 60, 0) :, 2 + column] = state[sensor] = on
    got = features([(*key, on) for key, on in reports.items()])
    np.testing.assert_array_equal(got[:, :-1], expected)
    for t in range(1, 4):
        pair = expected[t - 1 : t + 1]
        assert np.isclose(got[t, -1], np.corrcoef(pair)[0, 1] if pair.std(axis=1).all() else 0, atol=1e-6)
