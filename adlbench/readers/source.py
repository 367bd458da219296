"""One file, on disk or in an archive, as bytes, text or numbered lines."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO

import polars as pl
from charset_normalizer import CharsetMatch, from_bytes

from adlbench.errors import InputError
from adlbench.readers import limits

HEAD_BYTES = 2**16
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1250", "cp1251"]
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OverflowError)


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Say which file the system or `zipfile` could not read."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", name) from error
    except _DAMAGE as error:
        raise InputError("the zip is damaged, encrypted or packed by an unusual method", name) from error


@dataclass(frozen=True, eq=False)
class Source:
    name: str  # as the user knows it, with "/" after folders and archives; never used as a path
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    def read(self, most: int | None = None) -> bytes:
        with opening(self.name), self.open() as stream:
            return stream.read(self.size if most is None else most)

    @cached_property
    def head(self) -> bytes:
        return self.read(HEAD_BYTES)

    @cached_property
    def head_lines(self) -> list[str]:
        """The first lines, for recognising a format. A binary file has none."""
        head = self.head
        if self.size > HEAD_BYTES:  # end on a whole character, whatever the encoding
            cut = max(head.rfind(b"\n"), head.rfind(b"\r"), 0)
            head = head[: cut - cut % 4 if head[cut - 1] == 0 else cut]
        text = _decode(head) or ""
        return [] if text.count("\0") > len(text) / 50 else text.split("\n")

    def lines(self) -> pl.DataFrame:
        """`line`, from 1, and `text` for each line that is not blank."""
        text = _decode(self.read())
        if text is None:
            raise InputError("this is not text in a known encoding; save it as UTF-8", self.name)
        limits.LINES.check(text.count("\n"), self.name)
        lines = pl.Series("text", [text]).str.split("\n")[0].alias("text").to_frame()
        return lines.with_row_index("line", 1).filter(pl.col("text").str.contains(r"[^\s\x1a]"))


def _decode(data: bytes) -> str | None:
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    match = min(matches, key=_unlikeliness, default=None)
    if match is None:
        return None
    return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _unlikeliness(match: CharsetMatch) -> tuple[bool, float, int]:
    """The library would rank by language, which a table does not have. Bytes are never UTF-8 by chance."""
    is_utf_8 = match.encoding == "utf_8" and match.multi_byte_usage > 0
    return not is_utf_8, match.chaos, min(map(ENCODINGS.index, match.could_be_from_charset))
