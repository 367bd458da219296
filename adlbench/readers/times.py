"""Dates and times as people write them, to milliseconds."""

from typing import NamedTuple

import numpy as np
import polars as pl

from adlbench.clock import DAY, MINUTE, SECOND
from adlbench.errors import Question
from adlbench.readers.part import Context, flag

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"

# English, German, Dutch, French and Spanish, by the first letters that tell the months apart.
_MONTH_NAMES = (
    "jan ene|feb fév fev|mar mär mrz mrt maa|apr avr abr|may mai mei|jun juin|jul juil|aug aoû aou ago|sep"
    "|oct okt|nov|dec dez déc dic"
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
_FIELD = r"(?:[0-9]{1,4}|\p{L}{3,10})"
_SPELLED = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
    rf"(?<a>{_FIELD})(?:st|nd|rd|th)?[-/.,\s]+(?<b>{_FIELD})(?:st|nd|rd|th)?[-/.,\s]+(?<c>[0-9]{{1,4}})"
    r"(?:(?:[t_]|,?\s+(?:at\s+)?)(?<hour>[0-9]{1,2})[:.h](?<minute>[0-9]{1,2})"
    r"(?:[:.](?<second>[0-9]{1,2})(?:[.,:](?<fraction>[0-9]+))?)?\s*(?:(?<half>[ap])\.?\s?m\.?)?"
    r"\s*(?<utc>z|utc|gmt)?(?<hours>[+-][0-9]{1,2})?:?(?<minutes>[0-9]{2})?)?$"
)
_COMPACT = r"^((?:19|20)\d\d)(\d\d)(\d\d)[t_ ]?(\d\d):?(\d\d):?(\d\d)([.,z+-].*)?$"
# The usual spellings, which Polars reads many times faster than the pattern above.
_QUICK = (
    (r"^\d{4}-\d\d-\d\d \d\d:\d\d:[0-5]\d(\.\d+)?$", "%Y-%m-%d %H:%M:%S%.f"),
    (r"^\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(\.\d+)?$", "%Y-%m-%dT%H:%M:%S%.f"),
    (r"^\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(\.\d+)?Z$", "%Y-%m-%dT%H:%M:%S%.fZ"),
)
_FIXED_FRACTIONS = {0: "", 4: ".%3f", 7: ".%6f", 10: ".%9f"}  # by their length with the point
_PLAIN_CLOCK = r"^[^:]*[ Tt_]([01]?[0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?($|[^0-9.,:])"
_SPREADSHEET_EPOCH_DAY = 25_569


class Times(NamedTuple):
    table: pl.DataFrame
    offsets: pl.DataFrame  # samples of `time` and the `offset` that the file wrote beside it


