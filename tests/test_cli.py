import json
import os
import pty
import subprocess
import sys

import pytest

import adlbench
from tests.homes import write_csv_files

HOME = adlbench.simulate(days=3)


def run(*words, python=(), **options):
    command = [sys.executable, *python, "-m", "benchmark_site.cli", *map(str, words)]
    return subprocess.run(
        command, text=True, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    )


@pytest.fixture
def folder(tmp_path):
    return write_csv_files(HOME, tmp_path / "flat")


def test_inspect_counts_what_was_read(folder):
    with open(folder / "activities.csv", "a") as file:
        file.write("2024-04-02T10:00:00,2024-04-02T09:00:00,Sleep\n")
    facts = json.loads(run("inspect", folder, "--json").stdout)
    assert (facts["sensors"], facts["activities"], facts["activity_instances"]) == (14, 8, HOME.labels.height)
    assert [(note["line"], note["action"]) for note in facts["repairs"]] == [
        (HOME.labels.height + 2, "left out")
    ]
    assert "14 sensors" in run("inspect", folder).stdout


def test_evaluate_gives_the_librarys_scores(folder):
    options = ["--model", "hmm", "--representation", "raw", "--online", "--set", "smoothing=1"]
    facts = json.loads(run("evaluate", folder, *options, "--ignore", "get drink,Watch TV", "--json").stdout)
    result = adlbench.evaluate(
        adlbench.read(folder),
        "hmm",
        "raw",
        online=True,
        parameters={"smoothing": 1},
        ignore=["Get drink", "Watch TV"],
    )
    assert (facts["folds"], facts["slices"], facts["metrics"]) == (3, len(result.task.truth), result.metrics)


def test_evaluate_takes_every_choice_of_protocol_and_tunes_a_list(folder):
    protocol = (
        "--slice-seconds 30 --day-cut-hour 2 --split holdout --test-days 2024-04-03 --metric class_accuracy"
    )
    options = [
        *protocol.split(),
        "--merge",
        "Cook=Prepare breakfast,Prepare dinner",
        "--set",
        "smoothing=0.1,9",
    ]
    done = run(
        "evaluate", folder, "--model", "hmm", *options, "--predictions", folder.parent / "out.csv", "--json"
    )
    facts = json.loads(done.stdout)
    assert (facts["folds"], facts["slices"], facts["parameters"]) == (1, 2880, {"smoothing": [0.1, 9]})
    assert facts["chosen"][0]["smoothing"] in (0.1, 9)
    assert "Cook" in [row["activity"] for row in facts["per_activity"]]
    assert 0 < facts["mislabelled"] < 0.02
    rows = (folder.parent / "out.csv").read_text().splitlines()
    assert (len(rows), rows[0], rows[1][:20]) == (2881, "time,activity,above_chance", "2024-04-03T02:00:00,")


def test_evaluate_shows_a_bar_on_a_terminal_and_then_a_table(folder):
    screen, terminal = pty.openpty()
    done = run("evaluate", folder, "--model", "nb", stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    with open(screen, "rb") as file:
        assert b"Folds" in file.read1()
    score = 100 * adlbench.evaluate(adlbench.read(folder), "nb").metrics["macro_f1"]
    assert ["Macro", "F1", f"{score:.1f}"] in [line.split() for line in done.stdout.splitlines()]


def test_an_open_date_order_is_asked_and_can_be_answered(tmp_path):
    (file := tmp_path / "events.csv").write_text("time,sensor,value\n01/02/2024 10:00,door,on\n")
    assert "--answer date_order=day-first|month-first" in run("inspect", file).stderr
    facts = json.loads(run("inspect", file, "--answer", "date_order=day-first", "--json").stdout)
    assert facts["start"] == "2024-02-01T10:00:00"


def test_names_are_neither_markup_nor_terminal_codes(folder):
    labels = folder / "activities.csv"
    labels.write_text(labels.read_text().replace("Sleep", "[/red]\x1b[2J"))
    shown = run("inspect", folder).stdout
    assert "[/red]" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["inspect", "missing.csv"], "missing.csv"),
        (["evaluate", "flat", "--model", "svn"], "no model 'svn'"),
        (["evaluate", "flat", "--model", "nb", "--set", "smoothing"], "KEY=VALUE"),
    ],
)
def test_bad_input_is_one_message_and_status_2(folder, words, cause):
    done = run(*words, cwd=folder.parent)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {"numba", "django", "sklearn", "polars"}),
        (["inspect", "flat"], {"numba", "django", "sklearn"}),
        (["evaluate", "flat", "--model", "hmm"], {"django", "celery", "sklearn"}),
    ],
)
def test_commands_import_only_what_they_need(folder, words, unwanted):
    data = folder.parent / "data"
    done = run(
        *words,
        python=["-X", "importtime"],
        cwd=folder.parent,
        env=os.environ | {"ADLBENCH_DATA_DIR": str(data)},
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "typer" in imported, imported & unwanted, data.exists()) == (
        0,
        True,
        set(),
        False,
    )


def test_methods_lists_parameters_with_their_bounds():
    assert "--set smoothing=0.01 (1e-09 to 1000)" in run("methods").stdout
