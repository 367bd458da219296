"""The dataset's profile, laid out for its page. Its charts are SVG and table cells, which need no script."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.utils.safestring import SafeString, mark_safe

from adlbench.clock import iso_times
from adlbench.overview.store import Overview
from adlbench.periods import parse_time
from benchmark_site.datasets.overview import SENSORS_PER_PAGE

TITLES = {"gap": "Gaps", "silent": "Silent sensors", "stuck": "Stuck sensors", "rare": "Rare activities"}


def draw(profile: dict[str, Any], overview: Overview) -> dict[str, Any]:
    for activity in profile["activities"]:
        activity |= _day_shape(activity["time_of_day"])
    for sensor in profile["sensors"]:
        sensor["cells"] = _cells(sensor.get("firings", []))
    for group in profile["findings"]:
        group |= {"title": TITLES[group["kind"]], "more": group["count"] - len(group["items"])}
        group["items"] = [item | {"query": _view_of(item, overview)} for item in group["items"]]
    return profile


def _day_shape(shares: list[float]) -> dict[str, Any]:
    """Steps in a box of 48 by 20, scaled to the busiest half hour."""
    peak = int(np.argmax(shares))
    heights = np.ceil(20 * np.array(shares) / (shares[peak] or 1)).astype(int)
    return {
        "path": "M0 20" + "".join(f"V{20 - height}h1" for height in heights) + "V20",
        "peak": f"{peak // 2:02}:{peak % 2 * 30:02}",
        "peak_share": shares[peak],
    }


def _cells(firings: list[int]) -> SafeString:
    """A template's loop would take most of the page's time on a home with many activities."""
    total = sum(firings)

    def cell(count: int) -> str:
        if not count:
            return "<td></td>"
        percent = round(100 * count / total)
        shade = "dark" if percent > 70 else "lit"
        return f'<td class="{shade}" style="--v:{percent}">{percent}</td>' if percent else "<td>·</td>"

    return mark_safe("".join(map(cell, firings)))


def _view_of(finding: dict[str, Any], overview: Overview) -> str:
    """The query that shows a finding on the timeline, with some time around it."""
    query = {}
    if finding["start"]:
        start, end = (parse_time(finding[key], overview.zone) for key in ("start", "end"))
        around = np.array([start - (end - start) // 4, end + (end - start) // 4])
        query["start"], query["end"] = iso_times(around.clip(overview.start, overview.end), overview.zone)
    if finding["sensor"] is not None:
        query["page"] = finding["sensor"] // SENSORS_PER_PAGE + 1
    return urlencode(query)
