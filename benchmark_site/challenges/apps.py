from typing import Any

from django.apps import AppConfig
from django.db.models.signals import pre_delete


class ChallengesConfig(AppConfig):
    name = "benchmark_site.challenges"

    def ready(self) -> None:
        pre_delete.connect(self.keep_free, "benchmarks.Entry")

    def keep_free(self, instance: Any, **_: Any) -> None:
        """A failed or cancelled entry costs nothing, even once it has been withdrawn."""
        if instance.status in instance.STOPPED:
            self.get_model("Admission").objects.filter(entry=instance).delete()  # type: ignore[attr-defined]
