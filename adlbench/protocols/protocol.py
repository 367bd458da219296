"""The choices that a protocol is made of."""

import re
from datetime import date
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from adlbench.metrics import METRICS
from adlbench.parameters import Parameters

SLOT_SECONDS = 30
THROUGH = ".."  # between the first and last day of a range
LONGEST_CLASS_NAME = 100
_RANKINGS = {"standard": "macro_f1", "kasteren2011": "per_day.f_measure", "ucami": "timeslice_accuracy"}


class Protocol(Parameters):
    """A frozen value. `version` changes whenever the same choices would give other slices or labels."""

    rules: Literal["standard", "kasteren2011", "ucami"] = Field(
        "standard", title="Rules", description="How slices are laid out and labelled."
    )
    version: Literal[1] = 1
    slice_seconds: int = Field(60, ge=1, le=600, title="Slice length", description="In seconds.")
    day_cut_hour: int = Field(3, ge=0, le=23, title="Day cut", description="The hour at which days begin.")
    split: Literal["leave-one-day-out", "blocks", "forward", "holdout"] = Field(
        "leave-one-day-out",
        title="Split",
        description="How the days are shared out for training and testing.",
    )
    folds: int | None = Field(
        None,
        ge=2,
        le=1000,
        title="Folds",
        description="Of the blocks and forward splits. By default 5, or as many as the days allow.",
    )
    test_days: tuple[str, ...] = Field(
        (),
        title="Test days",
        description="Of the holdout split: dates, or ranges such as 2024-03-01..2024-03-07. "
        "By default the last fifth of the days.",
    )
    ignore: tuple[str, ...] = Field(
        (),
        title="Activities to ignore",
        description="Ids or names. Their time counts as if they had not been annotated.",
    )
    merge: dict[str, tuple[str, ...]] = Field(
        {},
        title="Activities to merge",
        description="Each new class's name, with its activities' ids or names.",
    )
    resident: str | None = Field(
        None, title="Resident", description="Whose activities to recognise, in a home with several."
    )
    thresholds: dict[str, float] = Field(
        {},
        title="Thresholds",
        description="By id or name, or * for all: the value above which a numeric sensor is on.",
    )

    metric: str | None = Field(
        None,
        title="Ranking metric",
        description="What boards rank by and tuning aims at; by default the rules' own.",
    )

    @field_validator("metric")
    @classmethod
    def _know_the_metric(cls, metric: str | None) -> str | None:
        if metric is not None and metric not in METRICS:
            raise ValueError(f"there is no metric {metric!r}; there are {', '.join(METRICS)}")
        return metric

    @field_validator("test_days")
    @classmethod
    def _spell_days(cls, texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(day_range(part.strip()) for text in texts for part in text.split(",") if part.strip())

    @field_validator("merge")
    @classmethod
    def _tidy_names(cls, merge: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        tidy: dict[str, tuple[str, ...]] = {}
        for given, members in merge.items():
            name = " ".join(given.split())
            if not (0 < len(name) <= LONGEST_CLASS_NAME and name.isprintable()):
                raise ValueError(
                    f"a merged class needs a name of 1 to {LONGEST_CLASS_NAME} printable characters"
                )
            tidy[name] = tidy.get(name, ()) + members
        return tidy

    @model_validator(mode="before")
    @classmethod
    def _default_to_slots(cls, values: Any) -> Any:
        is_ucami = isinstance(values, dict) and values.get("rules") == "ucami"
        return {"slice_seconds": SLOT_SECONDS, **values} if is_ucami else values

    @model_validator(mode="after")
    def _keep_to_slots(self) -> Self:
        if self.rules == "ucami" and self.slice_seconds != SLOT_SECONDS:
            raise ValueError(
                f"the cup's slots last {SLOT_SECONDS} s; for other slices use the standard rules"
            )
        return self

    @property
    def name(self) -> str:
        return self.rules if self.resident is None else f"{self.rules}, resident {self.resident}"

    @property
    def ranking_metric(self) -> str:
        return self.metric or _RANKINGS[self.rules]


def day_range(text: str) -> str:
    try:
        ends = [date.fromisoformat(end.strip()) for end in re.split(r"\.\.| to ", text, maxsplit=1)]
    except ValueError:
        raise ValueError(
            f"{text!r} is not a date such as 2024-03-01, or a range such as 2024-03-01..2024-03-07"
        ) from None
    if ends[0] > ends[-1]:
        raise ValueError(f"the range {text!r} ends before it starts")
    return THROUGH.join(map(str, ends))
