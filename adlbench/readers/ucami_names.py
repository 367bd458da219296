"""What the UCAmI Cup's ids stand for, from Tables 1 and 2 of its README."""

import re
from typing import NamedTuple

from adlbench.recording import Origin

ORIGIN = Origin(
    "ucami", citation="Espinilla, Medina and Nugent, Proceedings 2(19) 1267, 2018", terms="None stated."
)

_IN_ORDER = (
    "Take medication|Prepare breakfast|Prepare lunch|Prepare dinner|Breakfast|Lunch|Dinner|Eat a snack|"
    "Watch TV|Enter the SmartLab|Play a videogame|Relax on the sofa|Leave the SmartLab|Visit in the SmartLab|"
    "Put waste in the bin|Wash hands|Brush teeth|Use the toilet|Wash dishes|"
    "Put washing into the washing machine|Work at the table|Dressing|Go to bed|Wake up"
)
ACTIVITIES = {f"Act{number:02}": name for number, name in enumerate(_IN_ORDER.split("|"), 1)}

_BY_KIND = {
    "contact": "M01 Door|TV0 TV|D01 Refrigerator|D02 Microwave|D03 Wardrobe|D04 Cup cupboard|D05 Dishwasher|"
    "D07 Toilet lid|D08 Closet|D09 Washing machine|D10 Pantry|H01 Kettle|C01 Medication box|"
    "C02 Fruit platter|C03 Cutlery|C04 Pots|C05 Water bottle|C07 Xbox remote|C08 Trash|C09 Tap|C10 Tank|"
    "C12 Laundry basket|C13 Pyjamas drawer|C15 Kitchen faucet",
    "motion": "SM1 Kitchen motion|SM3 Bathroom motion|SM4 Bedroom motion|SM5 Sofa motion",
    "pressure": "C14 Bed|S09 Sofa",
}
SENSORS = {entry[:3]: (entry[4:], kind) for kind, listed in _BY_KIND.items() for entry in listed.split("|")}

_TAGS = {"a": "morning", "b": "afternoon", "c": "evening"}


class PeriodName(NamedTuple):
    date: str
    tag: str


def period_name(text: str) -> PeriodName | None:
    """The last name like `2017-10-31-A` in a path or a block's title."""
    found = re.findall(r"([0-9]{4})[-_]([0-9]{2})[-_]([0-9]{2})[-_ ]([abc])(?![a-z0-9])", text.lower())
    return PeriodName("-".join(found[-1][:3]), _TAGS[found[-1][3]]) if found else None


def activity_id(text: str) -> str:
    """`act2` is `Act02`. Anything else stays as it is."""
    match = re.fullmatch(r"(?i)act ?([0-9]{1,3})", text)
    return f"Act{int(match[1]):02}" if match else text
