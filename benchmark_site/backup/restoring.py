"""Restore a backup into an empty site."""

import json
import os
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DataError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from adlbench.errors import InputError
from benchmark_site.backup import tables
from benchmark_site.backup.writing import FILES, MANIFEST, ROWS, SECRET_KEY, VERSION

MADE_BY_MIGRATING = {"django_content_type", "auth_permission"}


def restore(path: Path, new_key: bool = False) -> None:
    """If it fails, the site is still empty."""
    try:
        with ZipFile(path) as archive:
            _restore(archive, new_key)
    except (BadZipFile, zlib.error) as error:
        raise InputError(f"the backup is damaged ({error})", str(path)) from error
    except DataError as error:
        raise InputError(f"this database refuses one of its rows: {error}", str(path)) from error
    call_command("migrate", verbosity=0, skip_checks=True)


def _restore(archive: ZipFile, new_key: bool) -> None:
    executor = MigrationExecutor(connection)
    migrations = _migrations(archive, set(executor.loader.graph.nodes))
    _check_empty(set(executor.loader.applied_migrations), migrations)
    key = archive.read(SECRET_KEY).decode()
    key_is_given = bool(os.environ.get("ADLBENCH_SECRET_KEY"))
    if key_is_given and key != settings.SECRET_KEY and not new_key:
        raise InputError(
            f"secret links and sign-ins need the site's old key. Set ADLBENCH_SECRET_KEY to the backup's "
            f"member {SECRET_KEY!r}, or end them with --new-key"
        )
    executor.migrate(list(dict(sorted(migrations)).items()))  # to each app's last
    names = {name.removeprefix(FILES) for name in archive.namelist() if name.startswith(FILES)}
    added = []
    try:
        for name in names:
            if not default_storage.exists(name):  # the new database may be given the old one's storage
                added.append(name)
                _put_file(archive, name)
        _load_rows(archive, migrations)
    except BaseException:
        for name in added:
            default_storage.delete(name)
        raise
    if not (key_is_given or new_key):
        (settings.DATA_DIR / SECRET_KEY).write_text(key)


def _migrations(archive: ZipFile, known: set[tables.Migration]) -> list[tables.Migration]:
    if MANIFEST not in archive.namelist():
        raise InputError("this zip was not made by `adlbench backup`", archive.filename)
    manifest = json.loads(archive.read(MANIFEST))
    migrations = [(app, name) for app, name in manifest["migrations"]]
    if manifest["version"] > VERSION or not known.issuperset(migrations):
        raise InputError("a later release of ADLBench made this backup; upgrade first", archive.filename)
    return migrations


def _check_empty(applied: set[tables.Migration], migrations: list[tables.Migration]) -> None:
    if not applied:
        return
    present = {
        name: table for name, table in tables.tables_at(applied).items() if name not in MADE_BY_MIGRATING
    }
    if not applied.issubset(migrations) or any(table._base_manager.exists() for table in present.values()):
        raise InputError("this database holds a site already; restore into a new data folder or database")


def _put_file(archive: ZipFile, name: str) -> None:
    with archive.open(FILES + name) as member:
        file = File(member)
        file.size = archive.getinfo(FILES + name).file_size
        default_storage.save(name, file)


@transaction.atomic
def _load_rows(archive: ZipFile, migrations: list[tables.Migration]) -> None:
    """Foreign keys are checked at the commit, so the order of the tables does not matter."""
    wanted = tables.tables_at(migrations)
    for name, table in wanted.items():
        with archive.open(ROWS + name) as lines:
            tables.load(table, lines)
    tables.continue_ids(wanted.values())
