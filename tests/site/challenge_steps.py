"""What a challenge's owner and participants do over REST."""

from django.core.files.uploadedfile import SimpleUploadedFile

from benchmark_site.datasets.models import Dataset
from benchmark_site.datasets.services import set_visibility
from tests.challenges import HIDDEN, all_idle
from tests.jobs import drain


def send(client, files, hide):
    """The upload, once its import has ended."""
    parts = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
    sent = client.post(
        "/api/v1/uploads", {"name": "Home", "files": parts, "paths": list(files), "hide": hide}
    )
    drain()
    return client.get(f"/api/v1/uploads/{sent.json()['id']}").json()


def host(client, files, hide=f"{HIDDEN[0]}..2099-01-01"):
    """The board of a new public challenge."""
    upload = send(client, files, hide)
    assert upload["status"] == "ready", upload
    dataset = Dataset.objects.get(pk=upload["datasets"][0]["id"])
    set_visibility(dataset, "public")
    return dataset.benchmarks.first()


def set_terms(client, board, **terms):
    return client.patch(f"/api/v1/datasets/{board.dataset_id}/challenge", terms, "application/json")


def run(client, board, *models):
    grid = {"models": models, "representations": ["changepoint"]}
    return client.post(f"/api/v1/benchmarks/{board.pk}/runs", grid, "application/json")


def submit(client, board, text=None):
    text = text or all_idle(client.get(f"/api/v1/benchmarks/{board.pk}/template.csv").getvalue())
    form = {"name": "Mine", "file": SimpleUploadedFile("mine.csv", text.encode())}
    return client.post(f"/api/v1/benchmarks/{board.pk}/submissions", form)
