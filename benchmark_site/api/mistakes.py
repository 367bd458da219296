"""Routes for all that an entry's pages show beyond its metrics."""

from typing import Any

from ninja import Field, Query, Router, Schema

from benchmark_site import access
from benchmark_site.api.auth import Open, anyone
from benchmark_site.mistakes.analysis import Row, get_analysis
from benchmark_site.mistakes.reproduction import reproduction
from benchmark_site.mistakes.timeline import timeline

router = Router(tags=["mistakes"])


class RowsQuery(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class CellQuery(RowsQuery):
    true: str = Field(description="The name of the cell's true class.")
    predicted: str = Field(description="The name of its predicted class.")


class DayQuery(Schema):
    day: str = Field("", description="A scored date; by default the first.")
    start: str = Field("", description="Of the window, which is cut to the day.")
    end: str = ""
    find: str = Field("", description="Only the sensors with this in their name.")
    page: int = Field(1, ge=1, description="Of sensors.")


@router.get("entries/{int:id}/confusion", auth=anyone)
def get_confusion_matrix(request: Open, id: int) -> Row:
    """`counts` has a row of slices for each true class, and a column for each predicted one."""
    analysis = get_analysis(request.auth, id)
    return {"classes": analysis.classes, "counts": analysis.pooled.tolist()}


@router.get("entries/{int:id}/activities", auth=anyone)
def list_activity_scores(request: Open, id: int, query: Query[RowsQuery]) -> Row:
    """Each class's right, true and predicted slices, and its precision, recall and F1."""
    rows = get_analysis(request.auth, id).by_activity()
    return {"count": len(rows), "activities": rows[query.rows]}


@router.get("entries/{int:id}/days", auth=anyone)
def list_day_scores(request: Open, id: int, query: Query[RowsQuery]) -> Row:
    rows = get_analysis(request.auth, id).by_day()
    return {"count": len(rows), "days": rows[query.rows]}


@router.get("entries/{int:id}/events", auth=anyone)
def list_event_scores(request: Open, id: int, query: Query[RowsQuery]) -> Row:
    """The event counts of Ward, Lukowicz and Gellersen (2011), in total and for each class."""
    events = get_analysis(request.auth, id).events()
    return events | {"count": len(events["activities"]), "activities": events["activities"][query.rows]}


@router.get("entries/{int:id}/episodes", auth=anyone)
def list_episodes(request: Open, id: int, query: Query[CellQuery]) -> Row:
    """The episodes of a confusion cell, longest first. Together they hold its `slices`."""
    cell = get_analysis(request.auth, id).cell(query.true, query.predicted)
    return {"count": len(cell), "slices": cell.slices, "episodes": cell[query.rows]}


@router.get("entries/{int:id}/timeline", auth=anyone)
def get_entry_timeline(request: Open, id: int, query: Query[DayQuery]) -> Row:
    """A day's truth, predictions, mistakes and sensors, in the form of a dataset's timeline."""
    return timeline(get_analysis(request.auth, id), **query.model_dump())


@router.get("entries/{int:id}/configuration", auth=anyone)
def get_configuration(request: Open, id: int) -> dict[str, Any]:
    """All that decides a run's scores, and the command and Python lines that compute them again."""
    entry = access.get_entry(request.auth, id)
    return {
        "method": entry.method,
        "protocol": entry.benchmark.protocol,
        "adlbench_version": entry.adlbench_version,
        "seconds": entry.seconds,
        **reproduction(entry),
    }
