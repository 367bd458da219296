"""Routes for benchmarks, their runs and their entries."""

import json
from typing import Any

from django.http import HttpResponse
from ninja import Field, Router, Schema, Status
from pydantic import ConfigDict

from adlbench.registry import MODELS, REPRESENTATIONS
from benchmark_site import access
from benchmark_site.api.auth import Open, SignedIn, anyone
from benchmark_site.api.schemas import BenchmarkOut, EntryDetailOut, EntryOut
from benchmark_site.benchmarks import rule_sets, runs
from benchmark_site.benchmarks.models import Benchmark, Entry
from benchmark_site.submissions import services as submissions

router = Router(tags=["benchmarks"])


class RunsIn(Schema):
    model_config = ConfigDict(extra="forbid")

    models: list[str]
    representations: list[str] | None = Field(None, description="Without any, each model's default.")
    parameters: dict[str, dict[str, Any]] = Field({}, description="By model, as `GET methods` lists them.")
    online: bool = False
    seed: int = 0


class EntryTextsIn(Schema):
    model_config = ConfigDict(extra="forbid")

    name: str = ""
    description: str = ""
    paper_url: str = ""
    code_url: str = ""


class PreviewIn(Schema):
    model_config = ConfigDict(extra="forbid")

    rules: str = Field(description="A rule set's text, the name of a shipped one, or `auto`.")
    day: str = Field("", description="A date on which some fold trains; by default the first.")
    start: str = Field("", description="Of the timeline's window, within the day.")
    end: str = ""
    find: str = Field("", description="Only the sensors with this in their name.")
    page: int = Field(1, ge=1, description="Of sensors.")


@router.get("methods", auth=anyone)
def list_methods(request: Open) -> dict[str, Any]:
    """The models, with the JSON schema of their parameters, and the representations."""
    return {
        "models": {
            name: {
                "title": model.title,
                "description": model.description,
                "version": model.version,
                "accepts": sorted(model.accepts),
                "modes": sorted(model.modes),
                "uses_features": model.uses_features,
                "default_representation": model.default_representation,
                "parameters": model.parameter_class.model_json_schema(),
            }
            for name, model in MODELS.items()
        },
        "representations": {
            name: {field: getattr(each, field) for field in ("description", "kind", "looks_ahead", "version")}
            for name, each in REPRESENTATIONS.items()
        },
    }


@router.get("benchmarks/{int:id}", response=BenchmarkOut, auth=anyone)
def get_benchmark(request: Open, id: int) -> Benchmark:
    return access.get_benchmark(request.auth, id)


@router.post("benchmarks/{int:id}/runs", response={201: list[EntryOut]})
def launch_runs(request: SignedIn, response: HttpResponse, id: int, grid: RunsIn) -> Status[list[Entry]]:
    """Run each model on each representation. The `Left-Out` header lists the pairs that do not fit."""
    benchmark = access.get_benchmark(request.auth, id)
    launch = runs.launch(
        request.auth,
        benchmark,
        grid.models,
        grid.representations or [],
        grid.parameters,
        grid.online,
        grid.seed,
    )
    if launch.left_out:
        response["Left-Out"] = json.dumps(launch.left_out)
    return Status(201, launch.entries)


@router.post("benchmarks/{int:id}/rules/preview")
def preview_rules(request: SignedIn, id: int, asked: PreviewIn) -> dict[str, Any]:
    """Check a rule set, and try it on a training day. With `errors`, `accuracy` is null."""
    benchmark = access.get_benchmark(request.auth, id)
    return rule_sets.preview(benchmark, asked.rules, **asked.model_dump(exclude={"rules"}))


@router.get("entries/{int:id}", response=EntryDetailOut, auth=anyone)
def get_entry(request: Open, id: int) -> Entry:
    return access.get_entry(request.auth, id)


@router.patch("entries/{int:id}", response=EntryOut)
def describe_entry(request: SignedIn, id: int, texts: EntryTextsIn) -> Entry:
    """Change the fields that are given."""
    entry = access.get_entry_to_control(request.auth, id)
    submissions.describe(entry, texts.model_dump(exclude_unset=True))
    return entry


@router.delete("entries/{int:id}", response={204: None})
def withdraw_entry(request: SignedIn, id: int) -> Status[None]:
    """Delete the entry and its predictions."""
    submissions.withdraw(access.get_entry_to_control(request.auth, id))
    return Status(204, None)


@router.post("entries/{int:id}/cancel", response=EntryOut)
def cancel_entry(request: SignedIn, id: int) -> Entry:
    entry = access.get_entry_to_control(request.auth, id)
    runs.cancel(entry)
    return entry


@router.post("entries/{int:id}/retry", response=EntryOut)
def retry_entry(request: SignedIn, id: int) -> Entry:
    entry = access.get_entry_to_control(request.auth, id)
    runs.retry(entry)
    return entry
