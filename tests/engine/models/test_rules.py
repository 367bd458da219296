import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import adlbench
from adlbench.clock import HOUR, MINUTE
from adlbench.errors import InputError
from adlbench.method import Method
from adlbench.models.base import Setting
from adlbench.models.rules import Rules, RulesParameters, check, shipped, signals, starter
from adlbench.protocols import Protocol, prepare
from adlbench.recording import Sensor
from adlbench.timeline import Sequence, Timeline

NAMES = ("Kitchen motion", "Fridge", "Stove", "Bed", "Door")
SENSORS = tuple(Sensor(f"S{n}", name) for n, name in enumerate(NAMES))
CLASSES = ("idle", "Cook", "Sleep", "Out")
HOME = adlbench.simulate(days=4, seed=1)
seeded = settings(derandomize=True, deadline=None, max_examples=200)


def sequences(on, slices, length=MINUTE, first=0, tag=None, zone=None, periods=1):
    """`on` gives each sensor's intervals, in slices."""
    rows = [
        (NAMES.index(name), first + round(a * length), first + round(b * length), 1.0)
        for name, intervals in on.items()
        for a, b in intervals
    ]
    schema = {"sensor": pl.Int64, "time": pl.Int64, "end": pl.Int64, "value": pl.Float64}
    readings = pl.DataFrame(sorted(rows), schema, orient="row")
    size = slices // periods
    timeline = Timeline(
        first + np.arange(slices) * length, length, np.arange(slices) // size, zone, SENSORS, readings
    )
    return [Sequence(np.zeros((size, 0)), timeline, slice(n, n + size), tag) for n in range(0, slices, size)]


def model(text, classes=CLASSES):
    return Rules(RulesParameters(rules=text), Setting(classes))


def run(text, slices=10, *, home=None, **on):
    """A letter for each slice."""
    on = {{"Kitchen": NAMES[0]}.get(name, name): intervals for name, intervals in on.items()}
    labels = model(text).fit([], []).predict(sequences(on, slices, **(home or {})))
    return "".join(".CSO"[label] for label in np.concatenate(labels))


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("Fridge", ".CCC......"),
        ('s1 AND "stove"', "...C......"),
        ("Fridge or Stove and Bed", ".CCC......"),
        ("any(Fridge, Stove)", ".CCCCC...."),
        ("all(Fridge, not Stove)", ".CC......."),
        ("not (Fridge or Stove)", "C.....CCCC"),
        ("Fridge within 2 min", ".CCCCC...."),
        ("Fridge for 120s", "...C......"),
        ("Fridge starts", ".C........"),
        ("Fridge stops", "....C....."),
        ("Fridge changes", ".C..C....."),
        ("Door changes", "........C."),
        ("Fridge since Door", ".CCCCCCCC."),
        ("time 00:08 to 00:02", "CC......CC"),
        ("part evening", "CCCCCCCCCC"),
        ("part morning", ".........."),
    ],
)
def test_conditions(condition, expected):
    text = f"activity cook  # a comment\r\n while {condition}"
    assert run(text, Fridge=[(1, 4)], Stove=[(3, 6)], Door=[(8.5, 8.5)]) == expected


def test_a_periods_tag_outranks_the_clock():
    assert run("activity Cook\nwhile part morning", 2, home={"tag": "morning"}) == "CC"
    assert run("activity Cook\nwhile part evening", 2, home={"tag": "morning"}) == ".."


def test_time_of_day_follows_the_homes_clock_when_it_is_put_on():
    first = int(np.datetime64("2024-03-30T23:00", "ms").astype(int))  # midnight in Madrid, on a day of 23 h
    home = {"length": HOUR, "first": first, "zone": "Europe/Madrid"}
    assert run("activity Sleep\nwhile time 01:00 to 05:00", 6, home=home) == ".SSS.."


STEPS = "activity Cook\nstart Fridge\nthen Stove\nreset Door\nremember 4 min\nend Stove stops"


