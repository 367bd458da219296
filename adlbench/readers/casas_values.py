"""What the sensors of a CASAS home report: states or numbers, with the logger's slips mended."""

import re

import polars as pl

from adlbench.readers.part import Context, flag
from adlbench.readers.values import STATES, parse_values

_STATES = {**STATES, "start": 1.0, "startinstruct": 1.0, "end": 0.0, "stop": 0.0, "stopinstruct": 0.0}
# The values that tell a CASAS file from another table without a header.
VALUE = r"(?i:on|off|open|closed?|present|absent|start\w*|stop\w*|end|[-+]?[0-9]+(?:[.,][0-9]+)?)"
# A state run together with a stray character or with the next line's sensor, or short of a letter.
_MANGLED = {
    "ON": r"ON(.|[A-Z]{0,2}[0-9]+.?)",
    "OFF": r"OFF(.|[A-Z]{0,2}[0-9]+.?)|OF|O.FF|OF.F",
    "OPEN": r"OPEN(.|[A-Z]{0,2}[0-9]+.?)|OPE",
    "CLOSE": r"CLOSE([^D]|[A-Z]{0,2}[0-9]+.?)|CLOS",
}
_KINDS = {
    r"MA?\d+": "motion",
    r"D\d+": "contact",
    r"I\d+": "item",
    r"T\d+": "temperature",
    r"LS\d+": "light",
    r"LL?\d+": "switch",
    r"P\d+": "power",
    r"BAT[PV]\d+": "battery",
    r".*Temperature": "temperature",
}
_STRAY_SHARE, _STRAY_COUNT = 0.05, 5


def kind(sensor: str) -> str:
    return next((kind for name, kind in _KINDS.items() if re.fullmatch(name, sensor, re.IGNORECASE)), "")


def read_values(messages: pl.DataFrame, file: str, context: Context) -> pl.DataFrame:
    """Make `value` a number. Adds `text`, whether it is a `word`, and any `problem` or `repair`."""
    text, number = pl.col("text"), pl.col("text").cast(pl.Float64, strict=False)
    messages = messages.rename({"value": "text"}).with_row_index().with_columns(value=number)
    meant = pl.coalesce(
        pl.when(text.str.contains(f"(?i)^({slip})$")).then(pl.lit(state)) for state, slip in _MANGLED.items()
    )
    rest = messages.filter(pl.col("value").is_null()).with_columns(
        value=pl.coalesce(meant, text),
        repair=pl.format("the value '{}' is read as {}", text.str.head(60), meant),
        word=text.str.contains(r"^\p{L}"),
    )
    rest = parse_values(rest, file, context, _STATES)
    # An item rests on its shelf, so its sensor is on while it is away.
    item = pl.col("sensor").str.contains(r"(?i)^I\d+$") & text.str.contains("(?i)^(absent|present)$")
    rest = rest.with_columns(value=pl.when(item).then(1 - pl.col("value")).otherwise("value"))
    numbers = messages.drop_nulls("value").with_columns(word=False)
    return pl.concat([rest, numbers], how="diagonal").sort("index").drop("index")


def settle_kinds(messages: pl.DataFrame) -> pl.DataFrame:
    """Keep each of a home's sensors binary or numeric, as most of its values are.

    A few values of the other kind are slips. Many come from a second device with the same name.
    """
    value, word, sensor = pl.col("value"), pl.col("word"), pl.col("sensor")

    def count(which: pl.Expr) -> pl.Expr:
        return (pl.col("count") * (which & value.is_finite())).sum().over("key")

    zero, one, other = ~word & (value == 0), ~word & (value == 1), ~word & ~value.is_in([0.0, 1.0])
    table = messages.with_columns(key=sensor.str.to_lowercase()).with_columns(
        words=count(word), zeros=count(zero), ones=count(one), others=count(other)
    )
    words, zeros, ones, others = (pl.col(name) for name in ("words", "zeros", "ones", "others"))
    # 0 and 1 are states in a sensor that has hardly any other number.
    bits = (others == 0) | (pl.min_horizontal(zeros, ones) > 10 * others)
    states, total = words + (zeros + ones) * bits, words + zeros + ones + others
    is_state, binary = word | (bits & ~other), 2 * states >= total
    minority = pl.min_horizontal(states, total - states)
    few = (minority <= _STRAY_COUNT) | (minority <= _STRAY_SHARE * total)
    table = flag(
        table, few & binary & ~is_state, "its sensor is binary, but has the value {}", pl.col("text")
    )
    table = flag(
        table, few & ~binary & is_state, "its sensor is numeric, but has the value {}", pl.col("text")
    )
    second = ~few & ~is_state
    return table.with_columns(
        second=second, sensor=pl.when(second).then(sensor + " (numeric)").otherwise(sensor)
    )
