"""The commands that work on files alone: they need neither Django nor a data folder."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

import adlbench
from adlbench.errors import InputError, NeedsAnswer, Question
from benchmark_site.cli import options
from benchmark_site.cli.options import choice
from benchmark_site.cli.output import progress_bar, say, show_table
from benchmark_site.cli.scores import show_result

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, a folder or a zip.")]
Home = Annotated[str | None, typer.Option(help="Which home, if the files hold several.")]
Answers = Annotated[
    list[str] | None,
    typer.Option(
        "--answer", metavar="KEY=VALUE", help="Settles what the files leave open, such as date_order."
    ),
]
Mapping = Annotated[
    Path | None, typer.Option(metavar="FILE", help="JSON that says what your columns and state words mean.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, with scores as fractions.")]

REPAIRS_SHOWN = 20


def _items(text: str) -> list[str]:
    return [item for item in text.split(",") if item.strip()]


def _text_of(file: Path) -> str:
    from adlbench.readers.source import opening

    with opening(str(file)):
        data = file.read_bytes()
    return data.decode(json.detect_encoding(data), "replace")


def pairs(option: str, texts: list[str] | None) -> dict[str, str]:
    if malformed := [text for text in texts or [] if "=" not in text]:
        raise InputError(f"{option} takes KEY=VALUE, not {malformed[0]!r}")
    return {key.strip(): value for key, _, value in (text.partition("=") for text in texts or [])}


def read(
    paths: list[Path], home: str | None, answers: list[str] | None, mapping: Path | None = None
) -> "adlbench.Recording":
    from adlbench.readers.answers import parse_answers

    given = parse_answers(_text_of(mapping), str(mapping)) if mapping else {}
    try:
        return adlbench.read(*paths, home=home, answers=given | pairs("--answer", answers))
    except NeedsAnswer as error:
        problem = f"{error.question.problem}. " if error.question.problem else ""
        asked = f"{problem}{error.question.text} {_how_to_answer(error.question)}"
        raise InputError(asked, error.file, error.line) from None


def _how_to_answer(question: Question) -> str:
    if not question.preview:
        return f"Add --answer {question.key}={'|'.join(question.choices) or '...'}"
    from adlbench.readers.columns import ROLES

    rows = (
        f"  line {row['line']}: {json.dumps(row['cells'], ensure_ascii=False)[:200]}"
        for row in question.preview
    )
    if question.key == "states":
        answer = {"states": {word: meaning or "on|off|leave out" for word, meaning in question.guess.items()}}
        hint = "Keep one meaning for each word."
    else:
        answer = {question.id: question.guess}
        hint = (
            f"Check it first. The roles are {', '.join(ROLES)}, and sensors for a list of columns that are "
            'each a sensor. Give columns by name or by number from 1, or "skip" for the whole table.'
        )
    example = json.dumps(answer, ensure_ascii=False)
    return "\n".join(["", *rows, "Add --mapping FILE, where FILE holds JSON such as", f"  {example}", hint])


def parameters_of(model: str, settings: list[str] | None, rules: Path | None) -> dict[str, Any]:
    from adlbench.registry import MODELS

    from_text = MODELS.find(model).parameter_class.from_text
    parameters = {key: from_text(key, text) for key, text in pairs("--set", settings).items()}
    return parameters | ({"rules": _text_of(rules)} if rules else {})


def protocol_of(
    ignore: list[str] | None, merge: list[str] | None, threshold: list[str] | None, **others: Any
) -> dict[str, Any]:
    return {key: value for key, value in others.items() if value is not None} | {
        "ignore": _items(",".join(ignore or [])),
        "merge": {name: _items(text) for name, text in pairs("--merge", merge).items()},
        "thresholds": pairs("--threshold", threshold),
    }


def write_text(file: Path, text: str) -> None:
    try:
        file.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", str(file)) from None


def inspect(
    paths: Paths, home: Home = None, answers: Answers = None, mapping: Mapping = None, as_json: AsJson = False
) -> None:
    """Say what a home's files hold, and what had to be repaired."""
    from adlbench.summary import summarise

    recording = read(paths, home, answers, mapping)
    summary, report = summarise(recording), recording.origin.report
    if as_json:
        print(json.dumps(summary | {"repairs": report.to_dicts()}, indent=2))
        return
    say(f"{summary['name']} ({summary['format']})", "bold")
    say("{start} to {end}, {days:.1f} days".format_map(summary))
    say("{sensors:,} sensors with {readings:,} readings".format_map(summary))
    say("{activities:,} activities with {activity_instances:,} instances".format_map(summary))
    sensors = (
        (s["id"], s["name"], "numeric" if s["numeric"] else "binary", s["readings"])
        for s in summary["sensor_list"]
    )
    show_table(["Id", "Sensor", "Kind"], ["Readings"], sensors)
    if activities := summary["activity_list"]:
        rows = ((a["id"], a["name"], a["instances"], f"{a['seconds'] / 3600:.1f}") for a in activities)
        show_table(["Id", "Activity"], ["Instances", "Hours"], rows)
    if report.height:
        repairs = ((file, line or "", *rest) for file, line, *rest in report.head(REPAIRS_SHOWN).iter_rows())
        show_table(["File", "Line", "Action", "Reason"], [], repairs)
    if report.height > REPAIRS_SHOWN:
        say(f"and {report.height - REPAIRS_SHOWN:,} more, which --json lists")


