from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver

from benchmark_site.datasets.models import Dataset


class Member(models.Model):
    """Someone with whom a dataset is shared by name."""

    class Role(models.TextChoices):
        VIEWER = "viewer"
        EDITOR = "editor"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=6, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint("dataset", "user", name="one_role_per_member")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role}"


class Link(models.Model):
    """A secret link. Its secret is the signed key, so the database alone does not give it away."""

    key = models.UUIDField(default=uuid4, unique=True)
    datasets = models.ManyToManyField(Dataset, related_name="links")  # one, and its later versions
    # Those who opened it while signed in, whose tokens then work too.
    holders = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="links")

    def __str__(self) -> str:
        return f"Link {self.pk}"


@receiver(post_save, sender=Dataset)
def inherit_audience(instance: Dataset, created: bool, **_: Any) -> None:
    """A new version is seen by those who see the old one now, which may have changed while it was made."""
    if created and instance.previous_id:
        old = Dataset.objects.only("visibility").get(pk=instance.previous_id)
        instance.visibility = old.visibility
        instance.save(update_fields=["visibility"])
        instance.links.set(old.links.all())
        Member.objects.bulk_create(
            Member(dataset=instance, user_id=member.user_id, role=member.role) for member in old.members.all()
        )
