"""What Django's file storage lacks: deleting a folder, and telling whether it works."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile

from django.conf import settings
from django.core.files.storage import default_storage

from benchmark_site.conflicts import Unavailable

log = logging.getLogger(__name__)


def storage_failure(error: OSError) -> str:
    """For users, so without the path that the error's own text has."""
    cause = error.strerror or type(error).__name__
    return f"The site's storage failed ({cause}). Tell the site's operator, then try again."


@contextmanager
def filling(folder: str) -> Iterator[None]:
    """For a request that stores files and their rows. If it fails, the folder is deleted."""
    try:
        yield
    except BaseException as error:
        with suppress(OSError):  # storage that refuses must not hide the first cause
            delete_folder(folder)
        if not isinstance(error, OSError):
            raise
        log.exception("The storage refused %s", folder)
        raise Unavailable(storage_failure(error)) from error


def delete_folder(folder: str) -> None:
    if hasattr(default_storage, "delete_folder"):  # a bucket, where a walk would take a request for each step
        default_storage.delete_folder(folder)
        return
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for name in folders:
            delete_folder(f"{folder}/{name}")
        for name in files:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)


def check_storage() -> None:
    """Raise OSError unless it works."""
    if hasattr(default_storage, "check_bucket"):
        default_storage.check_bucket()
        return
    settings.MEDIA_ROOT.mkdir(mode=0o700, exist_ok=True)
    with TemporaryFile(dir=settings.MEDIA_ROOT, buffering=0) as file:
        file.write(b"A full disk refuses this.")
