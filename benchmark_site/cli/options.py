"""The options that choose a method and a protocol, for `evaluate` and `predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer


def choice(help: str, **options: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Protocol", **options)


Model = Annotated[str, typer.Option(help="`adlbench methods` lists them.")]
Representation = Annotated[str | None, typer.Option(help="The model's own by default.")]
Online = Annotated[bool, typer.Option("--online", help="Use nothing after a slice's end.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A model's parameter. VALUE,VALUE,... is tuned."),
]
Rules = Annotated[Path | None, typer.Option(metavar="FILE", help="A rule set, for rules or hybrid.")]
Protocol = Annotated[str | None, choice("standard, kasteren2011 or ucami; by default, the format's.")]
SliceSeconds = Annotated[int | None, choice("From 1 to 600; 60 by default.")]
DayCutHour = Annotated[int | None, choice("The hour at which days begin; 3 by default.")]
Ignore = Annotated[list[str] | None, choice("Activities to leave out.", metavar="ID_OR_NAME,...")]
Merge = Annotated[list[str] | None, choice("Activities to join.", metavar="NAME=ID_OR_NAME,...")]
Resident = Annotated[str | None, choice("Whose activities; the first's by default.")]
Threshold = Annotated[
    list[str] | None, choice("A numeric sensor, or *, is on above this.", metavar="SENSOR=VALUE")
]
Metric = Annotated[str | None, choice("What tuning aims at; the protocol's own by default.")]
