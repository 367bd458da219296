"""The commands that work on files alone: they need neither Django nor a data folder."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

import adlbench
from adlbench.errors import InputError, NeedsAnswer, Question
from benchmark_site.cli.output import percent, progress_bar, say, show_table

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


def pairs(option: str, texts: list[str] | None) -> dict[str, str]:
    if malformed := [text for text in texts or [] if "=" not in text]:
        raise InputError(f"{option} takes KEY=VALUE, not {malformed[0]!r}")
    return {key.strip(): value for key, _, value in (text.partition("=") for text in texts or [])}


def read(
    paths: list[Path], home: str | None, answers: list[str] | None, mapping: Path | None = None
) -> "adlbench.Recording":
    from adlbench.readers.answers import parse_answers
    from adlbench.readers.source import opening

    given = {}
    if mapping:
        with opening(str(mapping)):
            text = mapping.read_bytes()
        given = parse_answers(text.decode(json.detect_encoding(text), "replace"), str(mapping))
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
    model: Annotated[str, typer.Option(help="`adlbench methods` lists them.")],
    representation: Annotated[str | None, typer.Option(help="The model's own by default.")] = None,
    protocol: Annotated[
        str | None, typer.Option(help="standard, kasteren2011 or ucami; by default, what suits the format.")
    ] = None,
    resident: Annotated[str | None, typer.Option(help="Whose activities; the first's by default.")] = None,
    thresholds: Annotated[
        list[str] | None,
        typer.Option("--threshold", metavar="SENSOR=VALUE", help="A numeric sensor, or *, is on above this."),
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="ID_OR_NAME,...", help="Activities to leave out.")
    ] = None,
    online: Annotated[bool, typer.Option("--online", help="Use nothing after a slice's end.")] = False,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A model's parameter.")
    ] = None,
    seed: int = 0,
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use; all by default.")] = None,
    home: Home = None,
    answers: Answers = None,
    mapping: Mapping = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate a model on a home."""
    from adlbench.metrics import METRICS, metric_value

    parameters = pairs("--set", settings)
    choices = {"rules": protocol, "resident": resident, "thresholds": pairs("--threshold", thresholds)}
    recording = read(paths, home, answers, mapping)
    with progress_bar("Folds") as progress:
        result = adlbench.evaluate(
            recording,
            model,
            representation,
            protocol={key: value for key, value in choices.items() if value is not None},
            ignore=[key for keys in ignore or [] for key in keys.split(",") if key.strip()],
            parameters=parameters,
            online=online,
            seed=seed,
            jobs=jobs or os.cpu_count() or 1,
            progress=progress,
        )
    facts = result.to_dict()
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    say(
        f"{result.method.name}, {'online' if result.method.online else 'offline'}: {recording.origin.name}",
        "bold",
    )
    say(
        f"{result.task.protocol.name}: "
        + "{folds} folds, {slices:,} slices, {seconds:.2f} s".format_map(facts)
    )
    if repairs := recording.origin.report.height:
        say(f"The import report has {repairs:,} notes, which `adlbench inspect` shows.")
    scores = ((metric.title, percent(metric_value(result.metrics, name))) for name, metric in METRICS.items())
    show_table(["Metric"], ["%"], scores)
    activities = (
        (name, slices, *map(percent, rest)) for name, slices, *rest in result.per_activity.iter_rows()
    )
    show_table(["Activity"], ["Slices", "Precision", "Recall", "F1"], activities)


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
