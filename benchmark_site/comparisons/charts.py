"""A comparison's charts. Blue always favours A, and orange B."""

from typing import Any

import numpy as np

from adlbench.metrics import ratio
from benchmark_site.benchmarks.charts import Figure, confusion_matrix, plain

FOR_A, NEITHER, FOR_B = "#2f7fc1", "#dfe3e8", "#d9730d"


def confusion_difference(confusion: dict[str, Any], colours: dict[str, str]) -> Figure:
    """In points of each true activity's slices, so that short activities show as well as long ones."""
    classes, first, second = confusion["classes"], np.array(confusion["a"]), np.array(confusion["b"])
    share_a, share_b = (ratio(counts, counts.sum(axis=1, keepdims=True)) for counts in (first, second))
    points = 100 * (share_a - share_b)
    favours_a = np.where(np.eye(len(classes), dtype=bool), points, -points)
    limit = max(float(np.abs(points).max()), 1)

    def hover(true: int, predicted: int) -> str:
        a, b = first[true, predicted], second[true, predicted]
        return (
            f"True: <b>{plain(classes[true], 40)}</b><br>Predicted: <b>{plain(classes[predicted], 40)}</b>"
            f"<br>Slices: A {a:,}, B {b:,} ({a - b:+,})<br>{points[true, predicted]:+.1f} points of the row"
        )

    places = range(len(classes))
    trace = {
        "type": "heatmap",
        "z": [[round(cell, 3) if abs(cell) > 0.5 else None for cell in row] for row in favours_a.tolist()],
        "zmin": -limit,
        "zmax": limit,
        "colorscale": [[0, FOR_B], [0.5, NEITHER], [1, FOR_A]],
        "text": [[f"{cell:+.0f}" if abs(cell) > 0.5 else "" for cell in row] for row in points.tolist()],
        "hovertext": [[hover(true, predicted) for predicted in places] for true in places],
        "hoverinfo": "text",
    }
    frame = confusion_matrix(first, classes, colours, "recall")  # for its axes and labels
    diagonal = [
        {"type": "rect", "x0": at - 0.5, "x1": at + 0.5, "y0": at - 0.5, "y1": at + 0.5} for at in places
    ]
    return {"data": [trace], "layout": frame["layout"] | {"shapes": diagonal}, "matrix": frame["matrix"]}


def daily_differences(days: list[dict[str, Any]]) -> Figure:
    dates = [day["day"] for day in days]
    return {
        "data": [
            {
                "type": "bar",
                "x": dates,
                "y": [round(100 * day["difference"], 3) for day in days],
                "customdata": [[100 * day["a"], 100 * day["b"]] for day in days],
                "marker": {"color": [FOR_A if day["difference"] > 0 else FOR_B for day in days]},
                "hovertemplate": "%{x}<br>A %{customdata[0]:.1f}, B %{customdata[1]:.1f}<extra></extra>",
            }
        ],
        "layout": {
            "height": 280,
            "xaxis": {
                "type": "date",
                "tickformat": "%-d %b",
                "hoverformat": "%a %-d %b %Y",
                "tickvals": dates[:: len(dates) // 6 + 1],
                "fixedrange": True,
            },
            "yaxis": {"title": {"text": "A minus B, points"}, "fixedrange": True},
        },
    }
