from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """`is_staff` makes an operator. `email` holds only an address that has been confirmed."""

    unconfirmed_email = models.EmailField(blank=True)
    # In place of the site's limits.
    storage_limit_mb = models.PositiveIntegerField("storage limit (MB)", null=True, blank=True)
    job_limit = models.PositiveIntegerField(null=True, blank=True)


class Token(models.Model):
    """An API token. Only its hash is stored."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name
