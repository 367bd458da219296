"""Training elsewhere, over REST."""

from io import BytesIO

import polars as pl
from django.core.files.uploadedfile import SimpleUploadedFile


def download(client, path):
    response = client.get(f"/api/v1/{path}")
    assert response.status_code == 200, response.content
    return response.getvalue()


def send(client, benchmark, content, key=None, **fields):
    data = {"name": "Mine", "file": SimpleUploadedFile("mine.csv", content), **fields}
    headers = {"Idempotency-Key": key} if key else {}
    return client.post(f"/api/v1/benchmarks/{benchmark.pk}/submissions", data, headers=headers)


def test_a_runs_own_predictions_score_identically(visit, owner, entry):
    client = visit(owner)
    reply = send(client, entry.benchmark, download(client, f"entries/{entry.pk}/predictions.csv"), "k")
    assert reply.status_code == 201, reply.content
    assert reply.json()["metrics"] == entry.metrics
    for n in ("template", "folds", "slices", "features"):
        print(
            download(client, f"benchmarks/{entry.benchmark_id}/{n}.csv")[:200],
            pl.read_parquet(download(client, f"benchmarks/{entry.benchmark_id}/{n}.parquet")).shape,
        )
