"""Simulated confusion counts, and boards of entries that have them."""

from datetime import date, timedelta

import numpy as np

from adlbench.metrics import score
from benchmark_site.benchmarks.models import Entry, Fold

MODELS = ("nb", "hmm", "hsmm", "crf")
REPRESENTATIONS = ("raw", "changepoint", "last", "changepoint+last")


def simulated_counts(random, skills, days, classes=5):
    """(entries, days, true, predicted). Classes are uneven, some miss days, and days differ in difficulty."""
    truth = random.poisson(np.geomspace(600, 1.5, classes), (days, classes))
    odds = np.reshape(skills, (-1, 1, 1)) + random.normal(0, 0.7, (days, 1))
    recall = 1 / (1 + np.exp(-odds - random.normal(0, 0.5, (len(skills), days, classes))))
    right = np.eye(classes)
    mistakes = random.dirichlet(np.full(classes, 0.3), recall.shape) * (1 - right) + 1e-9
    mistakes /= mistakes.sum(axis=-1, keepdims=True)
    return random.multinomial(truth, recall[..., None] * right + (1 - recall[..., None]) * mistakes)


def fill_board(benchmark, skills, days, classes=5, seed=0, **fields):
    """An entry for each skill, with a fold for each day. The benchmark is given those days and classes."""
    benchmark.days = [str(date(2024, 3, 1) + timedelta(day)) for day in range(days)]
    benchmark.classes, benchmark.folds = [f"activity {index}" for index in range(classes)], days
    benchmark.save()
    counts = simulated_counts(np.random.default_rng(seed), skills, days, classes)
    entries = Entry.objects.bulk_create(
        Entry(benchmark=benchmark, status="done", metrics=score(own), **_identity(index, fields))
        for index, own in enumerate(counts)
    )
    for entry, own in zip(entries, counts, strict=True):
        Fold.objects.bulk_create(
            Fold(
                entry=entry,
                index=day,
                counts=[[day, *cell, int(matrix[*cell])] for cell in np.argwhere(matrix).tolist()],
            )
            for day, matrix in enumerate(own)
        )
    return entries


def _identity(index, fields):
    if fields.get("self_reported"):
        return {"name": f"Submission {index}"} | fields
    model, representation = MODELS[index // 4 % 4], REPRESENTATIONS[index % 4]
    method = {"model": model, "representation": representation, "parameters": {}, "seed": index}
    method |= {"online": False, "model_version": 1, "representation_version": 1}
    return {"name": f"{model} (seed={index}) on {representation}", "method": method} | fields
