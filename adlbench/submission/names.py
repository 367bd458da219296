"""What people call a task's classes."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, cached_property

import polars as pl

from adlbench.export import unguarded
from adlbench.protocols import Task
from adlbench.protocols.kasteren2011 import published_ignore
from adlbench.readers import limits
from adlbench.readers.part import flag
from adlbench.recording import Activity, Recording, display_names, is_idle

# Opens the task's recording, for its activities. Most files name the classes as we do, and never need it.
Opener = Callable[[], Recording]

PROBABILITY = "p:"  # before a class's name, in the header of its column
_PREFIXED = re.compile(r"(?i)(?:p|prob|proba|probability)(?:[:_ .](.+)|\((.+)\))")
_CLASSES_SHOWN = 30


def _key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


class ClassNames:
    def __init__(self, task: Task, recording: Opener) -> None:
        self.task, self.recording = task, cache(recording)
        self.by_name = {_key(name): index for index, name in enumerate(task.classes)}

    @cached_property
    def class_of(self) -> dict[Activity, int]:
        """An activity that the protocol merges has the merged class, and one that it ignores is idle."""
        protocol, activities = self.task.protocol, self.recording().activities
        merged = {member: name for name, members in protocol.merge.items() for member in members}
        by_rules = published_ignore(self.recording()) if protocol.rules == "kasteren2011" else []
        found = {}
        for activity, shown in zip(activities, display_names(activities), strict=True):
            names = [merged[activity.id]] if activity.id in merged else [shown, activity.name]
            if is_idle(activity) or activity.id in (*protocol.ignore, *by_rules):
                found[activity] = 0
            elif known := [self.by_name[key] for key in map(_key, names) if key in self.by_name]:
                found[activity] = known[0]
        return found

    @cached_property
    def _by_activity(self) -> dict[str, int]:
        activities = self.recording().activities
        shown = dict(zip(activities, display_names(activities), strict=True))
        by_name = {_key(shown[activity]): index for activity, index in self.class_of.items()}
        return by_name | {_key(activity.id): index for activity, index in self.class_of.items()}

    def find(self, text: str) -> int | None:
        if text in self.task.classes:
            return self.task.classes.index(text)
        key = _key(text)
        if key in self.by_name:
            return self.by_name[key]
        # pandas writes a column of whole numbers as 3.0 once it has held a gap.
        return self._by_activity.get(key, self._by_activity.get(re.sub(r"^(\d+)[.,]0+$", r"\1", key)))

    def find_column(self, name: str) -> int | None:
        """The class whose probability a column with this header holds."""
        if (match := _PREFIXED.fullmatch(name)) and (index := self.find(match[1] or match[2])) is not None:
            return index
        return self.by_name.get(_key(name), self.by_name.get(_key(name.removeprefix("'"))))

    def label(self, table: pl.DataFrame, file: str) -> pl.DataFrame:
        """Add each row's `class`, and a `problem` where its `activity` is none."""
        activity = pl.col("activity")
        texts = table.select(activity.unique().drop_nulls()).with_columns(bare=unguarded(activity))
        limits.LABEL_TEXTS.check(texts.height, file)
        found = [self.find(text) if (i := self.find(bare)) is None else i for text, bare in texts.iter_rows()]
        classes = activity.replace_strict(texts["activity"], pl.Series(found, dtype=pl.Int16), default=None)
        table = table.with_columns(classes.cast(pl.Int16).alias("class"))
        if not table["class"].has_nulls():
            return table
        table = flag(table, activity.fill_null("") == "", "the activity is empty")
        return flag(table, pl.col("class").is_null(), "{} is not one of the classes", activity)

    def listing(self) -> str:
        classes = self.task.classes
        more = len(classes) - _CLASSES_SHOWN
        return f"The classes are {', '.join(classes[:_CLASSES_SHOWN])}{f' and {more} more' * (more > 0)}."
