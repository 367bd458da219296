"""Label a live home when someone looks, from a window of events that does not grow with its history.

The labels are those that the model gives all of the home's events in one batch, from when it was first heard.
"""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Self

import numpy as np
import polars as pl
from django.core.cache import cache
from django.db import transaction
from numpy.typing import NDArray

from adlbench import intervals
from adlbench.arrays import Ints
from adlbench.clock import HOUR, SECOND
from adlbench.recogniser import Recogniser
from adlbench.recording import Sensor, display_names
from adlbench.sensor_matching import UNKNOWN, match_sensors, renumber
from adlbench.timing_features import LONG_AGO
from benchmark_site.live import hearing, history, times
from benchmark_site.live.hearing import Span
from benchmark_site.live.models import LiveHome, LiveSensor
from benchmark_site.recognisers import services as recognisers

LEAD = LONG_AGO + HOUR  # further back than any feature counts
SLICES_AT_ONCE = 30_000
SLICE = np.dtype([("start", "<i8"), ("label", "<i2"), ("probability", "<f4")])  # NaN if the model has none
Slices = NDArray[np.void]
NO_SLICES: Slices = np.zeros(0, SLICE)


@dataclass(frozen=True)
class Labeller:
    home: LiveHome
    recogniser: Recogniser
    known: list[LiveSensor]
    unknown_sensors: list[str]  # the home's that the model has never seen
    silent_sensors: list[str]  # the model's that have never reported

    @classmethod
    def of(cls, home: LiveHome) -> Self | None:
        recogniser = recognisers.loaded(home.model) if home.model else None
        if recogniser is None:
            return None
        sensors = list(home.sensors.order_by("name"))
        positions = match_sensors([Sensor(each.name, each.name) for each in sensors], recogniser.sensors)
        matched = set(positions.tolist())
        return cls(
            home,
            recogniser,
            [each for each, position in zip(sensors, positions, strict=True) if position != UNKNOWN],
            [each.name for each, position in zip(sensors, positions, strict=True) if position == UNKNOWN],
            [
                name
                for position, name in enumerate(display_names(recogniser.sensors))
                if position not in matched
            ],
        )

    @property
    def length(self) -> int:
        return self.recogniser.protocol.slice_seconds * SECOND

    @property
    def _name(self) -> str:
        assert self.home.model is not None
        return f"{self.home.model.sha256} {self.home.zone}"

    def slices(self, spans: list[Span], now: int) -> Slices:
        """All, so far, of the model's days that these times touch."""
        origin = hearing.first_heard(self.home)
        if origin is None or not self.known:
            return NO_SLICES
        days = sorted({day for start, end in spans for day in self._days(start - self.length, end)})
        days = [(start, end) for start, end in days if end > origin and start <= now]
        found = self._past([day for day in days if day[1] <= now])
        found += [self._so_far(start, origin, now) for start, end in days if end > now]
        return np.concatenate([NO_SLICES, *found])

    def _days(self, start: int, end: int) -> list[Span]:
        """As the protocol cuts them, since each is a sequence that the model starts afresh."""
        zone, hour = self.recogniser.zone or self.home.zone, self.recogniser.protocol.day_cut_hour
        first: date = times.local(start, zone).date() - timedelta(1)
        count = (times.local(end, zone).date() - first).days + 1
        days = (times.bounds(first + timedelta(n), zone, hour) for n in range(count))
        return [day for day in days if day[1] > start and day[0] < end]

    def _so_far(self, start: int, origin: int, now: int) -> Slices:
        home = self.home
        key, stamp = f"live:{home.pk}", (home.created_at, home.revision, self._name, start)
        kept_for, slices = cache.get(key, (None, NO_SLICES))
        if kept_for != stamp or not len(slices) or slices["start"][-1] + self.length <= now:
            slices = self._label(start, now + 1, origin)
            cache.set(key, (stamp, slices))
        return slices

    def _past(self, days: list[Span]) -> list[Slices]:
        rows = self.home.labelled_days.filter(labeller=self._name)
        by_end = {end + self.length: (start, end) for start, end in days}  # its last slice may reach over
        stored = rows.filter(end__in=by_end).exclude(slices=None).values_list("end", "slices")
        found = {end: np.frombuffer(content or b"", SLICE) for end, content in stored}
        missing = sorted(by_end.keys() - found.keys())
        while missing:  # days that are labelled together share one lead
            ends = [end for end in missing if end - missing[0] < SLICES_AT_ONCE * self.length]
            claims, origin = self._claim(ends)
            slices = self._label(by_end[ends[0]][0], by_end[ends[-1]][1], origin)
            for end in ends:
                found[end] = slices[slice(*np.searchsorted(slices["start"], by_end[end]))]
                rows.filter(pk=claims[end]).update(slices=found[end].tobytes())
            missing = missing[len(ends) :]
        return [found[end] for end in by_end]

    @transaction.atomic
    def _claim(self, ends: list[int]) -> tuple[dict[int, int], int]:
        """Empty rows, made before the events are read: a late event deletes them, and so what is stale."""
        home = LiveHome(pk=self.home.pk)
        home.lock()
        home.labelled_days.exclude(labeller=self._name).delete()
        claims = {end: home.labelled_days.get_or_create(end=end, labeller=self._name)[0].pk for end in ends}
        return claims, hearing.first_heard(home) or 0

    def _label(self, start: int, end: int, origin: int) -> Slices:
        lead = max(start - LEAD, origin)
        if end <= lead:  # another thread has heard the gateway since this one read the clock
            return NO_SLICES
        readings = self._readings(lead, start, end + self.length, origin)
        if readings.is_empty():  # a recording needs one; this one lies beyond what an online model sees
            readings = pl.DataFrame({"sensor": [self.known[0].name], "time": [end + LEAD], "value": [0.0]})
        recording = history.recording(self.home, self.known, readings)
        labelling = self.recogniser.label(recording, lead, end, skip_before=start)
        slices = np.zeros(len(labelling.starts), SLICE)
        slices["start"], slices["label"] = labelling.starts, labelling.predicted
        shares = labelling.probabilities
        slices["probability"] = (
            np.nan if shares is None else shares[np.arange(len(slices)), labelling.predicted]
        )
        return slices[slices["start"] >= start]

    def _readings(self, lead: int, start: int, end: int, origin: int) -> pl.DataFrame:
        """Those from `lead` on, with what the model would remember of earlier ones."""
        time, back = pl.col("time"), lead
        readings = history.readings(self.home, self.known, back, end)
        if lead == origin or readings.is_empty():
            return readings
        while not len(changes := self._changes(readings, back, start)) and back > origin:
            back = max(start - 2 * (start - back), origin)
            readings = history.readings(self.home, self.known, back, end)
        if len(changes) and (last := int(changes[-1])) < lead:
            # The last change counts however long the home has been still, so it is moved into the window.
            return readings.filter((time <= last) | (time > lead)).with_columns(
                time + pl.when(time <= last).then(lead - last).otherwise(0)
            )
        # The window's start is no new period, at which these sensors would go off.
        names = [Sensor(each.name, each.name) for each in self.known]
        fitted = [self.recogniser.sensors[at] for at in match_sensors(names, self.recogniser.sensors)]
        reset = [own.id for own, each in zip(names, fitted, strict=True) if each.resets and not each.lasts]
        held = pl.col("sensor").is_in(reset) & time.is_between(origin, lead)
        return readings.with_columns(time=pl.when(held).then(lead).otherwise(time))

    def _changes(self, readings: pl.DataFrame, start: int, end: int) -> Ints:
        recording = history.recording(self.home, self.known, readings)
        sensors = tuple(replace(each, resets=False) for each in self.recogniser.sensors)
        table = renumber(recording.readings, match_sensors(recording.sensors, sensors))
        changes = intervals.changes(intervals.on_intervals(table, sensors, np.zeros(0, np.int64))).time
        return changes[(changes >= start) & (changes < end)]
