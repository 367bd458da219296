"""Set Django up, and bring the database up to date, in a process that may not be the only one to."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from adlbench.errors import ADLBenchError

ADVISORY_LOCK = int.from_bytes(b"adlbench")


def set_up_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchmark_site.settings")
    django.setup()


def _connect() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise ADLBenchError(f"the database cannot be opened: {' '.join(str(error).split())}") from error


def join_site() -> None:
    """Start as one part of a deployment, which logs what it does and leaves migrating to another."""
    os.environ.setdefault("ADLBENCH_LOG_LEVEL", "INFO")
    set_up_django()
    _connect()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise ADLBenchError("the database is not ready for this release; run `adlbench migrate` first")
    connection.close()


@contextmanager
def migrated() -> Iterator[None]:
    """Migrate, and keep other starts out until the block ends."""
    set_up_django()
    with (settings.DATA_DIR / "start.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _connect()
        try:
            if connection.vendor == "postgresql":  # other machines do not see the file
                connection.cursor().execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
            call_command("migrate", verbosity=0, skip_checks=True)
            yield
        finally:
            connection.close()
