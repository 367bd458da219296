import csv
import json
import shutil
from itertools import product

import pytest
from typer.testing import CliRunner

from adlbench.errors import InputError
from adlbench.papers import kasteren2010, kasteren2011, reproduce
from adlbench.papers.homes import find_homes
from adlbench.papers.kasteren_homes import HOUSES
from adlbench.papers.paper import Report, Table, Verdict
from adlbench.registry import CLASSIC
from benchmark_site.cli import app


@pytest.fixture(scope="module")
def report(public_data):
    result = CliRunner().invoke(app, ["reproduce", "kasteren2011", str(public_data), "--json", "--jobs", "1"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def rows(report, house, model):
    [table] = [table for table in report["tables"] if table["title"] == f"House {house}"]
    return {row["Representation"]: row for row in table["rows"] if row["Model"] == model}


def test_all_36_published_rows_stand_beside_ours(report, public_data):
    with open(public_data.parent / "expected" / "kasteren2011.csv") as file:
        published = list(csv.DictReader(file))
    assert len(published) == 36
    for expected in published:
        row = rows(report, expected["house"], expected["model"])[expected["representation"]]
        for key, name in kasteren2011.MEASURES.items():
            assert 100 * row[f"{name} (paper)"] == pytest.approx(float(expected[key]))
            assert 0 < row[name] < 1


@pytest.mark.parametrize("house", "ABC")
def test_hsmm_is_within_two_points_of_the_published_one(report, house):
    row = rows(report, house, "hsmm")["changepoint"]
    assert row["F"] >= row["F (paper)"] - 0.02


@pytest.mark.parametrize("house", "ABC")
def test_crf_at_its_best_reaches_the_published_best(report, house):
    shared = rows(report, house, "crf").values()
    [both] = [row for row in report["tables"][-1]["rows"] if row["House"] == house]
    assert max(row["F"] for row in [*shared, both]) >= max(row["F (paper)"] for row in shared)


@pytest.mark.parametrize(
    ("model", "holds"),
    [("none", [1, 1, 1, 1]), ("nb", [0, 1, 1, 1]), ("hsmm", [1, 0, 1, 1]), ("crf", [1, 1, 0, 0])],
)
def test_the_2011_verdicts_follow_the_figures(model, holds):
    ours = {
        key: tuple(value - 2.1 * (key[:2] == ("B", model)) for value in row)
        for key, row in kasteren2011.PUBLISHED.items()
    }
    assert [verdict.holds for verdict in kasteren2011.verdicts(ours)] == holds


@pytest.mark.parametrize("sign", [1, -1])
def test_the_2010_verdicts_follow_the_figures(sign):
    def as_claimed(home, model, representation, measure):
        is_mit = home in kasteren2010.MIT
        best = representation == ("changepoint" if is_mit else "changepoint+last")
        suits = (model == "crf") == (measure == "timeslice_accuracy")
        return 0.1 * (best + suits - is_mit - (representation == "raw"))

    keys = product(kasteren2010.HOMES, kasteren2010.MODELS, CLASSIC, kasteren2010.MEASURES)
    verdicts = kasteren2010.score_verdicts({key: 0.5 + sign * as_claimed(*key) for key in keys})
    assert [verdict.holds for verdict in verdicts] == [sign > 0] * 6


def test_the_2010_report_covers_every_home_and_claim(public_data, monkeypatch):
    """Naive Bayes takes the CRF's place, which needs most of a minute for the MIT subjects."""
    evaluate = kasteren2010.evaluate
    monkeypatch.setattr(
        kasteren2010,
        "evaluate",
        lambda home, model, *a, **k: evaluate(home, model.replace("crf", "nb"), *a, **k),
    )
    report = reproduce("kasteren2010", public_data)
    assert [tuple(row[:2]) for row in report.tables[0].rows] == list(
        product(["A", "C", "MIT 1", "MIT 2"], CLASSIC)
    )
    assert len(json.loads(json.dumps(report.to_dict()))["verdicts"]) == 11


def test_homes_are_found_under_any_names_among_other_files(public_data, tmp_path):
    source = public_data / "kasteren" / "2011-benchmark"
    shutil.copytree(source / "houseA", tmp_path / "deep" / "er" / "houseC")
    shutil.copytree(source / "houseA", tmp_path / "a copy")
    shutil.make_archive(tmp_path / "second", "zip", source / "houseB")
    (tmp_path / "third").mkdir()
    for number, file in enumerate((source / "houseC").iterdir()):
        shutil.copy(file, tmp_path / "third" / f"{number}.mat")
    (tmp_path / "other.csv").write_text("time,sensor,value\n1/2/2020 10:00,door,ajar\n")
    (tmp_path / "broken.zip").write_bytes(b"PK\x03\x04 and no more")
    assert find_homes(tmp_path, HOUSES) == find_homes(source, HOUSES)


def test_each_missing_home_is_named(public_data):
    with pytest.raises(
        InputError, match=r"(?s)not here.*house C.*adlbench fetch.*subject 1.*subject 2"
    ) as error:
        reproduce("kasteren2010", public_data / "kasteren" / "2011-benchmark" / "houseA")
    assert "house A" not in str(error.value)


def test_another_release_of_the_same_houses_is_not_taken_for_the_benchmark(public_data):
    with pytest.raises(InputError, match=r"(?s)house A.*house B.*house C"):
        reproduce("kasteren2011", public_data / "kasteren" / "2010-transfer")


def test_an_unknown_paper_or_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="choose from kasteren2011, kasteren2010, lago2018"):
        reproduce("kasteren", tmp_path)
    with pytest.raises(InputError, match="no such file or folder"):
        reproduce("kasteren2011", tmp_path / "absent")


def test_markdown_shows_scores_in_percent():
    table = Table("Scores", ["Model"], ["F", "Paper"], [["a|b", 0.12345, None]])
    lines = (
        Report("Someone, 2000.", [table], [Verdict("It wins.", False, "1 of 3")]).to_markdown().splitlines()
    )
    assert {r"| a\|b | 12.3 | - |", "| It wins. | Does not hold | 1 of 3 |"} <= set(lines)
