"""What only an operator does: stop anyone's job, and delete an account with all that it holds."""

from django.db import transaction

from benchmark_site.accounts.models import User
from benchmark_site.benchmarks.models import Entry
from benchmark_site.conflicts import Conflict
from benchmark_site.datasets import lifecycle, uploads
from benchmark_site.datasets.models import Upload
from benchmark_site.jobs.models import Subject
from benchmark_site.live import homes
from benchmark_site.recognisers import services as recognisers
from benchmark_site.submissions.services import withdraw

CANCELLED = "The site's operator cancelled it."


@transaction.atomic
def cancel(subject: Subject) -> bool:
    """Whether it was under way. Its jobs go, so their workers store nothing more."""
    locked = type(subject).objects.select_for_update(no_key=True).filter(pk=subject.pk).first()
    if locked is None or not locked.jobs.exists():
        return False
    if isinstance(locked, Entry):
        locked.stop(Entry.Status.CANCELLED, CANCELLED)
    else:
        locked.fail(CANCELLED)
        locked.jobs.all().delete()
    return True


@transaction.atomic
def delete_user(user: User) -> None:
    """With other people's entries on the user's datasets. Boards made on others' datasets stay."""
    if user.is_active:  # or its requests could add things as fast as they are deleted
        raise Conflict(f"{user} is active. Switch the account off first.")
    for upload in user.uploads.filter(status=Upload.Status.IMPORTING):
        cancel(upload)
    for home in user.live_homes.all():
        homes.delete(home)
    for dataset in user.datasets.order_by("pk"):
        lifecycle.delete(dataset, with_others_entries=True)
    for fitted in user.fitted_models.all():
        recognisers.delete(fitted)
    for entry in user.entries.select_related("benchmark__dataset"):
        withdraw(entry)
    for upload in user.uploads.all():
        uploads.discard(upload)
    user.delete()
