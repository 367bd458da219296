"""Which column of a table holds what, told from its header."""

import re
from collections.abc import Sequence

Roles = dict[str, int]  # the position of each role's column

# For each role, the names in order of preference, without case, spaces or punctuation.
_NAMES = {
    "time": "timestamp datetime time ts eventtime lastchanged lastupdated recordedat createdat epoch "
    "unixtime unixtimestamp timeofday when t zeit uhrzeit zeitstempel tijd heure hora",
    "date": "date day eventdate datum fecha",
    "start": "start starttime starttimestamp startdatetime started startedat startsat begin begintime "
    "timestart from onset ontime beginn von début inicio",
    "start_date": "startdate begindate datestart datebegin startday",
    "end": "end endtime endtimestamp enddatetime ended endedat endsat stop stoptime finish finishtime "
    "timeend to until offset offtime ende bis eind fin",
    "end_date": "enddate stopdate dateend endday",
    "sensor": "sensorid sensor sensorname entityid entity deviceid device devicename object capteur",
    "value": "value state status sensorvalue sensorstate reading val message event wert zustand waarde "
    "valeur valor estado",
    "activity": "activity activityname activitylabel label activityid adl annotation class aktivität "
    "activiteit activité actividad",
    "resident": "resident residentid person inhabitant occupant",
}
ROLES = tuple(_NAMES)
_ROLE = {name: role for role, names in _NAMES.items() for name in names.split()}
_PREFERENCE = {name: place for place, name in enumerate(_ROLE)}
_IN_BRACKETS = re.compile(r"[(\[][^)\]]*[)\]]")


def key(name: str) -> str:
    return re.sub(r"[\W_]+", "", _IN_BRACKETS.sub("", name[:200]).casefold())


def named_roles(header: Sequence[str]) -> Roles:
    """Every role that a name suggests, whether or not they make a table together."""
    keys = [key(name).removesuffix("utc") for name in header]
    found: Roles = {}
    for _, name in sorted((_PREFERENCE[name], name) for name in _PREFERENCE.keys() & keys):
        found.setdefault(_ROLE[name], keys.index(name))
    for clock, date in (("time", "date"), ("start", "start_date"), ("end", "end_date")):
        if clock not in found and date in found and not (clock == "time" and "start" in found):
            found[clock] = found.pop(date)
    if "start" not in found and {"time", "end"} <= found.keys():
        found["start"] = found.pop("time")
    return found


def find_labelled_roles(header: Sequence[str]) -> Roles | None:
    """As `find_roles`, and also readings with an activity on each row."""
    found = named_roles(header)
    if not {"sensor", "activity"} <= found.keys():
        return find_roles(header)
    labels = {role: found[role] for role in ("activity", "resident") if role in found}
    readings = find_roles(["" if i in labels.values() else name for i, name in enumerate(header)])
    return readings and readings | labels


def find_roles(header: Sequence[str]) -> Roles | None:
    """The roles of a table of events, sensor intervals or labels; None if the header is none of these."""
    found = named_roles(header)

    def only(*roles: str) -> Roles:
        return {role: found[role] for role in roles if role in found}

    if {"start", "end"} <= found.keys():
        times = only("start", "end", "date", "start_date", "end_date")
        if ("sensor" in found) == ("activity" in found):
            return None
        return times | (only("sensor", "value") if "sensor" in found else only("activity", "resident"))
    events = only("time", "date", "sensor", "value")
    # Without a value, each row is a pulse; but then no other column may be the value under a strange name.
    named = sum(bool(key(name)) for name in header)
    if {"time", "sensor"} <= events.keys() and ("value" in events or len(events) == named):
        return events
    return None
