"""Back a site up, while it runs."""

import json
import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from adlbench.errors import InputError
from benchmark_site.backup import tables

VERSION = 1
MANIFEST, SECRET_KEY, ROWS, FILES = "backup.json", "secret-key", "rows/", "files/"


def back_up(path: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    if path.exists():
        raise InputError("it exists already; give the backup a new name", str(path))
    migrations = sorted(MigrationRecorder(connection).applied_migrations())
    if not migrations:
        raise InputError("there is no site to back up; check ADLBENCH_DATA_DIR and DATABASE_URL")
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.") as draft:
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            _write(archive, migrations)
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)


def _write(archive: ZipFile, migrations: list[tables.Migration]) -> None:
    archive.writestr(MANIFEST, json.dumps({"version": VERSION, "migrations": migrations}))
    archive.writestr(SECRET_KEY, settings.SECRET_KEY)
    # A file is written before its row and deleted after it. So the first pass has those that are deleted
    # after the snapshot, and the second those that were added before it.
    _add_new_files(archive)
    with tables.snapshot():
        _add_new_files(archive)
        for name, table in tables.tables_at(migrations).items():
            with archive.open(ROWS + name, "w", force_zip64=True) as member:
                member.writelines(tables.dump(table))


def _add_new_files(archive: ZipFile) -> None:
    """And again those that were still being written: of two members with one name, the later counts."""
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    for name in _stored(""):
        with suppress(FileNotFoundError), warnings.catch_warnings():  # it may be deleted meanwhile
            warnings.filterwarnings("ignore", "Duplicate name")
            if sizes.get(FILES + name) != default_storage.size(name):
                _add_file(archive, name)


def _add_file(archive: ZipFile, name: str) -> None:
    member = ZipInfo(FILES + name)  # not compressed, since most are so already
    with default_storage.open(name) as file, archive.open(member, "w", force_zip64=True) as copy:
        shutil.copyfileobj(file, copy, 2**20)


def _stored(prefix: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(prefix)
        yield from (prefix + name for name in files)
        for name in folders:
            yield from _stored(f"{prefix}{name}/")
