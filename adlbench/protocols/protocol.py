"""The choices that a protocol is made of."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from adlbench.parameters import Parameters

SLOT_SECONDS = 30
_RANKINGS = {"standard": "macro_f1", "kasteren2011": "per_day.f_measure", "ucami": "timeslice_accuracy"}


class Protocol(Parameters):
    """A frozen value. `version` changes whenever the same choices would give other slices or labels."""

    rules: Literal["standard", "kasteren2011", "ucami"] = Field(
        "standard", title="Rules", description="How slices are laid out and labelled."
    )
    version: Literal[1] = 1
    slice_seconds: int = Field(60, ge=1, le=600, title="Slice length", description="In seconds.")
    day_cut_hour: int = Field(3, ge=0, le=23, title="Day cut", description="The hour at which days begin.")
    ignore: tuple[str, ...] = Field(
        (),
        title="Activities to ignore",
        description="Ids or names. Their time counts as if they had not been annotated.",
    )
    resident: str | None = Field(
        None, title="Resident", description="Whose activities to recognise, in a home with several."
    )
    thresholds: dict[str, float] = Field(
        {},
        title="Thresholds",
        description="By id or name, or * for all: the value above which a numeric sensor is on.",
    )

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
        return _RANKINGS[self.rules]
