"""Words for a sensor's state that only the user can explain."""

import polars as pl

from adlbench.errors import NeedsAnswer, Question
from adlbench.readers import values
from adlbench.readers.answers import LEAVE_OUT, for_file
from adlbench.readers.mapping import PREVIEW_LETTERS, Row, preview
from adlbench.readers.part import LEFT_OUT, Context, Part

MOST_WORDS = 50  # more than these are free text, not states


def translate(part: Part, table: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Put "on" or "off" for the user's words in `value`, having asked about those that are no mere slips."""
    given = (context.answers.get("states") or {}) | (for_file(context.answers, "states", part.file) or {})
    value, distinct = pl.col("value"), table["value"].unique().drop_nulls()
    words = pl.Series(list(given), dtype=pl.String)
    meanings = dict(zip(_plain(words), given.values(), strict=True))
    said = _plain(distinct).replace_strict(meanings, default=None, return_dtype=pl.String)
    explained = distinct.filter(said.is_not_null())
    asked = _worth_asking(table, values.unknown_words(distinct.filter(said.is_null())))
    if not asked and explained.is_empty():
        return table
    guess = dict(zip(explained.head(MOST_WORDS), said.drop_nulls(), strict=False)) | dict.fromkeys(asked)
    examples = table.filter(value.is_in(list(guess))).unique("value", keep="first", maintain_order=True)
    rows = [Row(line, [s or "", v]) for line, s, v in examples.select("line", "sensor", "value").rows()]
    text = "Do these words mean that a sensor is on or off?"
    question = Question("states", text, file=part.file, preview=preview(rows), guess=guess)
    if asked:
        raise NeedsAnswer(question)
    context.ask(question)
    unwanted = value.is_in(distinct.filter(said == LEAVE_OUT).implode()).fill_null(False)
    part.note_rows(table.filter(unwanted), LEFT_OUT, pl.format("the state '{}' is left out, as asked", value))
    return table.filter(~unwanted).with_columns(value.replace(explained, said.drop_nulls()))


def _plain(words: pl.Series) -> pl.Series:
    return words.str.to_lowercase().str.replace_all(r"[\s\p{Cc}]", "")


def _worth_asking(table: pl.DataFrame, unknown: pl.Series) -> list[str]:
    """The unknown words of sensors that have them often."""
    unknown = unknown.filter(unknown.str.len_chars() <= PREVIEW_LETTERS)
    if unknown.is_empty():
        return []
    odd = pl.col("value").is_in(unknown.implode())
    often = (odd.sum() > 1) & (
        (odd.mean() >= 0.2) | (pl.col("value").filter(odd).unique_counts().max() >= 20)
    )
    sensors = table.group_by("sensor").agg(often=often).filter("often")["sensor"]
    found = table.filter(odd, pl.col("sensor").is_in(sensors.implode()) | (odd.mean() > 0.5))["value"]
    words = found.unique().sort()
    words = words.filter(_plain(words).is_first_distinct())
    return words.to_list() if len(words) <= MOST_WORDS else []
