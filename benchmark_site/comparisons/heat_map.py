"""The best score of each model on each representation."""

from typing import Any

from adlbench.registry import MODELS
from benchmark_site.benchmarks import leaderboard
from benchmark_site.benchmarks.models import Benchmark


def cells(benchmark: Benchmark, metric: str, mode: str | None) -> list[dict[str, Any]]:
    """Best first. A model that keeps to its own inputs has no representation."""
    runs = sorted(
        leaderboard.best_of_each_pair(benchmark, metric, mode), key=lambda run: (-run.value, run.pk)
    )
    featureless = {name for name, model in MODELS.items() if not model.uses_features}
    return [
        {
            "model": run.model,
            "representation": None if run.model in featureless else run.representation,
            "score": run.value,
            "entry_id": run.pk,
            "name": run.name,
            "runs": run.size,
        }
        for run in runs
    ]


def heat_map(benchmark: Benchmark, metric: str, mode: str | None) -> dict[str, Any] | None:
    """Models are the columns, being the more numerous. A single cell makes no map."""
    found = cells(benchmark, metric, mode)
    if len(found) < 2:
        return None
    low, span = found[-1]["score"], found[0]["score"] - found[-1]["score"]
    shaded = {
        (cell["representation"], cell["model"]): cell
        | {"shade": round(100 * (cell["score"] - low) / span) if span else 100}
        for cell in found
    }
    representations, models = (list(dict.fromkeys(names)) for names in zip(*shaded, strict=True))
    return {
        "models": models,
        "rows": [(name, [shaded.get((name, model)) for model in models]) for name in representations],
    }
