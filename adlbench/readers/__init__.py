"""From files, folders and zips in any supported format to recordings. See docs/formats.md."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

from adlbench.errors import InputError
from adlbench.readers import archives, canonical, clutter, grids, homes, rows
from adlbench.readers.answers import Interview, check_answers
from adlbench.readers.formats import FORMATS
from adlbench.readers.part import LEFT_OUT, Answers, Context, Part, report_row
from adlbench.recording import Recording

__all__ = ["Answers", "read", "read_homes"]

_READING_SHARE = 0.7  # of the whole wait; checking and sorting take the rest


def read(*paths: str | Path, home: str | None = None, answers: Answers | None = None) -> Recording:
    """The recording in these files, folders or zips. `home` picks one of several by name."""
    recordings = read_homes(walk([Path(path) for path in paths]), answers=answers)
    names = [recording.origin.name for recording in recordings]
    if home is None:
        if len(names) > 1:
            raise InputError(f"there are {len(names)} homes here; choose one of {', '.join(names)}")
        return recordings[0]
    matches = [i for i, name in enumerate(names) if name == home] or [
        i for i, name in enumerate(names) if name.casefold() == home.casefold()
    ]
    if len(matches) != 1:
        raise InputError(f"there is no home {home!r}; choose one of {', '.join(names)}")
    return recordings[matches[0]]


def read_homes(
    files: Iterable[tuple[str, Path]],
    progress: Callable[[float, str], None] = lambda fraction, phrase: None,
    *,
    answers: Answers | None = None,
) -> list[Recording]:
    """A recording for each home in `files`: pairs of a name as the user knows it and where its bytes are.

    Raises an InputError, or its subclass NeedsAnswer with a question to be answered through `answers`.
    """
    progress(0, "Opening the files")
    check_answers(answers or {})
    given = {key: answer for key, answer in (answers or {}).items() if answer is not None}
    with ExitStack() as stack:
        exports, sources = canonical.take(Interview(archives.unpack(files, stack), given))
        context = Interview(sources, given)
        with context.reopening(any_file=False):
            parts, passed_over = _read_parts(context, progress)
    if exports and not parts:
        return exports
    with context.reopening(any_file=True):
        return exports + _assemble(parts, passed_over, context, progress)


def _assemble(
    parts: list[Part], passed_over: dict[str, str], context: Context, progress: Callable[[float, str], None]
) -> list[Recording]:
    if not parts:
        seen = "; ".join(f"{file}: {reason}" for file, reason in list(passed_over.items())[:5])
        raise InputError(f"there are no sensor readings here ({seen or 'no files were found'})")
    grouped = homes.group(parts)
    recordings: list[Recording] = []
    for name, found in zip(homes.names(grouped), grouped.values(), strict=True):
        progress(_READING_SHARE + (1 - _READING_SHARE) * len(recordings) / len(grouped), f"Checking {name}")
        # A file in another home's folder is that home's business.
        foreign = {_folder(part.file) for part in parts} - {_folder(part.file) for part in found}
        notes = [
            report_row(file, LEFT_OUT, reason)
            for file, reason in passed_over.items()
            if _folder(file) not in foreign
        ]
        recordings.append(homes.assemble(name, found, notes, context))
    progress(1, "Done")
    return recordings


def _folder(file: str) -> PurePosixPath:
    return PurePosixPath(file).parent


def _read_parts(
    context: Context, progress: Callable[[float, str], None]
) -> tuple[list[Part], dict[str, str]]:
    parts, passed_over = [], {}
    done, total = 0, sum(source.size for source in context.sources) or 1
    for source in context.sources:
        progress(_READING_SHARE * done / total, f"Reading {source.path.name}")
        done += source.size
        if clutter.is_system_file(source):
            passed_over[source.name] = "a system file, not data"
        elif clutter.is_document(source):
            passed_over[source.name] = "a document or script, not data"
        elif reader := next((reader for reader in FORMATS.values() if reader.recognises(source)), None):
            for part in reader.read(source, context):
                rows.check_file(part)
                if isinstance(part, grids.Unread):
                    passed_over[part.file] = part.reason
                else:
                    parts.append(part)
        else:
            passed_over[source.name] = clutter.excuse(source)
    return parts, passed_over


def walk(paths: list[Path]) -> Iterator[tuple[str, Path]]:
    """Files are named from the folder that holds them all, which so names a lone home."""
    if not paths:
        raise InputError("name at least one file, folder or zip")
    for path in paths:
        if not (os.path.isfile(path) or os.path.isdir(path)):
            raise InputError("there is no such file or folder", str(path))
    paths = [Path(os.path.abspath(path)) for path in paths]
    root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths])).parent
    for path in dict.fromkeys(paths):
        for file in _files_in(path) if path.is_dir() else [path]:
            yield file.relative_to(root).as_posix(), file


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot be read: {error.strerror}", error.filename)

    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = [name for name in folders if name != ".git"]
        found = (Path(parent, name) for name in files)
        yield from (path for path in found if path.is_file() or not path.exists())
