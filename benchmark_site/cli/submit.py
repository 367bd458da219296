"""The command that sends predictions to a site."""

import json
from pathlib import Path
from typing import Annotated

import typer

from benchmark_site.cli.output import percent, say, show_table


def submit(
    file: Annotated[Path, typer.Argument(help="time,activity or start,end,activity, or the cup's layout.")],
    benchmark: Annotated[int, typer.Option(help="The benchmark's id.")],
    site: Annotated[str, typer.Option(envvar="ADLBENCH_SITE", help="Its address.")] = "http://127.0.0.1:8000",
    name: Annotated[str | None, typer.Option(help="On the leaderboard; by default the file's.")] = None,
    description: str = "",
    paper_url: str = "",
    code_url: str = "",
    online: Annotated[bool, typer.Option("--online", help="No prediction uses later readings.")] = False,
    key: Annotated[str | None, typer.Option(help="Sending again with this key makes no new entry.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the entry as JSON.")] = False,
) -> None:
    """Send predictions to a leaderboard, with the token in ADLBENCH_TOKEN, and print their scores."""
    from adlbench.client import Board
    from adlbench.metrics import METRICS, metric_value

    board = Board(site, benchmark)
    texts = {"description": description, "paper_url": paper_url, "code_url": code_url}
    entry = board.submit(name or file.stem, file, online=online, key=key, **texts)
    if as_json:
        print(json.dumps(entry, indent=2))
        return
    say(f"{entry['name']}: {board.site}/entries/{entry['id']}/", "bold")
    scores = ((metric.title, percent(metric_value(entry["metrics"], n))) for n, metric in METRICS.items())
    show_table(["Metric"], ["%"], scores)
