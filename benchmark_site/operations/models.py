from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models
from django.db.models.functions import Greatest
from django.db.models.signals import post_save
from django.dispatch import receiver

# A charge has one of these fields set. Each has the name of its model.
KINDS = {
    "upload": "Uploaded files",
    "dataset": "Datasets",
    "entry": "Predictions",
    "fittedmodel": "Fitted models",
    "labelling": "Labellings",
    "livehome": "Live homes",
}


def _thing(model: str) -> Any:
    return models.OneToOneField(model, models.CASCADE, null=True, related_name="+")


class Charge(models.Model):
    """The bytes that one thing keeps stored. It goes with the thing, so no deletion needs to subtract."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="charges")
    size = models.PositiveBigIntegerField()
    upload = _thing("datasets.Upload")
    dataset = _thing("datasets.Dataset")
    entry = _thing("benchmarks.Entry")
    fittedmodel = _thing("recognisers.FittedModel")
    labelling = _thing("recognisers.Labelling")
    livehome = _thing("live.LiveHome")

    def __str__(self) -> str:
        return f"{self.size:,} bytes"


def charge(thing: models.Model, owner_id: int | None, size: int, replacing: bool = False) -> None:
    """Add to a thing's charge, in the transaction that makes or locks its row. The site's own are free."""
    if owner_id is None:
        return
    key = {f"{thing._meta.model_name}_id": thing.pk}
    if not Charge.objects.filter(**key).update(
        size=size if replacing else Greatest(models.F("size") + size, 0)
    ):
        Charge.objects.create(owner_id=owner_id, size=max(size, 0), **key)


@receiver(post_save, sender="benchmarks.Entry")
def _charge_predictions(instance: Any, update_fields: frozenset[str] | None, **_: Any) -> None:
    """Folds are recorded a file at a time, for runs and submissions alike."""
    if instance.owner_id and "folds_done" in (update_fields or ()):
        file = instance.fold_results.values_list("predictions_file", flat=True).latest("pk")
        charge(instance, instance.owner_id, default_storage.size(file))
