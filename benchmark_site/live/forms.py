"""The form that makes a live home, and changes one."""

from collections import defaultdict
from typing import Any

from django import forms
from django.db.models import Q

from adlbench.errors import InputError
from adlbench.readers.zones import known_zones
from benchmark_site import access
from benchmark_site.accounts.models import User
from benchmark_site.benchmarks.models import Entry
from benchmark_site.live import homes
from benchmark_site.live.models import LiveHome
from benchmark_site.recognisers.services import current_method

MOST_RUNS = 200
KEEP = "keep"


class HomeForm(forms.Form):
    name = forms.CharField(max_length=120, widget=forms.TextInput({"autocomplete": "off"}))
    zone = forms.ChoiceField(
        label="Time zone", initial="UTC", choices=lambda: [(z, z) for z in known_zones()]
    )
    entry = forms.ChoiceField(
        label="Model",
        required=False,
        help_text="A finished run's method, in its online mode. Without one, the home collects events and "
        "annotations, from which a snapshot makes a dataset to run models on.",
    )
    silence_minutes = forms.IntegerField(
        label="Minutes of silence",
        initial=homes.USUAL_SILENCE,
        min_value=1,
        max_value=homes.LONGEST_SILENCE,
        help_text="After so long without a word from the gateway, the activity is unknown. While nothing "
        "happens, have it send an empty batch every few minutes as a heartbeat.",
    )

    def __init__(self, user: User, data: Any, wanted: Entry | None, home: LiveHome | None = None) -> None:
        """`wanted` is offered and chosen, whoever ran it."""
        initial: dict[str, Any] = {"entry": KEEP}
        if home:
            initial |= {"name": home.name, "zone": home.zone, "silence_minutes": home.silence_minutes}
        super().__init__(data, initial=initial | ({"entry": wanted.pk} if wanted else {}))
        self.runs = {str(run.pk): run for run in [*([wanted] if wanted else []), *_online_runs(user)]}
        groups = defaultdict(list)
        for key, run in self.runs.items():
            groups[f"{run.benchmark.dataset}: {run.benchmark.name}"].append((key, run.name))
        kept = [(KEEP, f"{home.model} (in use)")] if home and home.model else []
        self.fields["entry"].choices = [*kept, ("", "None for now"), *groups.items()]  # type: ignore[attr-defined]

    @property
    def run(self) -> Entry | None:
        return self.runs.get(self.cleaned_data["entry"])

    @property
    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in self.cleaned_data.items() if key != "entry"}


def _online_runs(user: User) -> list[Entry]:
    """The user's latest, those on their datasets, and those that they have fitted."""
    fitted = access.fitted_models_for(user).values("entry")
    runs = Entry.objects.filter(
        Q(owner=user) | Q(benchmark__dataset__owner=user) | Q(pk__in=fitted),
        status=Entry.Status.DONE,
        method__isnull=False,
        benchmark__dataset__in=access.datasets_for(user),
    )
    runs = runs.select_related("benchmark__dataset").defer("benchmark__dataset__summary")
    return list(filter(_works_online, runs.order_by("-pk")[:MOST_RUNS]))


def _works_online(run: Entry) -> bool:
    try:
        return current_method(run.run_method(), online=True).online
    except InputError:
        return False
