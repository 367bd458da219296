"""The commands that copy a whole site."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from adlbench.errors import ADLBenchError


def backup(file: Annotated[Path, typer.Argument(help="The zip to write.")]) -> None:
    """Write the site's database, files and secret key to a zip. The site may be running."""
    with _site():
        from benchmark_site.backup.writing import back_up

        back_up(file)
    print(f"Backed up to {file} ({file.stat().st_size / 1e6:,.1f} MB). Keep it as private as the site.")


def restore(
    file: Annotated[Path, typer.Argument(help="A zip that `adlbench backup` wrote.")],
    new_key: Annotated[
        bool,
        typer.Option("--new-key", help="Leave the old secret key behind, ending secret links and sign-ins."),
    ] = False,
) -> None:
    """Fill a new data folder or an empty database from a backup, before the site's first start."""
    with _site():
        from benchmark_site.backup.restoring import restore

        restore(file, new_key)
    print(f"Restored {file}.")


@contextmanager
def _site() -> Iterator[None]:
    from django.db import OperationalError

    from benchmark_site.startup import set_up_django

    set_up_django()
    try:
        yield
    except (OSError, OperationalError) as error:
        raise ADLBenchError(" ".join(str(error).split())) from error
