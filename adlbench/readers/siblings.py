"""For formats whose files only make sense together with the others in their folder."""

from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

from adlbench.readers import clutter, delimited
from adlbench.readers.part import LEFT_OUT, Context, Part
from adlbench.readers.source import Source
from adlbench.recording import Origin

Test = Callable[[Source], object]

# By an import's first file, so that a folder is searched once and not once for each of its files.
_FOUND: WeakKeyDictionary[Source, dict[tuple[str, Test], list[int]]] = WeakKeyDictionary()


def folder(source: Source) -> str:
    return source.name.rpartition("/")[0]


def beside(source: Source, context: Context, wanted: Test) -> list[Source]:
    """The wanted data files in the folder of `source`, in order of name."""
    here, found = folder(source), _FOUND.setdefault(context.sources[0], {})
    if (here, wanted) not in found:
        found[here, wanted] = [
            i
            for i, other in enumerate(context.sources)
            if folder(other) == here
            and not (clutter.is_system_file(other) or clutter.is_document(other))
            and wanted(other)
        ]
    return [context.sources[i] for i in found[here, wanted]]


def together(source: Source, context: Context, wanted: Test) -> list[Source]:
    """All of them for the first, and none for the others, so that the folder is read once."""
    files = beside(source, context, wanted)
    return files if files[0] is source else []


def alone(source: Source, context: Context) -> Iterator[Part]:
    """Read a file that only looked like one of a format, whose other files are not there."""
    if delimited.CSV.recognises(source):
        yield from delimited.CSV.read(source, context)
    else:
        part = Part(source.name, Origin("csv"))
        part.note(LEFT_OUT, clutter.excuse(source))
        yield part


def with_date_order(context: Context, order: str) -> Context:
    """Where a format fixes the order, dates that fit either need no question."""
    return Context(context.sources, {**context.answers, "date_order": order})
