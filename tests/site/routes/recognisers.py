from benchmark_site.benchmarks.models import Entry
from benchmark_site.recognisers import labellings, services
from tests.jobs import drain
from tests.site.routes.rules import ADD, OWNER, SIGNED_IN
from tests.site.routes.submissions import Predictions

FILES = {"files": Predictions()}

ROUTES = [
    ("POST entries/{}/use/", ADD),
    ("GET models/", SIGNED_IN),
    ("GET models/{}/", OWNER),
    ("POST models/{}/", OWNER, FILES),
    ("POST models/{}/label/", OWNER, {"dataset": "{datasets}"}),
    ("POST models/{}/retry/", OWNER),
    ("POST models/{}/delete/", OWNER),
    ("GET labellings/{}/", OWNER),
    ("GET labellings/{}/timeline/", OWNER),
    ("GET labellings/{}/intervals.csv", OWNER),
    ("POST labellings/{}/retry/", OWNER),
    ("POST labellings/{}/delete/", OWNER),
    ("POST api/v1/entries/{}/use", ADD),
    ("GET api/v1/models", SIGNED_IN),
    ("GET api/v1/models/{}", OWNER),
    ("POST api/v1/models/{}/retry", OWNER),
    ("DELETE api/v1/models/{}", OWNER),
    ("POST api/v1/models/{}/uploads", OWNER, FILES),
    ("POST api/v1/models/{}/labellings", OWNER, {"dataset_id": "{datasets}"}),
    ("GET api/v1/models/{}/labellings", OWNER),
    ("GET api/v1/labellings/{}", OWNER),
    ("GET api/v1/labellings/{}/intervals", OWNER),
    ("GET api/v1/labellings/{}/intervals.csv", OWNER),
    ("GET api/v1/labellings/{}/timeline", OWNER),
    ("POST api/v1/labellings/{}/retry", OWNER),
    ("DELETE api/v1/labellings/{}", OWNER),
]


def things(owner, entry):
    run = Entry.objects.filter(benchmark=entry.benchmark, method__isnull=False).earliest("pk")
    fitted = services.use(owner, run)
    labelling = labellings.label_dataset(fitted, fitted.dataset)
    drain()
    return {"models": fitted.pk, "labellings": labelling.pk}
