"""What is left of a recording once some days' labels are hidden, and the truth that the scorer puts back."""

import io
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import adlbench
from adlbench import archive
from adlbench.clock import DAY, HOUR, MINUTE, iso_times
from adlbench.errors import InputError
from adlbench.hiding import hide, spell
from adlbench.protocols import Protocol, default_protocols, prepare
from adlbench.protocols.hidden import prepare_hidden, with_truth
from tests.engine.readers.test_ucami import ACTIVITY, CUP, TEMPLATE, TEST, dated
from tests.homes import at, make_home

READINGS = [(at(f"{day} 08:00"), at(f"{day} 08:05"), "door") for day in range(1, 6)]
KNOWN = [(at(f"{day} 07:00"), at(f"{day} 09:00"), "wash") for day in (1, 2, 4, 5)]
CUT = at("3 03:00")
MARKED = dated(TEMPLATE, TEST).replace("ActXX;ActXX", "Act11;Act12").replace("0;;", "0;TRUE;FALSE")


def tasks(split, protocol=None):
    holdout = {"split": "holdout", "test_days": spell(split.days)}
    protocol = (protocol or default_protocols(split.public)[0]).model_copy(update=holdout)
    task = prepare_hidden(split.public, protocol)
    return task, with_truth(task, split.public, split.secret)


def scored(task):
    """Each tested slice's class, by its time."""
    slices = np.r_[tuple(task.spans[index].slices for fold in task.folds for index in fold.test)]
    return dict(zip(task.timeline.starts[slices], np.array(task.classes)[task.truth[slices]], strict=True))


def cup(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return adlbench.read(folder)


minutes = st.integers(0, 24 * 60 - 1).map(lambda minute: CUT + minute * MINUTE)
hidden_labels = st.lists(st.tuples(minutes, minutes, st.sampled_from(["wash", "cook", "Wash"])), max_size=5)


@given(hidden_labels)
def test_what_is_left_is_the_same_whatever_the_hidden_labels(labels):
    home = make_home([*KNOWN, *((min(a, b), max(a, b), name) for a, b, name in labels)], READINGS)
    assert hide(home, "2024-01-03").public == hide(make_home(KNOWN, READINGS), "2024-01-03").public


@given(hidden_labels)
def test_the_scorer_sees_the_truth_that_an_open_hold_out_would(labels):
    home = make_home(
        [*KNOWN, (CUT, CUT + HOUR, "nap"), *((*sorted(ends), n) for *ends, n in labels)], READINGS
    )
    public, true = tasks(hide(home, "2024-01-03"))
    expected = scored(prepare(home, Protocol(split="holdout", test_days=["2024-01-03"])))
    assert {time: name[:4] for time, name in scored(true).items()} == {t: n[:4] for t, n in expected.items()}
    assert list(scored(public).values()) == ["idle"] * 24 * 60
    assert (public.classes, public.mislabelled) == (("idle", "wash"), None)


def test_a_label_across_the_hidden_day_is_clipped_and_that_day_is_not_idle():
    split = hide(make_home([*KNOWN, (CUT - HOUR, CUT + DAY + HOUR, "away")], READINGS), "2024-01-03")
    away = split.public.labels.filter(activity=0).select("start", "end").rows()
    assert away == [(CUT - HOUR, CUT), (CUT + DAY, CUT + DAY + HOUR)]
    assert "2024-01-03" not in prepare(split.public, Protocol()).days


def test_the_last_days_are_counted_and_bounded_by_readings():
    split = hide(make_home([*KNOWN[:3], (at("9 07:00"), at("9 08:00"), "late")], READINGS), "the last 2 days")
    public, true = tasks(split)
    assert split.days == ["2024-01-04", "2024-01-05"]
    assert [each.name for each in split.public.activities] == ["wash"]
    assert (min(scored(public)), max(scored(public))) == (at("4 03:00"), at("5 08:05"))
    assert list(scored(true).values()) == ["wash"] * 120
    assert np.r_[tuple(span.slices for span in true.spans)].tolist() == list(range(len(true.timeline)))


def test_hidden_days_without_labels_are_refused():
    with pytest.raises(InputError, match="these days have no labels"):
        tasks(hide(make_home(KNOWN[:2], READINGS), "last day"))


def test_days_are_cut_on_the_homes_clock():
    public, _ = tasks(hide(make_home(KNOWN, READINGS, zone="Asia/Tokyo"), "2024-01-04"))
    assert iso_times(np.array([min(scored(public))]), "Asia/Tokyo")[0] == "2024-01-04T03:00:00+09:00"


def test_a_resident_of_the_hidden_days_alone_is_neither_named_nor_scored():
    home = make_home([*KNOWN, (at("4 07:30"), at("4 08:00"), "cook")], READINGS)
    resident = pl.when(activity=0).then(pl.lit("Ann")).otherwise(pl.lit("Bo"))
    split = hide(replace(home, labels=home.labels.with_columns(resident=resident)), "2024-01-04")
    assert split.public.residents == ["Bo"]
    assert set(scored(tasks(split)[1]).values()) == {"idle", "wash"}


def test_the_cups_ground_truth_is_not_trained_on_or_saved(tmp_path):
    plain, keyed = cup(tmp_path / "a", CUP), cup(tmp_path / "b", CUP | {"ground-truth.csv": MARKED})
    assert adlbench.evaluate(keyed, "nb").predictions.equals(adlbench.evaluate(plain, "nb").predictions)
    archive.save(keyed, file := io.BytesIO())
    assert hide(archive.load(file), "") is None
    assert hide(keyed, "").public == plain


def test_a_slot_that_the_ground_truth_lacks_is_predicted_but_not_scored(tmp_path):
    short = "".join(MARKED.splitlines(keepends=True)[:-1])
    public, true = tasks(hide(cup(tmp_path, CUP | {"Ground truth.csv": short}), ""))
    assert (len(scored(public)), len(scored(true))) == (3, 2)


def test_the_ground_truth_needs_no_template(tmp_path):
    files = {name: text for name, text in CUP.items() if name != "results.csv"}
    split = hide(cup(tmp_path / "a", files | {"ground-truth.csv": MARKED}), "")
    assert split.public == cup(tmp_path / "b", CUP)


def test_ground_truth_as_an_activity_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="would be trained on"):
        cup(tmp_path, CUP | {"ground-truth.csv": dated(ACTIVITY, TEST)})


def test_the_cups_training_days_keep_their_slots_and_both_labels(public_data):
    home, days = adlbench.read(public_data / "ucami"), ["2017-11-10", "2017-11-15"]
    split = hide(home, "2017-11-10..2017-11-15")
    public, true = tasks(split)
    plain = prepare(home, Protocol(rules="ucami", split="holdout", test_days=days))
    assert split.days == [public.days[day] for day in public.scored_days] == days
    assert scored(true) == scored(plain)
    assert (true.also_true >= 0).sum() == (plain.also_true >= 0).sum()
