"""How differences and p-values are written on pages."""

from django import template

register = template.Library()


@register.filter
def points(difference: float) -> str:
    text = f"{100 * difference:+.1f}"
    return "0.0" if float(text) == 0 else text.replace("-", "\N{MINUS SIGN}")


@register.filter
def p_value(p: float) -> str:
    return "p\xa0<\xa00.001" if p < 0.001 else f"p\xa0=\xa0{p:.{3 if p < 0.1 else 2}f}"
