"""From the files that a user gives to sources, with zips opened in place and never written out."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from adlbench.errors import InputError
from adlbench.readers import limits
from adlbench.readers.clutter import is_system_file
from adlbench.readers.source import Source, opening

_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}  # workbooks and the like are zips too


def unpack(files: Iterable[tuple[str, Path]], stack: ExitStack) -> list[Source]:
    """All sources in order of name. They can be read until `stack` closes."""
    sources: list[Source] = []
    count = size = 0

    def add(batch: Iterable[Source], depth: int) -> None:
        nonlocal count, size
        admitted = []
        for source in batch:  # sizes first, so that nothing is unpacked from an archive that is too large
            count, size = count + 1, size + source.size
            limits.FILES.check(count, source.name)
            limits.FILE_BYTES.check(source.size, source.name)
            limits.UNPACKED_BYTES.check(size, source.name)
            admitted.append(source)
        for source in admitted:
            archive = _as_archive(source, depth, stack)
            if archive is None:
                sources.append(source)
            else:
                add(_members(source, archive), depth + 1)

    add((_on_disk(name, Path(path)) for name, path in files), 0)
    return sorted(sources, key=lambda source: source.name)


def _tidy(name: str) -> str:
    printable = "".join(letter if letter.isprintable() else "?" for letter in name)
    return "/".join(part for part in printable.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _on_disk(name: str, path: Path) -> Source:
    name = _tidy(name)
    with opening(name):
        return Source(name, path.stat().st_size, lambda: path.open("rb"))


def _as_archive(source: Source, depth: int, stack: ExitStack) -> zipfile.ZipFile | None:
    if is_system_file(source) or source.read(4) not in _ZIP_MARKS:
        return None
    with opening(source.name):
        # Seeking back in a packed stream unpacks it again from its start, so an inner zip goes to memory.
        stream = io.BytesIO(source.read()) if depth else stack.enter_context(source.open())
        archive = stack.enter_context(zipfile.ZipFile(stream))
    if _DOCUMENT_PARTS & set(archive.namelist()):
        return None
    limits.NESTING.check(depth + 1, source.name)
    return archive


def _members(source: Source, archive: zipfile.ZipFile) -> Iterator[Source]:
    for member in archive.infolist():
        if member.filename.endswith("/") and not member.file_size:
            continue
        name = f"{source.name}/{_tidy(member.filename)}"
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # `zipfile` bounds what one read may unpack for these two methods alone.
            raise InputError("is packed by an unusual method; zip it again with the default, Deflate", name)
        yield Source(name, member.file_size, partial(archive.open, member))
