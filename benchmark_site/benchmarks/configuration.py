"""A run's parameters, and what its folds chose, as its page shows them."""

from collections import Counter
from typing import Any

from adlbench.registry import MODELS
from benchmark_site.benchmarks.models import Entry
from benchmark_site.benchmarks.parameter_forms import listed, rule_fields, show

LONGEST_INLINE = 60
NOT_CHOSEN = "–"


def parameters(entry: Entry) -> list[dict[str, Any]]:
    """A stored run can outlive its model and its model's parameters."""
    assert entry.method is not None
    model = MODELS.get(entry.method["model"])
    fields = model.parameter_class.model_fields if model else {}
    editable = rule_fields(model) if model else []
    return [
        {
            "name": name,
            "meaning": fields[name].description or "" if name in fields else "",
            "editable": name == "rules" and name in editable,
            "tuned": isinstance(value, list),
            "short": ", ".join(_short(each, value) for each in listed(value)),
            "texts": [(_short(each, value), each.splitlines()) for each in listed(value) if _is_long(each)],
        }
        for name, value in entry.method["parameters"].items()
    ]


def _is_long(value: Any) -> bool:
    return isinstance(value, str) and (len(value) > LONGEST_INLINE or "\n" in value)


def _short(value: Any, given: Any) -> str:
    """A long text is set apart, and goes by its place in the list that was given."""
    if _is_long(value) and value in listed(given):
        return f"text {given.index(value) + 1}" if isinstance(given, list) else ""
    if isinstance(value, float) and value not in listed(given):
        return f"{value:.3g}"
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_short(each, None)}" for key, each in value.items())
    return ", ".join(_short(each, None) for each in value) if isinstance(value, list) else show(value)


def chosen(entry: Entry) -> dict[str, Any]:
    """A row for each fold that chose something, and how often each value was chosen."""
    folds = list(entry.fold_results.exclude(chosen={}).order_by("index"))
    given = entry.run_method().parameters
    names = list(dict.fromkeys(name for fold in folds for name in fold.chosen))
    rows: list[dict[str, Any]] = []
    for fold in folds:
        days = [entry.benchmark.days[day] for day in sorted({row[0] for row in fold.counts})]
        values = [
            _short(fold.chosen[name], given.get(name)) if name in fold.chosen else NOT_CHOSEN
            for name in names
        ]
        span = " to ".join(dict.fromkeys(days[:1] + days[-1:]))
        rows.append({"fold": fold.index + 1, "days": span, "values": values})
    tallies = [
        Counter(value for value in column if value != NOT_CHOSEN).most_common()
        for column in zip(*(row["values"] for row in rows), strict=True)
    ]
    return {"names": names, "rows": rows, "tallies": list(zip(names, tallies, strict=True))}
