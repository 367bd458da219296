from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """`email` holds only an address that has been confirmed."""

    is_active = models.BooleanField(
        "active", default=True, help_text="Switched off, it cannot sign in and its tokens do not work."
    )
    is_staff = models.BooleanField(
        "operator", default=False, help_text="May use the admin, on everyone's things."
    )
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
