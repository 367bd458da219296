"""The commands that use the site's data folder."""

from pathlib import Path
from typing import Annotated

import typer


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Training processes; one per core by default.")
    ] = None,
) -> None:
    """Run the site and its workers on this machine until Ctrl-C."""
    from benchmark_site.serve import serve

    serve(port, workers)


def token(user: str) -> None:
    """Print a new API token for USER, and make the account if there is none."""
    from benchmark_site.startup import migrated

    with migrated():
        from benchmark_site.accounts.tokens import find_or_make_user, make_token

        print(make_token(find_or_make_user(user), "Command line"))


def fetch(
    to: Annotated[Path | None, typer.Option(help="Only download the files, into this folder.")] = None,
) -> None:
    """Download Kasteren's three houses from his repository, and add them to the site."""
    from adlbench.catalogue import KASTEREN, download_kasteren

    if to:
        for house in KASTEREN:
            print(download_kasteren(house, to))
        return
    from benchmark_site.startup import migrated

    with migrated():
        from benchmark_site.catalogue.services import add_kasteren

        for dataset in add_kasteren():
            boards = ", ".join(f"{board} ({board.pk})" for board in dataset.benchmarks.all())
            print(f"{dataset}: dataset {dataset.pk}, with benchmarks {boards}")
