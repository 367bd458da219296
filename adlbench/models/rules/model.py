from typing import Annotated, Self, get_args

import numpy as np
from pydantic import AfterValidator, Field

from adlbench.arrays import Floats, Labels
from adlbench.errors import InputError
from adlbench.models.base import Model
from adlbench.models.rules.binding import AUTO, bind, set_name, syntax_faults
from adlbench.models.rules.engine import Engine, Verdict
from adlbench.parameters import Parameters
from adlbench.representations import Kind
from adlbench.timeline import Sequence, Timeline


def _parses(text: str) -> str:
    if faults := syntax_faults(text):
        raise ValueError("; ".join(map(str, faults[:5])))
    # Browsers send CRLF, and the same rules must be the same method.
    return set_name(text) or text.replace("\r\n", "\n")


RuleText = Annotated[
    str,
    AfterValidator(_parses),
    Field(
        title="Rules",
        description="A rule set's text, or a shipped set: ucami, simulated, or auto for the one that fits.",
        json_schema_extra={"format": "rules"},
    ),
]


class RulesParameters(Parameters):
    rules: RuleText = AUTO


class Rules(Model[RulesParameters]):
    """The description-based model of Lago and Inoue (2018, section 4). It reads no label and no feature."""

    title = "Rules"
    description = "Activities described by start and end conditions on sensors. It needs no training."
    parameter_class = RulesParameters
    accepts = frozenset(get_args(Kind))
    default_representation = "raw"
    modes = frozenset({"online"})
    uses_features = False

    def fit(self, sequences: list[Sequence], labels: list[Labels]) -> Self:
        """Learns nothing, but refuses rules that do not fit the home."""
        if sequences and (skipped := self._engine(sequences[0].timeline).skipped):
            self.chosen = {"skipped rules": ", ".join(skipped)}
        return self

    def predict(self, sequences: list[Sequence]) -> list[Labels]:
        return [verdict.labels[span].copy() for verdict, span in map(self._verdict, sequences)]

    def probabilities(self, sequences: list[Sequence]) -> list[Floats]:
        """K(X): each activity's share of the slice's time that is not idle, or else all to idle."""
        return [self._shares(*self._verdict(sequence)) for sequence in sequences]

    def _shares(self, verdict: Verdict, span: slice) -> Floats:
        shares = np.eye(len(self.setting.classes))[verdict.labels[span]]
        own = slice(*np.searchsorted(verdict.mixed, [span.start, span.stop]))
        shares[verdict.mixed[own] - span.start] = verdict.shares[own]
        return shares

    def _verdict(self, sequence: Sequence) -> tuple[Verdict, slice]:
        timeline, span = sequence.timeline, sequence.span
        verdict = self._engine(timeline).verdict(int(timeline.period[span.start]), sequence.tag)
        return verdict, slice(span.start - verdict.first, span.stop - verdict.first)

    def _engine(self, timeline: Timeline) -> Engine:
        """Shared by a run's folds, since it has seen no label."""
        key = (Engine, self.parameters.rules, timeline, self.setting.classes)
        if key not in self.setting.memo:
            rules, faults = bind(self.parameters.rules, timeline.sensors, self.setting.classes)
            if faults and self.parameters.rules == AUTO:
                raise InputError(faults[0].cause)
            if faults:
                raise InputError(faults[0].cause, "rules", faults[0].line)
            self.setting.memo[key] = Engine(rules, timeline, self.setting.classes)
        return self.setting.memo[key]
