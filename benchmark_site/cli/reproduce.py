"""The command that makes a paper's tables again."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from adlbench.errors import InputError
from benchmark_site.cli.engine import AsJson
from benchmark_site.cli.output import progress_bar, say, show_table


def reproduce(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help="kasteren2011, kasteren2010 or lago2018.")],
    folder: Annotated[
        Path, typer.Argument(metavar="DATA_DIR", help="Holds the paper's homes, at any depth, by any names.")
    ],
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use; all by default.")] = None,
    as_json: AsJson = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
) -> None:
    """Run a paper's experiments, and print our figures beside the published ones."""
    from adlbench import papers

    if as_json and markdown:
        raise InputError("choose --json or --markdown, not both")
    with progress_bar("Experiments") as progress:
        report = papers.reproduce(paper, folder, jobs or os.cpu_count() or 1, progress)
    if as_json or markdown:
        print(json.dumps(report.to_dict(), indent=2) if as_json else report.to_markdown())
        return
    say(report.citation)
    for table in report.tables:
        say(f"\n{table.title}", "bold")
        show_table(table.keys, table.short or table.figures, table.shown())
    for verdict in report.verdicts:
        say(f"\n{verdict.word}: {verdict.claim}", "bold")
        say(f"  {verdict.evidence}")
    for note in report.notes:
        say(f"\n{note}")
