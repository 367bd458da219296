"""Make, change and share live homes, and give their gateways tokens."""

import secrets

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from adlbench.errors import InputError
from adlbench.readers.zones import known_zones
from benchmark_site.accounts.models import User
from benchmark_site.accounts.tokens import digest
from benchmark_site.benchmarks.models import Entry
from benchmark_site.live.models import Guest, LiveHome
from benchmark_site.recognisers import services as recognisers
from benchmark_site.sharing.services import invitee
from benchmark_site.text import clean_line

GATEWAY_PREFIX = "adg_"
MOST_HOMES = 500
USUAL_SILENCE, LONGEST_SILENCE = 15, 24 * 60  # minutes


@transaction.atomic
def create(
    owner: User, name: str, zone: str, silence_minutes: int = USUAL_SILENCE, entry: Entry | None = None
) -> tuple[LiveHome, str]:
    """The home, and its gateway's token, which cannot be shown again."""
    if owner.live_homes.count() >= MOST_HOMES:
        raise InputError(f"You can have {MOST_HOMES} live homes. Delete one first.")
    home = LiveHome(
        owner=owner, name=_name(name), zone=_zone(zone), silence_minutes=_silence(silence_minutes)
    )
    if owner.live_homes.filter(name=home.name).exists():
        raise InputError(f"You have a live home named “{home.name}”. Choose another name.")
    if entry:
        home.model = recognisers.use(owner, entry, online=True)
    secret = _new_token(home)
    home.save()
    return home, secret


@transaction.atomic
def change(
    home: LiveHome, name: str | None = None, zone: str | None = None, silence_minutes: int | None = None
) -> None:
    home.lock()
    home.name = home.name if name is None else _name(name)
    home.zone = home.zone if zone is None else _zone(zone)
    home.silence_minutes = home.silence_minutes if silence_minutes is None else _silence(silence_minutes)
    home.save()


@transaction.atomic
def choose_model(home: LiveHome, entry: Entry | None) -> None:
    """The run's method in its online mode, or no model."""
    home.lock()
    home.model = recognisers.use(home.owner, entry, online=True) if entry else None
    home.save()


@transaction.atomic
def delete(home: LiveHome) -> None:
    """With its events and annotations. Snapshots are datasets of their own, and stay."""
    home.lock()
    home.delete()


def _name(name: str) -> str:
    if name := clean_line(name, "The name", 120):
        return name
    raise InputError("Give the home a name.")


def _zone(zone: str) -> str:
    for known in known_zones():
        if known.casefold() == zone.strip().casefold():
            return known
    raise InputError(f"There is no time zone {zone[:60]!r}. Give one such as Europe/Amsterdam.")


def _silence(minutes: int) -> int:
    if not 1 <= minutes <= LONGEST_SILENCE:
        raise InputError(f"The gateway may be silent for 1 to {LONGEST_SILENCE:,} minutes.")
    return minutes


def _new_token(home: LiveHome) -> str:
    secret = GATEWAY_PREFIX + secrets.token_urlsafe(32)
    home.token_digest = digest(secret)
    return secret


@transaction.atomic
def replace_token(home: LiveHome) -> str:
    home.lock()
    secret = _new_token(home)
    home.save()
    return secret


def home_of_token(secret: str) -> LiveHome | None:
    return LiveHome.objects.filter(token_digest=digest(secret), owner__is_active=True).first()


def guests_of(home: LiveHome) -> QuerySet[Guest]:
    return home.guests.select_related("user").order_by("user__username")


@transaction.atomic
def share(home: LiveHome, username: str, role: str) -> Guest:
    """Add a guest, or change one's role."""
    user = invitee(username, role, home.owner_id)
    home.lock()
    return home.guests.update_or_create(user=user, defaults={"role": role})[0]


def unshare(home: LiveHome, guest_pk: int) -> User:
    guest = get_object_or_404(guests_of(home), pk=guest_pk)
    guest.delete()
    return guest.user
