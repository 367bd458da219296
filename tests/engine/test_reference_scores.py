"""Our scores beside the published and the reference ones."""

import csv
from functools import cache

import pytest

import adlbench
from adlbench.protocols.kasteren2011 import published_ignore


@cache
def house(public_data, letter):
    return adlbench.read(public_data / "kasteren" / "2011-benchmark" / f"house{letter.upper()}")


def expected(public_data, name, **key):
    with open(public_data.parent / "expected" / name) as file:
        [row] = [row for row in csv.DictReader(file) if key.items() <= row.items()]
    return row


@pytest.mark.parametrize("representation", ["raw", "changepoint", "last"])
@pytest.mark.parametrize("model", ["nb", "hmm"])
@pytest.mark.parametrize(
    ("letter", "folds", "slices", "tolerance"),
    [("A", 25, 35486, 0.1), ("B", 14, 19968, 0.1), ("C", 19, 26236, 1.0)],
)
def test_the_2011_tables_are_reproduced(public_data, letter, folds, slices, tolerance, model, representation):
    row = expected(public_data, "kasteren2011.csv", house=letter, model=model, representation=representation)
    result = adlbench.evaluate(
        house(public_data, letter), model, representation, protocol="kasteren2011"
    ).to_dict()
    assert (result["folds"], result["slices"]) == (folds, slices)
    for name in ("precision", "recall", "f_measure", "accuracy"):
        assert 100 * result["metrics"]["per_day"][name] == pytest.approx(float(row[name]), abs=tolerance)


def assert_matches_standard(public_data, name, home, model, representation):
    row = expected(public_data, "standard.csv", home=name, model=model, representation=representation)
    result = adlbench.evaluate(home, model, representation, ignore=published_ignore(home)).to_dict()
    assert (result["folds"], result["slices"]) == (int(row["folds"]), int(row["slices"]))
    for metric in ("timeslice_accuracy", "class_accuracy", "macro_f1"):
        assert 100 * result["metrics"][metric] == pytest.approx(float(row[metric]), abs=0.5)


@pytest.mark.parametrize("representation", ["raw", "changepoint"])
@pytest.mark.parametrize("model", ["nb", "hmm"])
@pytest.mark.parametrize("letter", "abc")
def test_kasteren_under_the_standard_protocol(public_data, letter, model, representation):
    assert_matches_standard(
        public_data, f"kasteren-{letter}", house(public_data, letter), model, representation
    )


@pytest.mark.parametrize("representation", ["raw", "changepoint"])
@pytest.mark.parametrize("model", ["nb", "hmm"])
def test_ordonez_under_the_standard_protocol(public_data, model, representation):
    home = adlbench.read(public_data / "ordonez")
    assert_matches_standard(public_data, "ordonez-a", home, model, representation)
