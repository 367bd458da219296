"""Django's file storage in an S3 bucket, made to behave as it does in a folder."""

import errno
import mmap
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache
from tempfile import TemporaryFile
from typing import IO, Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

MAPPED = "/overview.bin"  # pages read a little of it, at every move of a timeline
COPIES_KEPT = 16
AT_ONCE = 8  # deletions


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """Users are shown `strerror`, so it names neither the store's address nor a key."""
    try:
        yield
    except ClientError as error:
        code = error.response["Error"].get("Code")
        number = errno.ENOENT if code in ("NoSuchKey", "404") else errno.EIO
        raise OSError(number, f"the S3 store answered {code}") from error
    except BotoCoreError as error:
        raise OSError(errno.EIO, f"the S3 store could not be used: {type(error).__name__}") from error


class _View(mmap.mmap):
    """One reader's own position in a file that several share."""

    source: IO[bytes]

    def fileno(self) -> int:
        return self.source.fileno()


class Bucket(S3Storage):
    def get_default_settings(self) -> dict[str, Any]:
        return super().get_default_settings() | {
            # These would come from AWS_* variables, which may be meant for something else.
            "security_token": None,
            "session_profile": None,
            "file_overwrite": False,
            "object_parameters": {"ContentType": "application/octet-stream"},  # not what the sender claims
            # In one piece, since the parts of a killed worker's upload would stay in the bucket unseen.
            "transfer_config": TransferConfig(multipart_threshold=5 * 10**9, use_threads=False),
            "client_config": Config(
                connect_timeout=3,
                read_timeout=20,
                retries={"mode": "standard", "total_max_attempts": 3},
                max_pool_connections=32,
                ignore_configured_endpoint_urls=True,
                request_checksum_calculation="when_required",  # many stores other than Amazon's refuse them
            ),
        }

    @cached_property
    def connection(self) -> Any:
        """One for all threads, which boto3's client allows: each takes a session's time and memory."""
        return super().connection

    @property
    def client(self) -> Any:
        return self.connection.meta.client

    @_as_os_errors()
    def _open(self, name: str, mode: str = "rb") -> File:
        """A real file, fetched now: it can be mapped, and it does not fail halfway through a response."""
        assert mode == "rb"
        key = self._normalize_name(name)
        if not name.endswith(MAPPED):
            return File(self._fetch(key), name)
        head = self.client.head_object(Bucket=self.bucket_name, Key=key)
        copy = _kept_copy(self, key, head["ETag"])
        view = _View(copy.fileno(), 0, access=mmap.ACCESS_READ)
        view.source = copy
        file: File = File(view, name)  # type: ignore[arg-type]
        file.size = len(view)
        return file

    def _fetch(self, key: str) -> IO[bytes]:
        with closing(self.client.get_object(Bucket=self.bucket_name, Key=key)["Body"]) as body:
            copy = TemporaryFile()  # noqa: SIM115, the caller closes it
            shutil.copyfileobj(body, copy, 2**20)
        copy.seek(0)
        return copy

    _save = _as_os_errors()(S3Storage._save)
    delete = _as_os_errors()(S3Storage.delete)
    exists = _as_os_errors()(S3Storage.exists)
    listdir = _as_os_errors()(S3Storage.listdir)
    size = _as_os_errors()(S3Storage.size)
    get_modified_time = _as_os_errors()(S3Storage.get_modified_time)

    @_as_os_errors()
    def delete_folder(self, folder: str) -> None:
        """Not by S3's batch call, for which stores want different checksums."""
        pages = self.client.get_paginator("list_objects_v2").paginate(
            Bucket=self.bucket_name, Prefix=self._normalize_name(f"{folder}/")
        )
        keys = [item["Key"] for page in pages for item in page.get("Contents", ())]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(lambda key: self.client.delete_object(Bucket=self.bucket_name, Key=key), keys))

    @_as_os_errors()
    def check_bucket(self) -> None:
        self.client.list_objects_v2(Bucket=self.bucket_name, MaxKeys=1)

    def url(self, *_: Any, **__: Any) -> str:
        raise ValueError("Stored files have no URL: a signed one would pass by the site's access rules.")


@lru_cache(COPIES_KEPT)
def _kept_copy(bucket: Bucket, key: str, etag: str) -> IO[bytes]:
    return bucket._fetch(key)
