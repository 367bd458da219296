"""One file, on disk or in an archive, as bytes, text or numbered lines."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, NamedTuple

import numpy as np
import polars as pl
from charset_normalizer import CharsetMatch, from_bytes

from adlbench.errors import InputError
from adlbench.readers import limits

HEAD_BYTES = 2**16
BLOCK_BYTES = 2**22
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1250", "cp1251"]
_LINES = pl.Schema({"line": pl.UInt32, "text": pl.String})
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


class Block(NamedTuple):
    data: bytes  # whole lines of UTF-8, each ending in a line feed
    first_line: int

    def lines(self) -> pl.DataFrame:
        """`line` and `text` for every line, blank or not."""
        # A blank line in front keeps Polars from taking the first bytes for the mark of a compressed file.
        before = self.first_line - 1
        return pl.read_lines(b"\n" + self.data, name="text", row_index_name="line", row_index_offset=before)[
            1:
        ]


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

    def lines(self, content: str = r"[^\s\x1a]") -> pl.DataFrame:
        """`line`, from 1, and `text` for each line that has the pattern `content`: by default, any text."""
        filled = pl.col("text").str.contains(content)
        return pl.concat([_LINES.to_frame(), *(block.lines().filter(filled) for block in self.blocks())])

    def blocks(self) -> Iterator[Block]:
        """The text, a few megabytes at a time."""
        count, encoding = 0, None
        wide = b"\0" in self.head  # in UTF-16 and UTF-32, the byte of a line break need not end a line
        for block in [self.read()] if wide else self._whole_lines():
            if wide or not block.isascii():
                encoding = encoding or _encoding(block)
                try:
                    block = block.decode(encoding or "ascii").lstrip("\ufeff").encode()
                except UnicodeError as error:
                    message = "this is not text in a known encoding; save it as UTF-8"
                    raise InputError(message, self.name) from error
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            block += b"" if block.endswith(b"\n") else b"\n"
            breaks = np.frombuffer(block, np.uint8) == ord("\n")
            first, count = count + 1, count + int(np.count_nonzero(breaks))
            limits.LINES.check(count, self.name)
            yield Block(block, first)

    def _whole_lines(self) -> Iterator[bytes]:
        with opening(self.name), self.open() as stream:
            while block := stream.read(BLOCK_BYTES):
                yield block + stream.readline()


def _encoding(data: bytes) -> str | None:
    if data.isascii() and b"\0" not in data:
        return "ascii"
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    match = min(matches, key=_unlikeliness, default=None)
    return None if match is None else match.encoding


def _decode(data: bytes) -> str | None:
    encoding = _encoding(data)
    if encoding is None:
        return None
    return data.decode(encoding).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _unlikeliness(match: CharsetMatch) -> tuple[bool, float, int]:
    """The library would rank by language, which a table does not have. Bytes are never UTF-8 by chance."""
    is_utf_8 = match.encoding == "utf_8" and match.multi_byte_usage > 0
    return not is_utf_8, match.chaos, min(map(ENCODINGS.index, match.could_be_from_charset))