@pytest.mark.parametrize(
    ("on", "expected"),
    [
        ({"Fridge": [(0, 1)], "Stove": [(3, 8)]}, "...CCCCC.."),
        ({"Stove": [(0, 1)], "Fridge": [(3, 4)]}, ".........."),
        ({"Fridge": [(0, 1)], "Stove": [(3, 8)], "Door": [(2, 2)]}, ".........."),
        ({"Fridge": [(0, 1)], "Stove": [(6, 8)]}, ".........."),
    ],
    ids=["in order", "out of order", "reset", "forgotten"],
)
def test_steps_are_ordered_remembered_and_reset(on, expected):
    assert run(STEPS, **on) == expected


def test_one_event_takes_one_step_and_never_both_ends_and_begins():
    doors = [(1, 1), (4, 4), (7, 7)]
    assert run("activity Out\nstart Door\nthen Door\ntimeout 2 min", Door=doors[:2]) == "....OO...."
    assert run("activity Out\nstart Door\nend Door", Door=doors) == ".OOO...OOO"


LISTING_2 = """
let kitchen = "Kitchen motion"
let took = Fridge since kitchen stops
let gave_up = kitchen stops and took
let heat = Stove since gave_up
let ready = kitchen and took and heat
let prepared = ready stops since part morning starts

activity Cook
  start ready and not prepared and part morning
  end not kitchen
"""


def listing_2(states):
    """The step at which the paper's listing first returns true."""
    went = took = heat = False
    for step, (kitchen, food, heating) in enumerate(states):
        went |= kitchen
        if went and not took and not kitchen:
            went = False
        took |= food
        heat |= heating
        if went and took and heat and kitchen:
            return step
        if went and took and not kitchen:
            went = took = heat = False
    return -1


@seeded
@given(
    st.lists(
        st.sampled_from([(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 0, 1), (1, 1, 1)]), min_size=1, max_size=12
    )
)
def test_listing_2_starts_when_the_papers_code_does_and_only_once(states):
    kitchen, fridge, stove = (
        signals.stretch(steps, steps + 1).reshape(-1, 2)
        for steps in map(np.flatnonzero, np.transpose(states))
    )
    found = run(LISTING_2, len(states), home={"tag": "morning"}, Kitchen=kitchen, Fridge=fridge, Stove=stove)
    assert found.find("C") == listing_2(states)
    assert "." not in found.strip(".")


def test_it_recovers_from_a_missed_event():
    sleep = "activity Sleep\nwhile Bed\nend Fridge\ntimeout 4 min"
    assert run(sleep, Bed=[(0, 7), (8, 9)]) == "SSSS....S."  # the first off report was lost
    assert run(sleep, Bed=[(0, 7), (8, 9)], Fridge=[(2, 3)]) == "SS......S."
    out = "activity Out\nstart Door\nend Door\ntimeout 3 min"
    assert run(out, Door=[(0, 0), (6, 6), (8, 8)]) == "OOO...OO.."  # the first return was lost


def test_a_new_start_renews_the_time_out():
    assert run("activity Cook\nstart Fridge\ntimeout 3 min", Fridge=[(0, 1), (2, 3)]) == "CCCCC....."


def test_nothing_begins_while_its_end_holds():
    text = "activity Cook\nstart Fridge\nend Bed\ntimeout 2 min"
    assert run(text, Bed=[(0, 6)], Fridge=[(1, 2), (3, 4), (5, 7)]) == "......CC.."


def test_nothing_is_remembered_from_an_earlier_period():
    text = "activity Cook\nstart Fridge starts\ntimeout 1 h\nactivity Sleep\nwhile Bed"
    assert run(text, home={"periods": 2}, Fridge=[(1, 7)], Bed=[(4, 6)]) == ".CCCSS...."


def test_overlaps_go_to_priority_then_the_later_start_then_the_first_written():
    text = "activity Sleep\nwhile Bed\n{}\nactivity Cook\nwhile Stove"
    assert run(text.format(""), Bed=[(0, 8)], Stove=[(2, 4)]) == "SSCCSSSS.."
    assert run(text.format("priority 1"), Bed=[(0, 8)], Stove=[(2, 4)]) == "SSSSSSSS.."
    assert run(text.format(""), Bed=[(0, 2)], Stove=[(0, 4)]) == "SSCC......"


