"""The jobs that put a model to use: fit it on all known days, and label a recording with it."""

from dataclasses import asdict

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from adlbench.errors import TrainingError
from adlbench.protocols import Protocol, Task, prepare
from adlbench.recogniser import Recogniser
from adlbench.recording import display_names
from benchmark_site.benchmarks.services import task_of
from benchmark_site.challenges.models import challenge_of
from benchmark_site.challenges.scoring import true_task
from benchmark_site.jobs.attempts import holding
from benchmark_site.jobs.models import Job
from benchmark_site.jobs.queue import enqueue_labellings
from benchmark_site.recognisers import results, services, storage
from benchmark_site.recognisers.models import FittedModel, Labelling


def fit(job: Job) -> None:
    fitted = job.fitted
    assert fitted is not None
    task, method = _task(fitted), services.current_method(fitted.run_method())
    recogniser = Recogniser.fit(task, method)
    stored = storage.save(job.fit_file, recogniser)
    summary = {
        "days": list(recogniser.days),
        "hidden": task.hidden,
        "classes": list(recogniser.classes),
        "sensors": display_names(recogniser.sensors),
        "chosen": sorted(recogniser.model.chosen.items()),
    }
    with holding(job) as held:
        if held and held.fitted:
            if replaced := held.fitted.file:
                transaction.on_commit(lambda: default_storage.delete(replaced), robust=True)
            job.this_attempt().delete()
            held.fitted.update(
                status=FittedModel.Status.DONE,
                finished_at=timezone.now(),
                name=method.name[:200],
                method=asdict(method),
                summary=summary,
                **stored,
            )
            enqueue_labellings(held.fitted)


def _task(fitted: FittedModel) -> Task:
    if fitted.benchmark is None:
        return prepare(fitted.dataset.recording(), Protocol.model_validate(fitted.protocol))
    challenge = challenge_of(fitted.benchmark)
    if challenge and challenge.revealed:
        return true_task(challenge, fitted.benchmark)
    return task_of(fitted.benchmark)


def label(job: Job) -> None:
    assert job.labelling is not None
    fitted, dataset = job.labelling.fitted, job.labelling.dataset
    assert dataset is not None
    if (recogniser := services.load_or_refit(fitted)) is None:
        _wait_for_fit(job, fitted)
        return
    labelled = recogniser.label(dataset.recording(), probabilities=False)
    file = results.write_intervals(job.predictions_file, labelled.intervals())
    with holding(job) as held:
        if held and held.labelling:
            job.this_attempt().delete()
            held.labelling.update(
                status=Labelling.Status.DONE,
                finished_at=timezone.now(),
                file=file,
                fit=fitted.sha256,
                summary=labelled.summary() | {"method": recogniser.method.name},
            )


@transaction.atomic
def _wait_for_fit(job: Job, tried: FittedModel) -> None:
    """Give the job up, for the fit's end to queue again. That may have come and gone meanwhile."""
    fitted = services.lock(tried.pk)
    with holding(job) as held:
        if not (fitted and held and held.labelling):
            return
        if fitted.status == FittedModel.Status.FAILED or not (fitted.active or tried.active):
            raise TrainingError(services.why_unusable(fitted))
        job.this_attempt().delete()
        held.labelling.update(status=Labelling.Status.QUEUED)
        if not fitted.active:
            enqueue_labellings(fitted)
