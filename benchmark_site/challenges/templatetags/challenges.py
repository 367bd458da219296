from typing import Any

from django import template

from adlbench.hiding import spell
from adlbench.protocols.protocol import THROUGH
from benchmark_site.access import Visitor
from benchmark_site.benchmarks.models import Benchmark
from benchmark_site.challenges import gate
from benchmark_site.challenges.models import Challenge, challenge_of, challenge_on
from benchmark_site.datasets.models import Dataset

register = template.Library()


@register.inclusion_tag("challenges/panel.html")
def board_panel(visitor: Visitor, benchmark: Benchmark) -> dict[str, Any]:
    if (challenge := challenge_of(benchmark)) is None:
        return {}
    left = gate.quota_left(challenge, benchmark, visitor.pk) if visitor.is_authenticated else None
    return _panel(visitor, challenge) | {"left": left}


@register.inclusion_tag("challenges/panel.html")
def dataset_panel(visitor: Visitor, dataset: Dataset) -> dict[str, Any]:
    challenge = challenge_on(dataset)
    return _panel(visitor, challenge) | {"left": None, "board": challenge.boards.first()} if challenge else {}


def _panel(visitor: Visitor, challenge: Challenge) -> dict[str, Any]:
    return {"challenge": challenge, "hosts": gate.hosts(visitor, challenge)}


@register.filter
def dates(days: list[str]) -> str:
    return ", ".join(spell(days)).replace(THROUGH, " to ")


register.filter("moment", gate.moment)