def parse_times(table: pl.DataFrame, columns: list[str], file: str, context: Context) -> Times:
    """Turn text columns into milliseconds, and give a `problem` to rows in which that fails.

    Where any time has an offset or counts from the epoch, a column `utc` marks the rows that are in UTC.
    """
    texts = pl.concat(table.select("line", text=pl.col(name).str.strip_chars()) for name in columns)
    times, in_utc = _quick(texts["text"])
    zoned = times.is_not_null() & in_utc
    written = (
        [times.drop_nulls().to_frame("time").select("time", offset=pl.lit(0, pl.Int64))] if in_utc else []
    )
    rest = texts.with_row_index().filter(times.is_null() & texts["text"].is_not_null())
    if rest.height:
        rest = _by_hour(rest, times.is_not_null().any(), file, context)
        times, zoned = times.scatter(rest["index"], rest["time"]), zoned.scatter(rest["index"], rest["utc"])
        written.append(rest.select("time", "offset").drop_nulls())
    offsets, time = pl.DataFrame(), pl.col("time")
    if written:
        ends = pl.concat(written).group_by("offset", day=time // DAY).agg(first=time.min(), last=time.max())
        offsets = pl.concat(ends.select("offset", time=name) for name in ("first", "last"))
    for i, name in enumerate(columns):
        parsed, text = times.slice(i * table.height, table.height), pl.col(name)
        table = table.with_columns(parsed=parsed)
        unread = pl.col("parsed").is_null() & (text.str.strip_chars() != "")
        table = flag(table, unread, "{} is not a valid date and time", text)
        table = table.with_columns(pl.col("parsed").alias(name)).drop("parsed")
    if zoned.any():
        table = table.with_columns(utc=zoned.head(table.height), end_utc=zoned.tail(table.height))
        mixed = (pl.col("utc") != pl.col("end_utc")) & pl.col(columns[-1]).is_not_null()
        table = flag(table, mixed, "only one of its times has a zone offset").drop("end_utc")
    return Times(table, offsets)


def _quick(texts: pl.Series) -> tuple[pl.Series, bool]:
    """The times in one of the usual spellings, and whether that spelling is of UTC."""
    for shape, pattern in _QUICK:
        if fractions := set(
            texts.head(100).str.extract(shape.replace(")?", "|)")).drop_nulls().str.len_bytes()
        ):
            # A fixed width is five times faster again; times of another width are left for later.
            if len(fractions) == 1:
                pattern = pattern.replace("%.f", _FIXED_FRACTIONS.get(fractions.pop(), "%.f"))
            text = pl.when(pl.first().str.contains(shape.replace(r"\d", "[0-9]"))).then(pl.first())
            moments = text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
            times = texts.to_frame().lazy().select((moments.cast(pl.Int64) + 500) // 1000).collect()
            return times.to_series(), pattern.endswith("Z")
    return pl.repeat(None, len(texts), dtype=pl.Int64, eager=True), False


def _split_fraction(tail: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """From the text after a clock's whole seconds: the milliseconds, and what follows them."""
    rest = tail.str.strip_chars_start(".0123456789")
    digits = (tail.str.len_bytes() - rest.str.len_bytes()).clip(upper_bound=5)
    tenths = (
        (tail.str.head(digits).cast(pl.Float64, strict=False) * 10_000).round().cast(pl.Int64, strict=False)
    )
    return pl.when(digits == 0).then(0).otherwise((tenths + 5) // 10), rest


def _by_hour(rows: pl.DataFrame, others_timed: bool, file: str, context: Context) -> pl.DataFrame:
    """Add `time`, `offset` and `utc` to rows of `text`.

    Without their minutes and seconds, millions of times are a few thousand texts, and each is read once.
    """
    text, clock, plain = pl.col("text"), pl.col("clock"), pl.col("plain")
    fraction, suffix = _split_fraction(pl.col("tail"))
    minute, second = (clock.str.slice(at, 2).cast(pl.Int64, strict=False) for at in (0, 3))
    stems = pl.Categorical(pl.Categories.random())
    rows = (
        rows.lazy()
        .with_columns(
            text.str.splitn(":", 2).struct.rename_fields(["hour", "clock"]).struct.unnest(),
            plain=text.str.contains(_PLAIN_CLOCK),
        )
        .with_columns(tail=clock.str.slice(5))
        .select(
            *("index", "line", "text"),
            stem=pl.when(plain)
            .then(pl.concat_str("hour", suffix, separator=":00:00"))
            .otherwise(text)
            .cast(stems),
            past=pl.when(plain).then(minute * MINUTE + second * SECOND + fraction).otherwise(0),
        )
        .collect(engine="streaming")
    )
    hours = (
        rows.group_by("stem")
        .agg(pl.len(), pl.col("line").first(), example=text.first())
        .sort("line", "example")
    )
    hours = hours.with_row_index().with_columns(text=pl.col("stem").cast(pl.String))
    codes = hours["stem"].to_physical().to_numpy()
    position = np.zeros(codes.max() + 1, np.uint32)
    position[codes] = np.arange(len(codes))
    found = _spelled(hours, others_timed, file, context)[position[rows["stem"].to_physical().to_numpy()]]
    return found.with_columns(rows["index"], pl.col("time") + rows["past"])


def _spelled(rows: pl.DataFrame, others_timed: bool, file: str, context: Context) -> pl.DataFrame:
    """The `time`, `offset` and `utc` of each `text`, which stands for `len` rows such as `example`."""

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64, strict=False)

    text = pl.col("text").str.to_lowercase().str.replace(_COMPACT, "${1}-${2}-${3} ${4}:${5}:${6}${7}")
    hour, minute, second = (number(name).fill_null(0) for name in ("hour", "minute", "second"))
    half = pl.col("half")
    valid = (minute < 60) & (second < 60) & ((hour < 24) | ((hour == 24) & (minute + second == 0)))
    valid &= half.is_null() | (hour <= 12)
    valid &= pl.col("hours").is_not_null() | pl.col("minutes").is_null()
    valid &= number("hours").abs().fill_null(0) <= 14
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    fraction = (pl.col("fraction").str.pad_end(4, "0").str.head(4).cast(pl.Int64).fill_null(0) + 5) // 10
    sign = pl.when(pl.col("hours").str.starts_with("-")).then(-1).otherwise(1)
    offset = (number("hours") * 60 + sign * number("minutes").fill_null(0)) * MINUTE
    fields = rows.lazy().with_columns(fields=text.str.extract_groups(_SPELLED)).unnest("fields")
    rows = fields.select(
        *("index", "line", "len", "example", "a", "b", "c"),
        clock=pl.when(valid).then(((hour * 60 + minute) * 60 + second) * 1000 + fraction),
        offset=pl.coalesce(offset, pl.when(pl.col("utc").is_not_null()).then(0)),
        count=pl.col("text").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False),
        dated=pl.col("hour").is_null(),
    ).collect(engine="streaming")
    # A spreadsheet may write midnight as a bare date, but a column of bare dates has lost its times.
    if rows["dated"].all() and not others_timed:
        rows = rows.with_columns(clock=pl.lit(None, pl.Int64))
    dates = _dates(rows, file, context)
    fields = rows.lazy().join(dates.lazy(), on=["a", "b", "c"], how="left")
    count = pl.col("count")
    epoch = pl.coalesce(
        pl.when(count.is_between(1e8 * unit, 1e10 * unit)).then(count / unit * 1000)
        for unit in (1, 1e3, 1e6, 1e9)
    )
    serial = pl.when(count.is_between(30_000, 80_000) & pl.lit((rows["count"] % 1 > 0).any()))
    written = pl.col("day") * DAY + pl.col("clock") - pl.col("offset").fill_null(0)
    counted = pl.coalesce(epoch, serial.then((count - _SPREADSHEET_EPOCH_DAY) * DAY)).round().cast(pl.Int64)
    return (
        fields.select(
            "index",
            "offset",
            time=pl.coalesce(written, counted),
            utc=pl.col("offset").is_not_null() | epoch.is_not_null(),
        )
        .collect(engine="streaming")
        .sort("index")
    )


def _day(year: str, month: str, day: str) -> pl.Expr:
    digits, name = pl.col(year).str.len_chars(), pl.col(month)
    number = pl.col(year).cast(pl.Int64, strict=False)
    full = pl.when(digits == 4).then(number).when(digits == 2).then(1970 + (number + 30) % 100)
    named = (name.str.head(letters).replace_strict(_MONTHS, default=None) for letters in (4, 3))
    text = pl.format("{}-{}-{}", full, pl.coalesce(name.cast(pl.Int64, strict=False), *named), pl.col(day))
    overlong = pl.any_horizontal(pl.col(month, day).str.contains("^[0-9]{3}"))
    return pl.when(~overlong).then(text.str.to_date("%Y-%m-%d", strict=False).cast(pl.Int64))


def _dates(rows: pl.DataFrame, file: str, context: Context) -> pl.DataFrame:
    """The `day` of each distinct date, whose fields are `a`, `b` and `c`."""
    dates = (
        rows.drop_nulls("a")
        .group_by("a", "b", "c")
        .agg(pl.col("len").sum(), pl.col("line", "example").first())
    )
    orders = {DAY_FIRST: "cba", MONTH_FIRST: "cab", YEAR_FIRST: "abc"}
    dates = dates.with_columns(**{order: _day(*fields) for order, fields in orders.items()})
    plain = (
        pl.when(pl.col("a").str.len_chars() == 4, pl.col("a").str.contains("^[0-9]"))
        .then(pl.lit(YEAR_FIRST))
        .when(pl.col("b").str.contains(r"^\D"))
        .then(pl.lit(DAY_FIRST))
        .when(pl.col("a").str.contains(r"^\D"))
        .then(pl.lit(MONTH_FIRST))
    )
    dates = dates.with_columns(order=plain)
    order = pl.col("order").fill_null(_order(dates.filter(pl.col("order").is_null()), file, context))
    return dates.select("a", "b", "c", day=pl.coalesce(pl.when(order == name).then(name) for name in orders))


def _order(dates: pl.DataFrame, file: str, context: Context) -> str:
    """The order of dates that are all digits. The file settles it only by dates that fit no other order."""
    fits = {o: dates.filter(pl.col(o).is_not_null()) for o in (DAY_FIRST, MONTH_FIRST, YEAR_FIRST)}
    count = {order: int(found["len"].sum()) for order, found in fits.items()}
    span = {o: found.select(pl.col(o).max() - pl.col(o).min()).item() or 0 for o, found in fits.items()}
    best = max(count, key=lambda order: (count[order], -span[order]))

    def rivals(order: str) -> bool:
        if not count[order] or dates[order].equals(dates[best]):
            return False
        if order == YEAR_FIRST and span[order] > span[best] + 300:
            return False  # it would put each day in another year
        against = dates.filter(pl.col(order).is_null() & pl.col(best).is_not_null())["len"].sum()
        backing = dates.filter(pl.col(best).is_null() & pl.col(order).is_not_null())["len"].sum()
        # A few dates that fit only one order may be slips, if the other makes a shorter recording.
        return against <= 3 * int(backing) or (against < count[best] / 10 and span[order] < span[best])

    choices = tuple(order for order in count if order == best or rivals(order))
    if len(choices) == 1:
        return best
    example = fits[best].sort("line").row(0, named=True)
    text = f"The date in {example['example']!r} can be read in more than one way. Which part comes first?"
    return context.ask(Question("date_order", text, choices, file), example["line"])
