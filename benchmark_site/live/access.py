"""Who may do what in a live home. `homes_for` decides, and what a person may not see is a 404."""

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from benchmark_site.access import Need, Visitor, deny
from benchmark_site.live.models import Guest, LiveHome
from benchmark_site.sharing.models import Member


def homes_for(visitor: Visitor, need: Need = Need.READ) -> QuerySet[LiveHome]:
    """Viewers watch. Editors also post, annotate and take snapshots. The rest is the owner's."""
    roles = {Need.READ: Member.Role.values, Need.EDIT: [Member.Role.EDITOR], Need.MANAGE: []}[need]
    invited = Guest.objects.filter(user__in=[visitor.pk], role__in=roles).values("home")
    return LiveHome.objects.filter(Q(owner__in=[visitor.pk]) | Q(pk__in=invited))


def may(visitor: Visitor, home: LiveHome, need: Need) -> bool:
    return homes_for(visitor, need).filter(pk=home.pk).exists()


def get_home(visitor: Visitor, pk: int, need: Need = Need.READ) -> LiveHome:
    home = get_object_or_404(homes_for(visitor).select_related("owner"), pk=pk)
    if need is not Need.READ and not may(visitor, home, need):
        who = "owner" if need is Need.MANAGE else "owner and editors"
        deny(home, f"Only the home's {who} may do this.")
    return home


def get_home_to_post_to(sender: Visitor | LiveHome, pk: int) -> LiveHome:
    """A gateway's token stands for its home, and opens no other."""
    if not isinstance(sender, LiveHome):
        return get_home(sender, pk, Need.EDIT)
    if sender.pk != pk:
        raise Http404
    return sender
