"""A simulated home whose last days are to be hidden, with labels there that can be changed."""

import io

import polars as pl

import adlbench
from adlbench.protocols import Protocol, prepare
from tests.homes import csv_files

HOME = adlbench.simulate(days=6)
FILES = csv_files(HOME)
DAYS = prepare(HOME, Protocol()).days
HIDDEN = DAYS[-3:]
CUT = f"{HIDDEN[0]}T03:00:00"
SECRET = "Zqxjuggling"


def files(change=lambda hidden: hidden):
    """The home's files, with the labels that start on the hidden days passed through `change`."""
    labels = pl.read_csv(io.StringIO(FILES["activities.csv"]), infer_schema=False)
    hidden = pl.col("start") >= CUT
    changed = pl.concat([labels.filter(~hidden), change(labels.filter(hidden))])
    return FILES | {"activities.csv": changed.write_csv()}


def planted(hidden):
    """Every third label is one that no other day has, and so is a row that the import report quotes."""
    third = pl.int_range(pl.len()) % 3 == 0
    faulty = pl.DataFrame([(SECRET, CUT, SECRET)], ["start", "end", "activity"], orient="row")
    marked = hidden.with_columns(activity=pl.when(third).then(pl.lit(SECRET)).otherwise("activity"))
    return pl.concat([marked, faulty])


def all_idle(template):
    return (
        pl.read_csv(io.BytesIO(template), infer_schema=False)
        .with_columns(activity=pl.lit("idle"))
        .write_csv()
    )