def test_probabilities_are_shares_of_a_slices_time():
    text = "activity Sleep\nwhile Bed\nactivity Cook\nwhile Stove"
    [shares] = model(text).probabilities(sequences({"Bed": [(0, 1.2)], "Stove": [(1.2, 1.8)]}, 3))
    np.testing.assert_allclose(shares, [[0, 0, 1, 0], [0, 0.75, 0.25, 0], [1, 0, 0, 0]])


def test_a_rule_for_an_ignored_activity_is_skipped_but_can_be_built_on():
    text = (
        "activity Snack\nwhile Fridge\nlet ate = doing snack stops\nactivity Sleep\nstart ate\ntimeout 1 min"
    )
    assert run(text, 4, Fridge=[(0, 2)]) == "..S."
    assert model(text).fit(sequences({}, 2), []).chosen == {"skipped rules": "Snack"}


flags = st.lists(st.booleans(), min_size=24, max_size=24).map(np.array)


def as_signal(holds):
    return signals.stretch(np.flatnonzero(holds), np.flatnonzero(holds) + 1)


def as_flags(signal):
    return (np.searchsorted(signal, np.arange(24), side="right") % 2 == 1).tolist()


@seeded
@given(flags, flags, st.integers(1, 5))
def test_signals_agree_with_stepping_through_time(a, b, n):
    x, y = as_signal(a), as_signal(b)
    assert as_flags(signals.at_least(1, [x, y])) == (a | b).tolist()
    assert as_flags(signals.at_least(2, [x, y])) == (a & b).tolist()
    assert as_flags(signals.opposite(x, 0)) == (~a).tolist()
    assert as_flags(signals.shift(x, 0, n)) == [a[max(t - n, 0) : t + 1].any() for t in range(24)]
    assert as_flags(signals.shift(x, n, 0)) == [t >= n and a[t - n : t + 1].all() for t in range(24)]
    assert as_flags(signals.since(x, y)) == [
        any(a[s] and not b[s + 1 : t].any() for s in range(t + 1)) for t in range(24)
    ]


