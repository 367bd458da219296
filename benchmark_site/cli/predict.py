"""`adlbench predict`: fit on one recording of a home and label another, with no site."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import adlbench
from benchmark_site.cli import engine, options
from benchmark_site.cli.output import percent, say, show_table

Training = Annotated[
    list[Path], typer.Argument(metavar="TRAINING_PATH...", help="The labelled files, folder or zip.")
]


def predict(
    paths: Training,
    on: Annotated[list[Path], typer.Option(metavar="PATH", help="What to label. Repeat it for more files.")],
    model: options.Model,
    output: Annotated[Path | None, typer.Option(metavar="CSV", help="Write the intervals here.")] = None,
    representation: options.Representation = None,
    online: options.Online = False,
    settings: options.Settings = None,
    rules: options.Rules = None,
    seed: int = 0,
    protocol: options.Protocol = None,
    slice_seconds: options.SliceSeconds = None,
    day_cut_hour: options.DayCutHour = None,
    ignore: options.Ignore = None,
    merge: options.Merge = None,
    resident: options.Resident = None,
    threshold: options.Threshold = None,
    metric: options.Metric = None,
    home: engine.Home = None,
    on_home: Annotated[str | None, typer.Option(help="Which home, if --on holds several.")] = None,
    answers: engine.Answers = None,
    mapping: engine.Mapping = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with the intervals.")] = False,
) -> None:
    """Fit a model on all of a home's labelled days, and label another recording of that home."""
    from adlbench.labelling import dated, intervals_csv

    parameters = engine.parameters_of(model, settings, rules)
    choices = engine.protocol_of(
        ignore,
        merge,
        threshold,
        rules=protocol,
        slice_seconds=slice_seconds,
        day_cut_hour=day_cut_hour,
        resident=resident,
        metric=metric,
    )
    if output and output.exists() and any(path.exists() and output.samefile(path) for path in [*paths, *on]):
        raise adlbench.InputError("is one of the files to read; give --output another name", str(output))
    training = engine.read(paths, home, answers, mapping)
    recording = engine.read(on, on_home, answers, mapping)
    recogniser = adlbench.fit(
        training, model, representation, protocol=choices, parameters=parameters, online=online, seed=seed
    )
    labelling = recogniser.label(recording, probabilities=False)
    intervals, summary, method = labelling.intervals(), labelling.summary(), recogniser.method
    if output:
        engine.write_text(output, intervals_csv(intervals, labelling.zone, method.name))
    if as_json:
        fitted = {"protocol": recogniser.protocol.model_dump(mode="json"), "days": recogniser.days}
        rows = dated(intervals, labelling.zone).to_dicts()
        print(json.dumps(asdict(method) | fitted | summary | {"intervals": rows}, indent=2))
        return
    say(f"{recording.origin.name}, model-labelled by {method.name}", "bold")
    say(f"Fitted on {len(recogniser.days):,} days of {training.origin.name}")
    _show(summary)
    say(f"\nThe intervals are in {output}." if output else "\nAdd --output CSV or --json for the intervals.")


def _show(summary: dict[str, Any]) -> None:
    say("{start} to {end}: {slices:,} slices in {interval_count:,} intervals".format_map(summary))
    for kind, outcome in (("unknown", "left out"), ("silent", "taken to be off")):
        if names := summary[f"{kind}_sensors"]:
            say(f"{kind.capitalize()} sensors, {outcome}: {', '.join(names)}", "yellow")
    rows = (
        (row["activity"], row["intervals"], f"{row['seconds'] / 3600:,.1f}", percent(row["share"]))
        for row in summary["activities"]
    )
    show_table(["Activity"], ["Intervals", "Hours", "Share %"], rows)
