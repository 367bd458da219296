"""When a gateway was listening. What went on at other times is unknown."""

from collections.abc import Iterable

from benchmark_site.live.models import LiveHome, Stretch

Span = tuple[int, int]


def joined(spans: Iterable[Span], gap: int) -> list[Span]:
    """In order, with those made one that are no further apart than `gap`."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start - found[-1][1] <= gap:
            found[-1] = found[-1][0], max(found[-1][1], end)
        else:
            found.append((start, end))
    return found


def _near(home: LiveHome, start: int, end: int) -> list[Span]:
    """Both bounds are on `end`, which has the index: one stretch at most reaches across a time."""
    rows = home.stretches.order_by("end").values_list("start", "end")
    start, end = start - home.silence, end + home.silence
    across = [span for span in rows.filter(end__gt=end)[:1] if span[0] <= end]
    return [*rows.filter(end__range=(start, end)), *across]


def note(home: LiveHome, spans: list[Span]) -> None:
    """Add to the home's stretches, with its lock held."""
    spans = joined(spans, home.silence)
    if not spans:
        return
    old = _near(home, spans[0][0], spans[-1][1])
    new = joined(old + spans, home.silence)
    home.stretches.filter(end__in=[end for _, end in set(old) - set(new)]).delete()
    Stretch.objects.bulk_create(
        Stretch(home=home, start=start, end=end) for start, end in set(new) - set(old)
    )


def first_heard(home: LiveHome) -> int | None:
    return home.stretches.order_by("end").values_list("start", flat=True).first()


def heard(home: LiveHome, start: int, end: int, now: int) -> list[Span]:
    """Half-open stretches within these times. A gateway that is not yet overdue counts as heard up to now."""
    spans = joined(_near(home, start, end), home.silence)
    if spans and now - spans[-1][1] <= home.silence:
        spans[-1] = spans[-1][0], now
    clipped = ((max(first, start), min(last + 1, end, now + 1)) for first, last in spans)
    return [(first, last) for first, last in clipped if first < last]
