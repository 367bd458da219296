"""Sensor values as people write them: words for on and off, and numbers with either decimal mark."""

from collections.abc import Mapping

import polars as pl

from adlbench.errors import Question
from adlbench.readers.part import Context, flag

_ON = (
    "on true t yes y open opened active motion movement detected present occupied pressure pressed high wet "
    "home unlocked triggered an ein auf offen wahr ja aan waar vrai oui ouvert verdadero sí si abierto"
)
_OFF = (
    "off false f no n closed close inactive nomotion nomovement clear cleared notdetected absent nopresent "
    "notpresent unoccupied vacant nopressure released low dry away nothome locked idle aus zu geschlossen "
    "falsch nein uit dicht onwaar nee faux non fermé falso cerrado"
)
STATES: Mapping[str, float] = dict.fromkeys(_ON.split(), 1.0) | dict.fromkeys(_OFF.split(), 0.0)
NO_VALUE = r"(?i)^(|-+|\?|#.*|n/?a|nan|[+-]?inf(inity)?|null|none|unknown|unavailable|error)$"


def unknown_words(texts: pl.Series) -> pl.Series:
    """The distinct texts that are no number, no known state and no way of saying that there is no value."""
    known = pl.coalesce(_state(STATES), _number(".", ","), _number(",", ".")).is_not_null()
    distinct = texts.unique().drop_nulls().to_frame("text")
    return distinct.filter(~known, ~pl.col("text").str.contains(NO_VALUE)).to_series()


def _state(states: Mapping[str, float]) -> pl.Expr:
    word = pl.col("text").str.to_lowercase().str.replace_all(r"[\s_-]", "")
    return word.replace_strict(states, default=None)


def _number(decimal: str, thousands: str) -> pl.Expr:
    text = pl.col("text").str.replace("−", "-").str.replace_all(r"[\s'’]", "")
    shape = rf"^[+-]?([1-9]\d{{0,2}}([{thousands}]\d{{3}})+|\d*)([{decimal}]\d*)?([eE][+-]?\d+)?$"
    plain = text.str.replace_all(thousands, "", literal=True).str.replace(decimal, ".", literal=True)
    return pl.when(text.str.contains(shape)).then(plain.cast(pl.Float64, strict=False))


def parse_values(
    table: pl.DataFrame, file: str, context: Context, states: Mapping[str, float] = STATES
) -> pl.DataFrame:
    """Turn the text column `value` into numbers, and give a `problem` to rows in which that fails."""
    point, comma = pl.col("point"), pl.col("comma")
    distinct = table.select(text=pl.col("value").unique().drop_nulls())
    distinct = distinct.with_columns(word=_state(states), point=_number(".", ","), comma=_number(",", "."))
    mark = "point"
    if (open_cases := distinct.filter(point != comma)).height:  # such as 1,234
        by_point = distinct.filter(point.is_not_null(), comma.is_null()).height
        by_comma = distinct.filter(comma.is_not_null(), point.is_null()).height
        if bool(by_point) != bool(by_comma):
            mark = "point" if by_point else "comma"
        elif by_comma or open_cases["text"].str.contains(",").any():
            line, example = (
                table.filter(pl.col("value") == open_cases["text"].min()).select("line", "value").row(0)
            )
            asked = f"The value {example!r} can be read in two ways. Which is the decimal mark?"
            mark = context.ask(Question("decimal_mark", asked, ("point", "comma"), file), line)
    numbers = distinct.select(pl.coalesce("word", mark, point, comma).cast(pl.Float64)).to_series()
    value = pl.col("value")
    table = table.with_columns(
        number=value.replace_strict(distinct["text"], numbers, default=None).cast(pl.Float64)
    )
    unread = pl.col("number").is_null() & (value != "")
    table = flag(table, unread, "the value {} is neither a number nor a known word for on or off", value)
    return table.with_columns(value="number").drop("number")
