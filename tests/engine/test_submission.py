"""Reading predictions that were made elsewhere, and the tables that people make them from."""

from dataclasses import replace
from functools import partial
from io import BytesIO

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import adlbench
from adlbench.clock import HOUR, MINUTE, iso_times
from adlbench.errors import InputError
from adlbench.protocols import Protocol, prepare
from adlbench.readers.source import Source
from adlbench.recording import Activity
from adlbench.registry import REPRESENTATIONS
from adlbench.submission import fold_results, read_submission, tables
from adlbench.submission.names import ClassNames
from tests.engine.test_ucami_protocol import UCAMI
from tests.engine.test_ucami_protocol import home as slotted_home
from tests.homes import at, csv_files, make_home

LABELS = [
    (at("2 09:00"), at("2 09:25"), "1"),
    (at("2 09:40"), at("2 10:00"), "2"),
    (at("3 08:00"), at("3 08:20"), "3"),
]
ACTIVITIES = [Activity("1", "Cook, then eat"), Activity("2", "=Café"), Activity("3", "'Nap")]
HOME = make_home(LABELS, [(at("2 09:01"), at("2 09:32"), "@door")], activities=ACTIVITIES)
TASK = prepare(HOME, Protocol(slice_seconds=600))


def read(content, task=TASK, home=HOME):
    content = content.encode() if isinstance(content, str) else content
    source = Source("mine.csv", len(content), partial(BytesIO, content))
    return read_submission(source, task, lambda: home)


def written(pieces, task=TASK, kind="csv"):
    tables.write(pieces, file := BytesIO(), kind, task.timeline.zone)
    return file.getvalue()


def truth_as_text(task=TASK, **further):
    stored = pl.DataFrame({"time": task.timeline.starts, "predicted": task.truth, **further})
    return written(tables.predictions(task, stored), task).decode()


def respelt(pattern, task=TASK):
    table = pl.read_csv(truth_as_text(task).encode())
    times = pl.Series(task.timeline.local_starts).cast(pl.Datetime("ms")).dt.to_string(pattern)
    return table.with_columns(time=times)


