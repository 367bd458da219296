from datetime import timedelta

import pytest
from django.utils import timezone

from benchmark_site.challenges.models import Challenge
from benchmark_site.jobs import rules
from workers.closing import close_or_wait

NOW = timezone.now()


@pytest.mark.parametrize(
    ("left", "private", "wait", "final"),
    [
        (None, ["2024-01-02"], rules.SWEEP, False),
        (3600, ["2024-01-02"], rules.SWEEP, False),
        (0.5, ["2024-01-02"], 0.5, False),
        (0, ["2024-01-02"], 0, True),
        (-1, [], rules.SWEEP, False),
    ],
)
def test_it_sleeps_to_the_next_closing_time_but_looks_on_every_beat(
    dataset, monkeypatch, left, private, wait, final
):
    monkeypatch.setattr(timezone, "now", lambda: NOW)
    closes_at = None if left is None else NOW + timedelta(seconds=left)
    Challenge.objects.create(dataset=dataset, days=private, private_days=private, closes_at=closes_at)
    assert (close_or_wait(), Challenge.objects.get().final) == (wait, final)
    assert close_or_wait() > 0
