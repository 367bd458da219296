"""What the REST routes give."""

from datetime import datetime
from typing import Any

from ninja import Field, Schema

from benchmark_site.benchmarks.models import Entry
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.jobs.status import why_waiting


class BenchmarkOut(Schema):
    id: int
    dataset_id: int
    name: str
    protocol: dict[str, Any]
    ranking_metric: str
    classes: list[str]
    folds: int
    slices: int


class DatasetOut(Schema):
    id: int
    name: str
    owner: str | None = Field(None, validation_alias="owner.username")
    visibility: Dataset.Visibility
    archived: bool
    version: int
    description: str
    citation: str
    terms: str
    summary: dict[str, Any]
    lacks: str = Field(description="Why the dataset has no benchmark, if it has none.")
    benchmarks: list[BenchmarkOut]
    created_at: datetime


class VersionOut(Schema):
    id: int
    name: str
    version: int


class PeriodOut(Schema):
    start: str
    end: str
    tag: str | None
    annotated: bool


class PeriodsOut(Schema):
    derived: bool = Field(description="The recording has none of its own, so they follow from its labels.")
    periods: list[PeriodOut]


class UploadOut(Schema):
    id: int
    name: str
    status: Upload.Status
    progress: float
    error: str
    questions: list[dict[str, Any]]
    datasets: list[DatasetOut]


class DailyMetrics(Schema):
    precision: float
    recall: float
    f_measure: float
    accuracy: float


class Metrics(Schema):
    macro_f1: float
    timeslice_accuracy: float
    class_accuracy: float
    per_day: DailyMetrics


class EntryOut(Schema):
    id: int
    benchmark_id: int
    name: str
    owner: str | None = Field(None, validation_alias="owner.username")
    model: str | None = Field(None, validation_alias="method.model")
    representation: str | None = Field(None, validation_alias="method.representation")
    parameters: dict[str, Any] | None = Field(None, validation_alias="method.parameters")
    seed: int | None = Field(None, validation_alias="method.seed")
    online: bool
    self_reported: bool = Field(description="Submitted where anyone can copy the labels.")
    description: str
    paper_url: str
    code_url: str
    status: Entry.Status
    error: str
    folds_done: int
    folds: int = Field(validation_alias="benchmark.folds")
    metrics: Metrics | None
    seconds: float
    created_at: datetime
    finished_at: datetime | None


class EntryDetailOut(EntryOut):
    chosen: list[dict[str, Any] | None] = Field(
        description="What each fold chose within its training days; null for a fold that is not done."
    )
    waiting: str = Field(description="Its place in the queue, or that no worker is up; else empty.")

    @staticmethod
    def resolve_waiting(entry: Entry) -> str:
        return why_waiting(entry)

    @staticmethod
    def resolve_chosen(entry: Entry) -> list[dict[str, Any] | None]:
        by_fold = dict(entry.fold_results.values_list("index", "chosen"))
        return [by_fold.get(index) for index in range(entry.benchmark.folds)]
