from django import template

register = template.Library()


@register.filter
def age(seconds: float) -> str:
    """Django's `timesince` knows nothing shorter than a minute."""
    for unit, length in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f}\N{NO-BREAK SPACE}{unit}"
    return f"{max(seconds, 0):.0f}\N{NO-BREAK SPACE}s"
