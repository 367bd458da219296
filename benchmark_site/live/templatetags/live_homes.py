"""How a live home's times are written on pages."""

from datetime import datetime

from django import template

from benchmark_site.live import times
from benchmark_site.live.models import LiveHome

register = template.Library()


@register.filter
def hours(seconds: int) -> str:
    whole, minutes = divmod(seconds // 60, 60)
    return f"{whole}\xa0h\xa0{minutes:02}\xa0min" if whole else f"{minutes}\xa0min"


@register.filter
def ago(seconds: int) -> str:
    if seconds < 60:
        return f"{max(seconds, 0)}\xa0s ago"
    return f"{hours(seconds)} ago" if seconds < 2 * 86_400 else f"{seconds // 86_400:,}\xa0days ago"


@register.filter
def clock_of(at: int, home: LiveHome) -> datetime:
    """Without its zone, so that the home's clock is shown and not the server's."""
    return times.local(at, home.zone).replace(tzinfo=None)