@given(st.randoms(), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_order_separator_and_encoding_do_not_matter(random, separator, encoding):
    table = respelt(random.choice(["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p"]))
    table = table[random.sample(range(table.height), table.height)].select(
        Activity=pl.col("activity").str.to_uppercase(), Timestamp="time"
    )
    text = f"My results\r\n\r\n{table.write_csv(separator=separator)}{separator}\n"
    assert (read(text.encode(encoding)).classes == TASK.truth).all()


def test_dates_that_fit_in_both_orders_are_refused():
    february = at("31 09:00") + 24 * HOUR
    labels = [(start, start + 10 * MINUTE, "a") for start in (at("2 09:00"), february)]
    task = prepare(make_home(labels), Protocol())
    with pytest.raises(InputError, match="two orders"):
        read(respelt("%d/%m/%Y %H:%M", task).write_csv(), task)


def test_ids_and_merged_or_ignored_activities_are_known():
    task = prepare(HOME, Protocol(slice_seconds=600, merge={"Up": ("1", "3")}, ignore=("2",)))
    table = pl.read_csv(truth_as_text(task).encode())
    for up, idle in [("3", "IDLE"), ("1.0", "2"), ("cook, then eat", "=café")]:
        text = table.with_columns(pl.col("activity").replace({"Up": up, "idle": idle})).write_csv()
        assert (read(text, task).classes == task.truth).all()


def test_a_refusal_names_each_kind_of_fault_with_lines_and_counts():
    lines = truth_as_text().splitlines()
    lines[2] = lines[1]
    lines[3:11] = [f"{line[:19]},Dance" for line in lines[3:11]]
    lines += ["2024-01-02T09:00:30,idle", "soon,idle"]
    with pytest.raises(InputError) as refusal:
        read("\n".join(lines))
    assert str(refusal.value) == (
        "mine.csv: 11 rows cannot be used: line 3, a duplicate of the time on line 2; "
        "line 4, 'Dance' is not one of the classes; line 5, 'Dance' is not one of the classes; "
        "line 142, no slice starts at '2024-01-02T09:00:30'; line 143, 'soon' is not a valid date and time; "
        "and 6 more. 1 missing slice: 2024-01-02T09:10:00. The classes are idle, Cook, then eat, =Café, 'Nap."
    )


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "not a CSV file"),
        (b"PAR1\x00\x00\xff" * 50, "not a CSV file"),
        ("time,activity\n", "no rows"),
        (written(tables.template(TASK)), "140 rows cannot be used: line 2, the activity is empty"),
        ("time,activity\n2024-01-02T09:00:00\n", "the activity is empty"),
        ("time,activity\n,idle\n", "the time is missing"),
        ("time,activity,prediction\n2024-01-02T09:00:00,idle,idle\n", "several columns"),
        ("time,activity,p:Dance\n2024-01-02T09:00:00,idle,1\n", "names no class"),
        ("time,activity,p:idle\n2024-01-02T09:00:00,idle,nan\n", "not a number from 0 to 1"),
        ("time,activity,p:idle\n2024-01-02T09:00:00,idle,0.5\n", "add up to '0.5'"),
        (respelt("%Y-%m-%dT%H:%M:%S+02:00").write_csv(), "no zone"),
        ("start,end,activity\n2024-01-02 10:00,2024-01-02 09:00,1\n", "ends before it starts"),
        ("start,end,activity\n2023-01-02 09:00,2024-01-02 10:00,1\n", "days away"),
        ("start,end,activity\n2024-01-02 07:00,2024-01-02 08:00,1\n", "no interval touches"),
        ("start,end,activity\n" + "2024-01-02 09:00,2024-01-02 10:00,1\n" * 2, "line 3, a duplicate"),
        ("Time;Act01\n2024-01-02 09:00:00;\n", "no slot is marked"),
        ("Time;Act01\n", "no slot is marked"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_it_says_what_is_wrong(content, reason):
    with pytest.raises(InputError, match=reason):
        read(content)


@given(st.lists(st.text(',;"\n :-T0129idle', max_size=25) | st.just("2024-01-02T09:00:00"), max_size=8))
def test_nothing_but_a_refusal_comes_of_nonsense(cells):
    for header in ("time,activity", "time,activity,p:idle", "start,end,activity", "Time,Act01"):
        with pytest.raises(InputError):
            read(f"{header}\n{','.join(cells)}")


def test_probabilities_come_back_by_class():
    shares = np.random.default_rng(0).dirichlet(np.ones(4), len(TASK.truth))
    table = pl.read_csv(truth_as_text(probabilities=shares).encode()).reverse()
    text = table.select(table.columns[::-1]).write_csv(separator=";", decimal_comma=True)
    folds = fold_results(TASK, read(text))
    np.testing.assert_allclose(np.concatenate([fold.probabilities for fold in folds]), shares)


def test_only_tested_slices_are_taken():
    task = prepare(HOME, Protocol(slice_seconds=600, split="holdout"))
    with pytest.raises(InputError, match=r"108 rows .* line 2, the slice at .* is only for training"):
        read(truth_as_text(task), task)


def test_the_hour_that_occurs_twice_needs_its_offsets():
    start = int(np.datetime64("2024-10-26T22:00", "ms").astype(np.int64))
    labels = [(start, start + 150 * MINUTE, "a"), (start + 3 * HOUR, start + 9 * HOUR, "b")]
    task = prepare(make_home(labels, zone="Europe/Amsterdam"), Protocol())
    assert "T02:30:00+02:00,idle" in truth_as_text(task)
    assert "T02:30:00+01:00,b" in truth_as_text(task)
    in_utc = pl.read_csv(truth_as_text(task).encode()).with_columns(time=task.timeline.starts // 1000)
    for text in (truth_as_text(task), in_utc.write_csv()):
        assert (read(text, task).classes == task.truth).all()
    with pytest.raises(InputError, match=r"120 rows .* needs its offset"):
        read(respelt("%Y-%m-%d %H:%M", task).write_csv(), task)


def test_a_zoned_homes_wall_clock_needs_no_offsets_otherwise():
    task = prepare(replace(HOME, zone="America/St_Johns"), Protocol(slice_seconds=600))
    for text in (truth_as_text(task), respelt("%Y-%m-%dT%H:%M:%S", task).write_csv()):
        assert (read(text, task).classes == task.truth).all()


@pytest.mark.parametrize("rules", ["standard", "kasteren2011"])
@given(st.lists(st.tuples(st.integers(0, 900), st.integers(0, 90), st.sampled_from("abc")), unique=True))
def test_a_homes_labels_as_intervals_give_its_truth(rules, rows):
    start, step = at("2 20:00") + 250, 20_000
    labels = [(start + 24 * HOUR + on * step, start + 24 * HOUR + (on + n) * step, a) for on, n, a in rows]
    frame = [(start + hours * HOUR, start + (hours + 1) * HOUR, "d") for hours in (0, 15, 35)]
    home = make_home(frame + labels)
    task = prepare(home, Protocol(rules=rules))
    assert (read(csv_files(home)["activities.csv"], task, home).classes == task.truth).all()


def test_kasterens_labels_give_the_truth_with_those_that_his_rules_ignore(public_data):
    home = adlbench.read(public_data / "kasteren" / "2011-benchmark" / "houseB")
    task = prepare(home, Protocol(rules="kasteren2011"))
    assert (read(csv_files(home)["activities.csv"], task, home).classes == task.truth).all()
    without_fractions = respelt("%Y-%m-%d %H:%M:%S", task).write_csv()
    assert (read(without_fractions, task, home).classes == task.truth).all()


def test_the_cups_layout_takes_the_first_true_column_or_idle():
    home = slotted_home()
    home = replace(home, activities=(Activity("Act01", "cook"), Activity("Act02", "eat")))
    task = prepare(home, UCAMI)
    tables.write_cup_template(ClassNames(task, lambda: home), file := BytesIO())
    text = file.getvalue().decode()
    assert text.startswith("2024-01-01-A;;\nTimestamp;Act01;Act02\n2024-01-01 09:00:00;;\n")
    times = iso_times(task.timeline.starts, None).str.replace("T", " ")
    for time, marks in zip(times, ["TRUE;TRUE", "FALSO;VERDADERO", "FALSE;FALSE", ";1"] * 2, strict=True):
        text = text.replace(f"{time};;", f"{time};{marks}")
    assert read(f"Team 7\n{text}Checked twice\n", task, home).classes.tolist() == [1, 2, 0, 2] * 2


def test_the_cups_own_truth_is_right_in_every_slot(public_data):
    home = adlbench.read(public_data / "ucami")
    task = prepare(home, UCAMI)
    predictions = read((public_data / "ucami" / "time-slots training.csv").read_bytes(), task, home)
    counts = sum(day for fold in fold_results(task, predictions) for day in fold.counts.values())
    assert counts.trace() == counts.sum() == 1099


@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_features_are_those_of_hosted_runs(representation, monkeypatch):
    monkeypatch.setattr(tables, "CELLS_AT_ONCE", 500)
    expected = REPRESENTATIONS[representation].compute(TASK.timeline)
    for kind, load in (("csv", pl.read_csv), ("parquet", pl.read_parquet)):
        table = load(written(tables.features(TASK, representation), kind=kind))
        np.testing.assert_allclose(table.drop("time").to_numpy(), expected, rtol=1e-6)
        assert all(name[0].isalpha() for name in table.columns)


def test_slices_guard_their_labels_in_csv_alone():
    assert b",'=Caf" in written(tables.slices(TASK))
    table = pl.read_parquet(written(tables.slices(TASK), kind="parquet"))
    assert table["activity"].to_list() == [TASK.classes[i] for i in TASK.truth]
    assert table["fold"].to_list() == [1] * 108 + [2] * 32
    assert pl.concat(tables.folds(TASK)).rows()[:2] == [(1, "2024-01-03", "train"), (1, "2024-01-02", "test")]


def test_hidden_slices_have_no_labels():
    task = replace(prepare(slotted_home(), Protocol(rules="ucami", split="holdout")), hidden=True)
    table = pl.concat(tables.slices(task))
    assert table["activity"].to_list() == ["cook", "eat", "eat", "idle", *[None] * 4]
    assert table["activity_2"].to_list() == [None, "cook", *[None] * 6]
    revealed = pl.concat(tables.slices(task, replace(task, hidden=False)))
    assert revealed["activity"].to_list()[4:] == ["eat", "cook", "cook", "cook"]
