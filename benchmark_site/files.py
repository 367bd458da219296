"""What Django's file storage lacks: deleting a folder, and telling whether it works."""

from contextlib import suppress
from tempfile import TemporaryFile

from django.conf import settings
from django.core.files.storage import default_storage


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
