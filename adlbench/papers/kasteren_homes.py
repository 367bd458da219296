"""The homes of van Kasteren's papers, each known by the day of its first label and by its activities."""

from datetime import date, timedelta

from adlbench.clock import DAY
from adlbench.papers.paper import Home
from adlbench.protocols.kasteren2011 import published_ignore
from adlbench.recording import Recording


def _first_day(recording: Recording) -> date | None:
    starts = recording.labels["start"]
    return date(1970, 1, 1) + timedelta(starts[0] // DAY) if len(starts) else None


def _house(letter: str, first_day: date) -> Home:
    """Other releases hold the same days with fewer activities."""
    return Home(
        f"house {letter} of Kasteren's 2011 benchmark, which `adlbench fetch --to DIR` downloads",
        "kasteren-mat",
        lambda recording: _first_day(recording) == first_day and bool(published_ignore(recording)),
    )


def _subject(number: int, first_day: date) -> Home:
    return Home(
        f"MIT subject {number} (Munguia Tapia, 2003): its activities_data.csv; see docs/formats.md",
        "mit",
        lambda recording: _first_day(recording) == first_day,
    )


HOUSES = {
    "A": _house("A", date(2008, 2, 25)),
    "B": _house("B", date(2009, 7, 24)),
    "C": _house("C", date(2008, 11, 19)),
}
SUBJECTS = {"MIT 1": _subject(1, date(2003, 3, 27)), "MIT 2": _subject(2, date(2003, 4, 19))}
