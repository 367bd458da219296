"""The database's rows as lines of JSON.

Models come from the migrations that the database had, not from today's code, so a later release can load an
earlier one's rows and then migrate them.
"""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader

Migration = tuple[str, str]  # its app and its name
Table = type[models.Model]
BATCH = 2000
PASSING = {"jobs_worker"}  # those processes are not part of the restored site


def tables_at(migrations: Iterable[Migration]) -> dict[str, Table]:
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    tables = {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}
    return {name: table for name, table in sorted(tables.items()) if name not in PASSING}


@contextmanager
def snapshot() -> Iterator[None]:
    """All reads in the block see the database as it is now, and no writer waits for them."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        cursor.execute("SELECT count(*) FROM django_migrations")  # the first read fixes the moment
        yield


def _as_text(value: Any) -> str:
    """As `Field.to_python` reads it. Django's own encoder would drop microseconds."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def dump(table: Table) -> Iterator[bytes]:
    for row in table._base_manager.order_by("pk").values().iterator(BATCH):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def load(table: Table, lines: Iterable[bytes]) -> None:
    fields = {field.attname: field for field in table._meta.concrete_fields}
    for field in fields.values():
        if isinstance(field, models.DateField):  # these classes are ours alone, so this reaches no further
            field.auto_now = field.auto_now_add = False
    rows = (
        table(**{name: fields[name].to_python(value) for name, value in json.loads(line).items()})
        for line in lines
    )
    table._base_manager.all()._raw_delete(connection.alias)
    while batch := list(islice(rows, BATCH)):
        table._base_manager.bulk_create(batch)


def continue_ids(tables: Iterable[Table]) -> None:
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables)):
            cursor.execute(statement)
