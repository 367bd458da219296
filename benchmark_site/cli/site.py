"""The commands that use the site's data folder."""

import os
from typing import Annotated

import typer


def open_site() -> None:
    """Set Django up, and bring the database up to date."""
    import django
    from django.core.management import call_command

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchmark_site.settings")
    django.setup()
    call_command("migrate", verbosity=0)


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
    open_site()
    from benchmark_site.accounts.tokens import find_or_make_user, make_token

    print(make_token(find_or_make_user(user), "Command line"))
