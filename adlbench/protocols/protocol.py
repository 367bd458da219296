"""The choices that a protocol is made of."""

from typing import Literal

from pydantic import Field

from adlbench.parameters import Parameters


class Protocol(Parameters):
    """A frozen value. `version` changes whenever the same choices would give other slices or labels."""

    rules: Literal["standard", "kasteren2011"] = Field(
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

    @property
    def name(self) -> str:
        return self.rules if self.resident is None else f"{self.rules}, resident {self.resident}"

    @property
    def ranking_metric(self) -> str:
        return "per_day.f_measure" if self.rules == "kasteren2011" else "macro_f1"