def evaluate(
    paths: Paths,
    model: options.Model,
    representation: options.Representation = None,
    online: options.Online = False,
    settings: options.Settings = None,
    rules: options.Rules = None,
    seed: int = 0,
    protocol: options.Protocol = None,
    slice_seconds: options.SliceSeconds = None,
    day_cut_hour: options.DayCutHour = None,
    split: Annotated[str | None, choice("leave-one-day-out (default), blocks, forward or holdout.")] = None,
    folds: Annotated[int | None, choice("Of blocks and forward.")] = None,
    test_days: Annotated[list[str] | None, choice("Of holdout.", metavar="DATE[..DATE],...")] = None,
    ignore: options.Ignore = None,
    merge: options.Merge = None,
    resident: options.Resident = None,
    threshold: options.Threshold = None,
    metric: options.Metric = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use; all by default.")] = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each slice's prediction to this CSV file.")
    ] = None,
    home: Home = None,
    answers: Answers = None,
    mapping: Mapping = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate a model on a home."""
    parameters = parameters_of(model, settings, rules)
    choices = protocol_of(
        ignore,
        merge,
        threshold,
        rules=protocol,
        split=split,
        folds=folds,
        test_days=test_days,
        slice_seconds=slice_seconds,
        day_cut_hour=day_cut_hour,
        resident=resident,
        metric=metric,
    )
    recording = read(paths, home, answers, mapping)
    with progress_bar("Folds") as progress:
        result = adlbench.evaluate(
            recording,
            model,
            representation,
            protocol=choices,
            parameters=parameters,
            online=online,
            seed=seed,
            jobs=jobs or os.cpu_count() or 1,
            probabilities=predictions is not None,
            progress=progress,
        )
    if predictions:
        from adlbench.export import spreadsheet_safe

        write_text(predictions, spreadsheet_safe(result.predictions).write_csv())
    if as_json:
        print(json.dumps(result.to_dict() | {"mislabelled": result.task.mislabelled}, indent=2))
    else:
        show_result(result, recording)


def methods() -> None:
    """List the models with their parameters, and the representations."""
    from adlbench.registry import MODELS, REPRESENTATIONS

    for name, model in MODELS.items():
        say(f"{name}: {model.title}", "bold")
        say(f"  {model.description} Default representation: {model.default_representation}.")
        for key, field in model.parameter_class.model_json_schema()["properties"].items():
            say(f"  --set {key}={field['default']}{_allowed(field)}  {field['description']}")
    show_table(
        ["Representation", ""], [], ((name, each.description) for name, each in REPRESENTATIONS.items())
    )


def _allowed(field: dict[str, Any]) -> str:
    if "enum" in field:
        return f" ({', '.join(map(str, field['enum']))})"
    return (
        f" ({field['minimum']:g} to {field['maximum']:g})" if {"minimum", "maximum"} <= field.keys() else ""
    )