@seeded
@given(flags, flags, st.integers(1, 9))
def test_episodes_agree_with_stepping_through_time(start, end, timeout):
    expected, until, fresh = [], -1, False
    for t in range(24):
        fresh = start[t] and (fresh or t == 0 or not start[t - 1])
        stopped = end[t] and t <= until
        if stopped:
            until = -1
        if stopped and not (t and end[t - 1]):
            fresh = fresh and bool(t and start[t - 1])
        if fresh and not (t and end[t] and end[t - 1]):
            until, fresh = t + timeout, False
        expected.append(t < until)
    assert as_flags(signals.episodes(as_signal(start), as_signal(end), timeout, 0)) == expected


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("activity Cook\nwhile Frige", 2, 'did you mean "Fridge"?'),
        ("activity Sleep\nwhile Bed\nactivity Coook\nwhile Stove", 3, 'did you mean "Cook"?'),
        ("activity Sleep\nwhile Bed\nactivity Act01\nwhile Stove", 3, "give the activity's name"),
        ("activity Juggle\nwhile Bed", 1, "choose from"),
        ("activity Cook\nstrat Stove", 2, 'did you mean "start"?'),
        ("activity Cook\nwhile Kitchen motion", 2, "quote names with spaces"),
        ('activity Cook\nwhile "Kitchen motion', 2, "not closed"),
        ("activity Cook\nwhile (Stove", 2, "the line ends"),
        ("activity Cook\nwhile Stove for 5", 2, "units"),
        ("activity Cook\nwhile Stove for 31 d", 2, "at most 30 d"),
        ("activity Cook\nwhile time 25:00 to 07:00", 2, "07:30"),
        ("activity Cook\nwhile part mornin", 2, '"morning"'),
        ("activity Cook\nwhile doing Cook", 2, "above"),
        ("activity Cook\nstart Stove", 1, "never ends"),
        ("activity Cook\nend Stove", 1, "never begins"),
        ("let a = a\nactivity Cook\nwhile a", 1, "'let' above"),
        ("let a = Bed or\nactivity Cook\nwhile a", 1, "a sensor or a condition"),
        ("# nothing yet\n", 1, "there is no rule"),
        ("my.rules", 1, "ucami"),
        ("activity Cook\nwhile " + "(" * 5000, 2, "nest 20 deep"),
        ("activity Cook\nwhile " + "not " * 5000, 2, "nest 20 deep"),
        ("activity Cook\nwhile " + "Bed or " * 5000, 2, "2,000 terms"),
        ("activity Cook\nwhile Bed\n" * 300, 401, "200 rules"),
        ("#" * 50_001, 1, "50,000 characters"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_fault_has_its_line_and_a_way_out(text, line, advice):
    [fault] = check(text, SENSORS, CLASSES)
    assert fault.line == line
    assert advice in fault.cause


def test_all_faults_are_reported_at_once():
    text = "activity Cok\nstart Stov\nend (\nactivity Sleep\nwhile Bedd"
    assert [fault.line for fault in check(text, SENSORS, CLASSES)] == [1, 2, 3, 5]


def test_syntax_is_checked_with_the_parameters_and_names_with_the_home():
    with pytest.raises(InputError, match="line 2"):
        Method.resolve("rules", parameters={"rules": "activity Cook\nwhile"})
    with pytest.raises(InputError, match="line 2: there is no sensor"):
        run("activity Cook\nwhile Oven")
    with pytest.raises(InputError, match="--rules FILE"):
        run("auto")


def test_named_conditions_do_not_expand():
    doubling = "".join(f"let a{n + 1} = a{n} or a{n}\n" for n in range(900))
    assert run(f"let a0 = Bed\n{doubling}activity Sleep\nwhile a900", 3, Bed=[(1, 2)]) == ".S."


WORDS = 'activity let start then end reset timeout Cook Bed a = ( ) , " not and since doing any 5 min \n \n'


@seeded
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=12).map(" ".join))
def test_any_text_runs_or_has_faults_with_lines(text):
    text = "activity Cook\nwhile Bed " + text
    faults = check(text, SENSORS, CLASSES)
    assert all(1 <= fault.line <= text.count("\n") + 1 for fault in faults)
    assert faults or len(run(text, Bed=[(1, 2)])) == 10


def test_the_starter_is_valid_whatever_the_names():
    sensors = [Sensor("1", 'The "big" # door'), Sensor("2", "not"), Sensor("3", "NOT")]
    for count in (1, 3):
        assert check(starter(sensors[:count], ("idle", "a\nb")), sensors[:count], ("idle", "a\nb")) == []
    assert starter(HOME.sensors, prepare(HOME, Protocol()).classes) == shipped()["simulated"]


def test_events_count_within_a_slice():
    text = "activity Cook\nstart Fridge\nthen Stove\ntimeout 10 s"
    assert run(text, 2, Fridge=[(0.1, 0.2), (1.7, 1.8)], Stove=[(0.3, 0.4)]) == "C."
    assert run(text, 2, Fridge=[(0.3, 0.4)], Stove=[(0.1, 0.2)]) == ".."


def test_the_simulated_set_knows_its_home():
    counts = adlbench.evaluate(HOME, "rules").counts.sum(axis=0)
    assert np.trace(counts) / counts.sum() > 0.85


def test_the_ucami_set_knows_its_home(public_data):
    result = adlbench.evaluate(adlbench.read(public_data / "ucami"), "rules")
    assert check(shipped()["ucami"] + "\n", result.task.timeline.sensors, result.task.classes) == []
    assert np.trace(result.counts.sum(axis=0)) / result.counts.sum() > 0.6


def test_the_manuals_examples_fit_the_simulated_home(request):
    manual = (request.config.rootpath / "docs/guide/rules.md").read_text()
    examples = [block.split("```")[0] for block in manual.split("```text\n")[1:]]
    classes = prepare(HOME, Protocol()).classes
    assert [check(text, HOME.sensors, classes) for text in examples] == [[], []]
