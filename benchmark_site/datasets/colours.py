"""One colour for each activity, the same in every chart and table of a dataset."""

from collections import defaultdict
from itertools import cycle

from benchmark_site.datasets.models import Dataset

# Okabe and Ito's hues, which colour-blind readers can tell apart. Further activities get them again in
# other shades, since lightness is what all readers see; a name always stands beside the colour.
HUES = ("0072b2", "e69f00", "009e73", "cc79a7", "56b4e9", "d55e00", "f0e442")
SHADES = ((0, 0.0), (0, 0.35), (255, 0.6), (255, 0.3))  # what is mixed in, and how much of it
PALETTE = [
    "#" + bytes(round(part + (mixed - part) * share) for part in bytes.fromhex(hue)).hex()
    for mixed, share in SHADES
    for hue in HUES
]
IDLE = "#9aa1a9"


def activity_colours(dataset: Dataset) -> dict[str, str]:
    """By name. What is no activity of the dataset, such as `idle`, is grey."""
    names = (activity["name"] for activity in dataset.summary["activity_list"])
    return defaultdict(lambda: IDLE, zip(names, cycle(PALETTE)))
