"""A model fitted on all of a home's labelled days, which labels other recordings of that home."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any, Self

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from adlbench.errors import InputError
from adlbench.labelling import Labelling
from adlbench.method import Method
from adlbench.models.base import Model
from adlbench.models.tuning import build
from adlbench.protocols import Protocol, Task, chosen_protocol, prepare
from adlbench.protocols.unlabelled import lay_out, periods_to_label
from adlbench.protocols.wording import some
from adlbench.recording import Recording, Sensor, display_names
from adlbench.run import Run, features_for
from adlbench.sensor_matching import UNKNOWN, match_sensors, renumber
from adlbench.timeline import Sequence

# A model's memo is emptied after each use, which must not happen under another thread's hands.
_predicting = Lock()


@dataclass(frozen=True, eq=False, repr=False)
class Recogniser:
    method: Method
    protocol: Protocol
    classes: tuple[str, ...]
    sensors: tuple[Sensor, ...]  # with the protocol's thresholds
    zone: str | None
    days: tuple[str, ...]  # that it was fitted on
    tags: tuple[str, ...]  # of the periods that it was fitted on
    model: Model[Any]

    @classmethod
    def fit(cls, task: Task, method: Method) -> Self:
        """On all days whose labels are not hidden."""
        sides = [side for fold in task.folds for side in ([fold.train] if task.hidden else fold)]
        known = np.unique(np.concatenate(sides)).tolist()
        run = Run(task, method)
        model = build(run.model_class, run.choices, run.setting)
        model.fit([run.sequences[i] for i in known], [run.labels[i] for i in known])
        run.setting.memo.clear()
        spans = [task.spans[i] for i in known]
        days = tuple(dict.fromkeys(task.days[span.day] for span in spans))
        tags = tuple(sorted({span.tag for span in spans if span.tag}))
        timeline = task.timeline
        return cls(method, task.protocol, task.classes, timeline.sensors, timeline.zone, days, tags, model)

    def label(
        self,
        recording: Recording,
        start: int | None = None,
        end: int | None = None,
        *,
        probabilities: bool = True,
        skip_before: int | None = None,
    ) -> Labelling:
        """Label the slices that cover [start, end), in milliseconds. The recording's labels are not read.

        By default that is its periods or, if it has none, the time of its readings less any gap of over
        24 h. Earlier readings set the sensors' opening states. Sequences whose slices all start before
        `skip_before` only feed the features of later ones.
        """
        positions = match_sensors(recording.sensors, self.sensors)
        theirs, ours = display_names(recording.sensors), display_names(self.sensors)
        if (positions == UNKNOWN).all():
            raise InputError(
                "the recording shares no sensor with the model, so it cannot be of the same home: it has "
                f"{some(theirs or ['none'])}, and the model knows {some(ours)}"
            )
        periods = periods_to_label(recording, start, end)
        tag = pl.col("tag").cast(pl.String)
        periods = periods.with_columns(pl.when(tag.is_in(self.tags)).then(tag).alias("tag"))
        readings = renumber(recording.readings, positions)
        # An export in UTC is still of a home that lives by the clock that the model has learned.
        zone = recording.zone and (self.zone or recording.zone)
        as_fitted = replace(recording, sensors=self.sensors, readings=readings, zone=zone)
        timeline, spans = lay_out(as_fitted, periods, self.protocol)
        features = features_for(self.method, timeline)
        sequences = [Sequence(features[s.slices], timeline, s.slices, s.tag, s.day) for s in spans]
        if skip_before is not None:
            sequences = [each for each in sequences if each.times[-1] >= skip_before] or sequences[-1:]
        with _predicting:
            try:
                if probabilities:
                    predicted, shares = self.model.predict_with_probabilities(sequences)
                else:
                    predicted, shares = self.model.predict(sequences), None
            finally:
                self.model.setting.memo.clear()
        heard = set(readings["sensor"].unique())
        return Labelling(
            np.concatenate([each.times for each in sequences]),
            timeline.length,
            np.concatenate(predicted),
            None if shares is None else np.concatenate(shares),
            self.classes,
            tuple(name for name, position in zip(theirs, positions, strict=True) if position == UNKNOWN),
            tuple(name for position, name in enumerate(ours) if position not in heard),
            recording.zone,
        )

    def __repr__(self) -> str:
        return f"<Recogniser: {self.method.name}, fitted on {len(self.days)} days>"


def fit(
    recording: Recording,
    model: str,
    representation: str | None = None,
    *,
    protocol: str | Protocol | Mapping[str, Any] | None = None,
    ignore: Iterable[str | int] = (),
    parameters: Mapping[str, Any] | None = None,
    online: bool = False,
    seed: int = 0,
) -> Recogniser:
    """Fit `model` on all of the recording's labelled days. The choices are those of `adlbench.evaluate`."""
    method = Method.resolve(model, representation, parameters, online, seed)
    task = prepare(recording, chosen_protocol(recording, protocol, ignore))
    with threadpool_limits(1):  # sums then round as they do on a worker
        return Recogniser.fit(task, method)
