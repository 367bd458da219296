"""Have a fitted model label a recording: a dataset that is there, or files on their way in."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404

from benchmark_site.conflicts import Conflict
from benchmark_site.datasets.models import Dataset, Upload
from benchmark_site.datasets.uploads import start_upload
from benchmark_site.jobs.queue import enqueue_labellings
from benchmark_site.jobs.status import why_waiting
from benchmark_site.operations import limits
from benchmark_site.recognisers import services
from benchmark_site.recognisers.models import FittedModel, Labelling

Status = Labelling.Status


@transaction.atomic
def label_dataset(fitted: FittedModel, dataset: Dataset) -> Labelling:
    """A labelling that is under way, or that this very fit has made, is not made twice."""
    get_object_or_404(Dataset.objects.select_for_update(no_key=True).only("pk"), pk=dataset.pk)
    fitted = _lock(fitted.pk)
    labelling = fitted.labellings.filter(dataset=dataset).last()
    if labelling is None or (labelling.status == Status.DONE and labelling.fit != fitted.sha256):
        labelling = fitted.labellings.create(dataset=dataset)
    elif labelling.status == Status.FAILED:
        labelling.update(status=Status.QUEUED, error="")
    if labelling.active:
        _start(fitted)
        limits.check_jobs(fitted.owner_id)
    return labelling


def label_files(
    fitted: FittedModel, name: str, files: list[UploadedFile], paths: list[str], answers: dict[str, Any]
) -> Labelling:
    """The files become a private dataset as any upload does, questions and all."""
    upload = start_upload(
        fitted.owner,
        name,
        files,
        paths,
        answers,
        alongside=lambda upload: _lock(fitted.pk).labellings.create(upload=upload),
    )
    return get_object_or_404(upload.labellings.order_by("pk")[:1])


def imported(upload: Upload, datasets: list[Dataset]) -> None:
    """If the upload was sent to a model, label each of its homes. Call it as the datasets are saved."""
    waiting = upload.labellings.first()
    fitted = waiting and services.lock(waiting.fitted_id)
    if fitted and upload.labellings.update(dataset=datasets[0]):
        for dataset in datasets[1:]:
            fitted.labellings.create(upload=upload, dataset=dataset)
        _start(fitted)


def retry(labelling: Labelling) -> Labelling:
    if labelling.dataset is None or labelling.status == Status.DONE:
        raise Conflict("Only a labelling that has failed after its files were read can be tried again.")
    return label_dataset(labelling.fitted, labelling.dataset)


@transaction.atomic
def delete(labelling: Labelling) -> None:
    """With its job and file. The recording stays, as a dataset."""
    for locked in Labelling.objects.select_for_update().filter(pk=labelling.pk):
        locked.delete()


def waiting_for(labelling: Labelling) -> str:
    """Empty if it is being worked on, or has ended."""
    if labelling.status != Status.QUEUED:
        return ""
    if labelling.upload and labelling.dataset_id is None:
        asking = labelling.upload.status == Upload.Status.NEEDS_INPUT
        return "Its upload needs an answer." if asking else "Its files are being read."
    if labelling.fitted.active:
        return f"The model is being fitted. {why_waiting(labelling.fitted)}".strip()
    return why_waiting(labelling)


def _lock(fitted_id: int) -> FittedModel:
    if (fitted := services.lock(fitted_id)) is None:
        raise Http404
    return fitted


def _start(fitted: FittedModel) -> None:
    """A fit that is under way queues the labellings when it ends."""
    if fitted.status == Status.DONE:
        enqueue_labellings(fitted)
    elif fitted.status == Status.FAILED:
        services.retry(fitted)
