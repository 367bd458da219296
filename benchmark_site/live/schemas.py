"""What the REST routes of live homes take and give."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from ninja import Field, Schema
from pydantic import ConfigDict, WithJsonSchema

from benchmark_site.live import annotations, homes, times
from benchmark_site.live.models import Annotation, LiveHome

Time = str | int | float
TIME = "ISO 8601, on the home's clock unless it has an offset, or seconds or milliseconds since 1970."
# Described here and checked in `batches`, where a bad event does not refuse the others.
EventIn = Annotated[
    Any,
    WithJsonSchema(
        {
            "type": "object",
            "required": ["sensor", "value"],
            "properties": {
                "sensor": {"type": "string"},
                "value": {"type": ["string", "number", "boolean", "null"]},
                "time": {"type": ["string", "number"], "description": f"{TIME} By default now."},
            },
        }
    ),
]


class Strict(Schema):
    model_config = ConfigDict(extra="forbid")


class HomeIn(Strict):
    name: str
    zone: str = Field(description="Such as Europe/Amsterdam.")
    silence_minutes: int = homes.USUAL_SILENCE
    entry: int | None = Field(None, ge=0, lt=2**63, description="A finished run, whose model is to be used.")


class HomeChange(Strict):
    name: str | None = None
    zone: str | None = None
    silence_minutes: int | None = None
    entry: int | None = Field(None, ge=0, lt=2**63, description="Null takes the model away.")


class HomeOut(Schema):
    id: int
    name: str
    owner: str = Field(validation_alias="owner.username")
    zone: str
    silence_minutes: int
    model: str | None = Field(None, validation_alias="model.name")
    activities: list[str]
    created_at: datetime

    @staticmethod
    def resolve_activities(home: LiveHome) -> list[str]:
        return annotations.activities_of(home)


class GatewayTokenOut(Schema):
    token: str = Field(description="For this home's gateway. It is not shown again.")


class NewHomeOut(HomeOut, GatewayTokenOut):
    pass


class ClockOut(Schema):
    zone: str
    now: int = Field(description="Milliseconds since 1970.")


class BatchIn(Strict):
    events: list[EventIn] = []
    since: Time | None = Field(None, description="From then, the gateway has sent all that happened.")
    until: Time | None = Field(None, description="And up to then; by default now.")


class RefusedOut(Schema):
    index: int
    reason: str


class ReceiptOut(Schema):
    stored: int
    repeated: int
    without_value: int = Field(description="Such as `unavailable`; the sensor keeps its state.")
    refused: list[RefusedOut]


class EventOut(Schema):
    sensor: str
    time: str
    value: float

    @staticmethod
    def resolve_sensor(row: dict[str, Any]) -> str:
        return row["name"]

    @staticmethod
    def resolve_time(row: dict[str, Any]) -> str:
        return times.iso(row["time"], row["zone"])


class StartIn(Strict):
    activity: str
    time: Time | None = Field(None, description=f"{TIME} By default now.")


class StopIn(Strict):
    activity: str | None = Field(None, description="By default all that are running.")
    time: Time | None = None


class AnnotationIn(Strict):
    activity: str
    start: Time
    end: Time


class AnnotationsIn(Strict):
    annotations: list[AnnotationIn]


class AnnotationOut(Schema):
    id: int
    activity: str
    start: str
    end: str | None

    @staticmethod
    def resolve_start(annotation: Annotation) -> str:
        return times.iso(annotation.start, annotation.home.zone)

    @staticmethod
    def resolve_end(annotation: Annotation) -> str | None:
        return None if annotation.end is None else times.iso(annotation.end, annotation.home.zone)


class MomentOut(Schema):
    time: str
    activity: str = Field(description="One of the model's classes, or `unknown`.")
    probability: float | None
    since: str | None


class StateOut(MomentOut):
    why_unknown: str | None
    gateway: Literal["never_heard", "live", "behind", "silent"]
    last_heard: str | None
    reached: MomentOut | None = Field(description="How far a gateway that is behind has got.")
    unknown_sensors: list[str] = Field(description="They report, but the model has never seen them.")
    silent_sensors: list[str] = Field(description="The model knows them, but they have never reported.")
    last_refusal: dict[str, str] | None
    running: list[AnnotationOut]


class TotalOut(Schema):
    activity: str
    seconds: int
    usual_seconds: int | None


class IntervalOut(Schema):
    start: str
    end: str
    activity: str
    probability: float | None


class DayOut(Schema):
    day: date
    until: str
    usual_days: int
    activities: list[TotalOut]
    intervals: list[IntervalOut]


class SnapshotIn(Strict):
    name: str = ""
    start: Time | None = None
    end: Time | None = None
