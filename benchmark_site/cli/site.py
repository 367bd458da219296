"""The commands that use the site's data folder."""

import os
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Annotated

import typer

Port = Annotated[int, typer.Option(min=1, max=65535)]
Pulse = Annotated[Path | None, typer.Option(help="A file to touch every 5 s while all is well.")]


def serve(
    port: Port = 8000,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Training processes; one per core by default.")
    ] = None,
) -> None:
    """Run the site and its workers on this machine until Ctrl-C."""
    from benchmark_site.serve import serve

    serve(port, workers)


def migrate() -> None:
    """Make or update the site's database, and add the simulated home."""
    from benchmark_site.startup import migrated

    with migrated():
        from benchmark_site.datasets.demo import add_simulated_home

        add_simulated_home()
    print("The database is up to date.")


def web(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
    processes: Annotated[
        int | None, typer.Option(min=1, help="With Redis, one per core by default, up to four.")
    ] = None,
) -> None:
    """Run the web server alone."""
    _roles().web(host, port, processes)


def work(
    training: Annotated[
        int | None, typer.Option(min=0, help="Training processes; one per core by default.")
    ] = None,
    imports: Annotated[int, typer.Option(min=0, help="Import processes.")] = 1,
    pulse: Pulse = None,
) -> None:
    """Run workers alone, on any machine that reaches the site's database, Redis and storage."""
    from benchmark_site.serve import cores

    _roles().work(cores() if training is None else training, imports, pulse)


def sweep(pulse: Pulse = None) -> None:
    """Run the sweep alone, which frees the jobs of lost workers."""
    _roles().work(0, 0, pulse)


def _roles() -> ModuleType:
    from benchmark_site.startup import join_site

    join_site()
    from benchmark_site import roles

    return roles


def compile_kernels() -> None:
    """Compile the models' kernels now, as before an install is made read-only."""
    from benchmark_site.startup import set_up_django

    # Django's settings make a data folder and a secret key, which must not end up in an image.
    with TemporaryDirectory() as os.environ["ADLBENCH_DATA_DIR"]:
        set_up_django()
        resolve_name("workers.training:warm_up")()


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
