"""How numbers, times, metrics and activities are written on pages."""

from datetime import datetime
from typing import Any

from django import template
from django.core.paginator import Page

from adlbench.metrics import METRICS, Metric, metric_value
from adlbench.registry import MODELS
from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.colours import activity_colours
from benchmark_site.datasets.models import Dataset

register = template.Library()


@register.filter
def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


@register.filter
def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.{2 if seconds < 1 else 1}f}\xa0s"
    return f"{seconds / 60:.1f}\xa0min" if seconds < 6000 else f"{seconds / 3600:,.1f}\xa0h"


@register.filter
def wall_time(iso: str) -> datetime:
    """Without its offset, so that the home's clock is shown and not the server's."""
    return datetime.fromisoformat(iso).replace(tzinfo=None)


@register.filter
def metric(name: str) -> Metric:
    return METRICS[name]


@register.filter
def heading(name: str) -> str:
    """A metric's title in a table whose group heading already says that it is daily."""
    title = METRICS[name].title.removeprefix("Daily ")
    return title[0].upper() + title[1:]


@register.filter
def score(entry: Entry, name: str) -> float:
    assert entry.metrics is not None
    return metric_value(entry.metrics, name)


@register.filter
def after_model(entry: Entry) -> str:
    assert entry.method is not None
    return entry.name.removeprefix(entry.method["model"])


@register.filter
def uses_features(entry: Entry) -> bool:
    model = MODELS.get(entry.run_method().model)
    return model is None or model.uses_features


@register.filter
def coloured_activities(dataset: Dataset) -> list[dict[str, Any]]:
    colours = activity_colours(dataset)
    return [each | {"colour": colours[each["name"]]} for each in dataset.summary["activity_list"]]


@register.simple_tag(takes_context=True)
def page_links(context: template.Context, page: Page, key: str) -> list[tuple[Any, str]]:
    """Each page number with its address, which keeps the reader's other choices; a gap has none."""
    query, links = context["request"].GET.copy(), []
    for number in page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1):
        query[key] = number
        links.append((number, f"?{query.urlencode()}" if isinstance(number, int) else ""))
    return links
