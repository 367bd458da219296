"""Fit a finished run's method for use, and keep that fit usable."""

import hashlib
import json
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from adlbench.errors import InputError
from adlbench.method import Method, MismatchError
from adlbench.recogniser import Recogniser
from adlbench.registry import MODELS
from benchmark_site import access
from benchmark_site.accounts.models import User
from benchmark_site.benchmarks.models import Entry
from benchmark_site.challenges.gate import is_challenge
from benchmark_site.conflicts import Conflict
from benchmark_site.jobs.queue import enqueue_fit
from benchmark_site.operations import limits
from benchmark_site.recognisers import storage
from benchmark_site.recognisers.models import FittedModel

Status = FittedModel.Status
MOST_MODELS = 200  # of one person
REFIT_PAUSE = timedelta(hours=1)  # after a refit that did not help, as when workers are of another release


def use(user: User, entry: Entry, online: bool = False) -> FittedModel:
    """The user's fit of this run's method, which is queued if they have none yet."""
    if entry.method is None:
        raise InputError("This entry is a submission: the site has its predictions, but not its model.")
    if entry.status != Entry.Status.DONE:
        raise Conflict("Only a finished run's model can be used.")
    try:
        method = current_method(entry.run_method(), online)
    except MismatchError as error:
        raise InputError(f"This run's method has no online mode: {error}.") from None
    benchmark = entry.benchmark
    choices = {key: value for key, value in asdict(method).items() if not key.endswith("_version")}
    fingerprint = hashlib.sha256(json.dumps([benchmark.fingerprint, choices], sort_keys=True).encode())
    with transaction.atomic():
        # In the order of a deletion, which could otherwise miss the new row.
        for row in (benchmark.dataset, benchmark, entry):
            get_object_or_404(type(row).objects.select_for_update(no_key=True).only("pk"), pk=row.pk)
        fitted, new = user.fitted_models.get_or_create(
            dataset=benchmark.dataset,
            fingerprint=fingerprint.hexdigest(),
            defaults={
                "benchmark": benchmark,
                "entry": entry,
                "name": method.name[:200],
                "protocol": benchmark.protocol,
                "method": asdict(method),
            },
        )
        if new and access.fitted_models_for(user).count() > MOST_MODELS:
            raise Conflict(f"You have {MOST_MODELS} fitted models, which is the limit. Delete one first.")
        if new:
            enqueue_fit(fitted)
            limits.check_jobs(user.pk)
        elif fitted.entry_id is None:
            fitted.update(benchmark_id=benchmark.pk, entry_id=entry.pk)
        if fitted.status == Status.FAILED:
            retry(fitted)
        elif fitted.summary.get("hidden") and not is_challenge(benchmark):
            _fit_again(fitted, note="Fitted again, because the challenge's labels were revealed.")
    return fitted


def current_method(method: Method, online: bool = False) -> Method:
    """The same choices at today's versions, less any parameter that its model no longer has."""
    known = MODELS.find(method.model).parameter_class.model_fields
    parameters = {key: value for key, value in method.parameters.items() if key in known}
    return Method.resolve(
        method.model, method.representation, parameters, method.online or online, method.seed
    )


def loaded(fitted: FittedModel) -> Recogniser | None:
    """None while it is being fitted, if that failed, or if its owner may no longer see its dataset.

    A fit that cannot be loaded is made again. `why_unusable` puts a None into words.
    """
    return load_or_refit(fitted) if _allowed(fitted) else None


def load_or_refit(fitted: FittedModel) -> Recogniser | None:
    """For work whose request has passed the access check already."""
    if fitted.status != Status.DONE:
        return None
    try:
        _check_method(fitted.run_method())
        recogniser = storage.load(fitted)
    except storage.Unusable as cause:
        assert fitted.finished_at is not None
        if fitted.refit_for != storage.VERSIONS or timezone.now() - fitted.finished_at > REFIT_PAUSE:
            _fit_again(fitted, refit_for=storage.VERSIONS, note=f"Fitted again by itself, because {cause}.")
        return None
    if fitted.refit_for == storage.VERSIONS:
        FittedModel.objects.filter(pk=fitted.pk, file=fitted.file, status=Status.DONE).update(refit_for="")
        fitted.refit_for = ""
    return recogniser


def why_unusable(fitted: FittedModel) -> str:
    """Why `loaded` has just given None."""
    if not _allowed(fitted):
        return "The dataset that the model was fitted on is no longer shared with the model's owner."
    if fitted.active:
        return "The model is being fitted."
    if fitted.status == Status.FAILED:
        return f"The model could not be fitted: {fitted.error}"
    return (
        "The model was fitted again, and still cannot be loaded. Ask the site's operator whether the site "
        "and its workers are of one release and share their storage."
    )


def _allowed(fitted: FittedModel) -> bool:
    return access.datasets_for(fitted.owner).filter(pk=fitted.dataset_id).exists()


def _check_method(method: Method) -> None:
    try:
        current = current_method(method)
    except InputError as error:
        raise storage.Unusable("its method has changed") from error
    for name, was, now in [
        (method.model, method.model_version, current.model_version),
        (method.representation, method.representation_version, current.representation_version),
    ]:
        if was != now:
            raise storage.Unusable(f"{name} went from version {was} to {now}; its labels may differ")


@transaction.atomic
def retry(fitted: FittedModel) -> None:
    if fitted.status == Status.FAILED:
        _fit_again(fitted)
        limits.check_jobs(fitted.owner_id)
    elif not fitted.active:
        raise Conflict("Only a fit that has failed can be tried again.")


@transaction.atomic
def _fit_again(fitted: FittedModel, **fields: str) -> None:
    """Of all who find the same fit wanting, only the first queues a job."""
    as_seen = FittedModel.objects.filter(pk=fitted.pk, status=fitted.status, file=fitted.file)
    if not fitted.active and as_seen.update(status=Status.QUEUED, error="", **fields):
        enqueue_fit(fitted)
    vars(fitted).update(fields, status=Status.QUEUED, error="")


def lock(fitted_id: int) -> FittedModel | None:
    """Before any of its labellings, whose jobs must be queued either by the fit's end or after it."""
    return FittedModel.objects.select_for_update().filter(pk=fitted_id).first()


@transaction.atomic
def delete(fitted: FittedModel) -> None:
    """With its labellings and files. Their jobs go too, so their workers store nothing more."""
    if locked := lock(fitted.pk):
        list(locked.labellings.select_for_update().values_list("pk"))
        locked.delete()
