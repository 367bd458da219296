from io import BytesIO

from tests.site.routes.rules import ADD, CONTROL, READ


class Predictions(BytesIO):
    """A file that can be sent again and again."""

    name = "predictions.csv"

    def read(self):
        return b"start,end,activity\n2024-04-02 12:00,2024-04-02 13:00,idle\n"


TABLES = [f"{n}.{kind}" for n in ("template", "folds", "slices", "features") for kind in ("csv", "parquet")]
SUBMISSION = {"name": "Mine", "file": Predictions()}

ROUTES = [
    *(
        (f"GET {prefix}{path}", READ)
        for prefix in ("", "api/v1/")
        for path in (
            *(f"benchmarks/{{}}/{name}" for name in (*TABLES, "cup-template.csv")),
            "entries/{}/predictions.csv",
        )
    ),
    ("GET benchmarks/{}/submit/", ADD),
    ("POST benchmarks/{}/submit/", ADD, SUBMISSION),
    ("POST api/v1/benchmarks/{}/submissions", ADD, SUBMISSION),
    ("GET entries/{}/edit/", CONTROL),
    ("POST entries/{}/edit/", CONTROL, {"name": "Renamed"}),
    ("POST entries/{}/withdraw/", CONTROL),
    ("PATCH api/v1/entries/{}", CONTROL, {"name": "Renamed"}),
    ("DELETE api/v1/entries/{}", CONTROL),
]
