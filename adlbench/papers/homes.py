"""Find a paper's homes in a folder that may hold much else."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from adlbench.errors import InputError
from adlbench.papers.paper import Home
from adlbench.readers import archives, read_homes, walk
from adlbench.readers.formats import FORMATS
from adlbench.recording import Recording


def find_homes(folder: Path, wanted: Mapping[str, Home]) -> dict[str, Recording]:
    """Only files in the homes' formats are read, so other data sets cost no time and raise no questions."""
    files = list(walk([folder]))
    recordings: dict[str, list[Recording]] = {}
    faults: dict[str, InputError] = {}
    for name in dict.fromkeys(home.format for home in wanted.values()):
        own = [file for file in files if _is_in_format(file, name, faults)]
        recordings[name] = read_homes(own) if own else []
    found = {key: list(filter(home.matches, recordings[home.format])) for key, home in wanted.items()}
    if missing := [wanted[key].description for key, copies in found.items() if not copies]:
        lines = ["the paper needs homes that are not here:", *missing]
        lines += [f"(not searched: {fault})" for fault in list(faults.values())[:5]]
        raise InputError("\n  ".join(lines), str(folder))
    for key, (first, *others) in found.items():
        if other := next((other for other in others if other != first), None):
            raise InputError(
                f"{first.origin.name} and {other.origin.name} both look like the paper's {key}, "
                "but they differ; name a folder that holds only one",
                str(folder),
            )
    return {key: copies[0] for key, copies in found.items()}


def _is_in_format(file: tuple[str, Path], name: str, faults: dict[str, InputError]) -> bool:
    """A file that cannot be opened goes into `faults`: it matters only if a home turns out to be missing."""
    try:
        with ExitStack() as stack:
            return any(map(FORMATS[name].recognises, archives.unpack([file], stack)))
    except InputError as error:
        faults[file[0]] = error
        return False
