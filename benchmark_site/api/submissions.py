"""Routes for training elsewhere: a benchmark's tables out, and predictions in."""

from django.http import FileResponse
from ninja import Field, File, Form, Header, Router, Schema, Status, UploadedFile

from adlbench.submission.tables import Kind
from benchmark_site import access
from benchmark_site.api.auth import Open, SignedIn, anyone
from benchmark_site.api.schemas import EntryOut
from benchmark_site.benchmarks.models import Entry
from benchmark_site.submissions import downloads, services

router = Router(tags=["submissions"])

_ABOUT = {
    "template": "`time,activity`: a row for each slice to predict, with the activity empty.",
    "folds": "`fold,day,role`: the days that each fold trains on and tests.",
    "slices": "Each slice's time, day, sequence, tag, testing fold and, unless it is hidden, activity.",
}


class SubmissionIn(Schema):
    name: str
    description: str = ""
    paper_url: str = ""
    code_url: str = ""
    online: bool = Field(False, description="No prediction uses anything after its slice's end.")


@router.post("benchmarks/{int:id}/submissions", response={201: EntryOut})
def submit(
    request: SignedIn,
    id: int,
    fields: Form[SubmissionIn],
    file: File[UploadedFile],
    key: str | None = Header(None, alias="Idempotency-Key"),
) -> Status[Entry]:
    """Score predictions per slice, as intervals or in the UCAmI Cup's layout.

    A retry with the same `Idempotency-Key` gives the same entry.
    """
    benchmark = access.get_benchmark(request.auth, id)
    texts = fields.model_dump(exclude={"online"})
    return Status(201, services.submit(request.auth, benchmark, file, texts, fields.online, key))


def _add_table(name: str, kind: Kind) -> None:
    names = {"operation_id": f"get_{name}_{kind}", "summary": f"Get {name}.{kind}"}

    @router.get(f"benchmarks/{{int:id}}/{name}.{kind}", auth=anyone, description=_ABOUT[name], **names)  # type: ignore[arg-type]
    def get_table(request: Open, id: int) -> FileResponse:
        return downloads.table(access.get_benchmark(request.auth, id), name, kind)


def _add_features(kind: Kind) -> None:
    @router.get(f"benchmarks/{{int:id}}/features.{kind}", auth=anyone, operation_id=f"get_features_{kind}")
    def get_features(
        request: Open, id: int, representation: str = downloads.DEFAULT_REPRESENTATION
    ) -> FileResponse:
        """Each slice's time and features, as hosted runs get them. `GET methods` has the representations."""
        return downloads.features(access.get_benchmark(request.auth, id), representation, kind)


for _kind in downloads.KINDS:
    _add_features(_kind)
    for _name in downloads.TABLES:
        _add_table(_name, _kind)


@router.get("benchmarks/{int:id}/cup-template.csv", auth=anyone)
def get_cup_template(request: Open, id: int) -> FileResponse:
    """The template in the UCAmI Cup's block layout, under the `ucami` rules."""
    return downloads.cup_template(access.get_benchmark(request.auth, id))


@router.get("entries/{int:id}/predictions.csv", auth=anyone)
def get_predictions(request: Open, id: int) -> FileResponse:
    """In the layout of a submission. On a challenge, for the entry's owner and those who see the labels."""
    return downloads.predictions(request.auth, access.get_entry(request.auth, id))
