"""An entry's charts, as plain data for Plotly. static/charts.js adds the theme and the sizes."""

from html import escape
from typing import Any

import numpy as np

from adlbench.arrays import Ints
from adlbench.metrics import class_scores, day_scores, ratio

Figure = dict[str, Any]

MATRIX_VIEWS = {
    "recall": "Each row in percent: what an activity was taken for.",
    "precision": "Each column in percent: what a prediction really was.",
    "counts": "Cells count slices, shaded on a log scale so that short activities stay visible.",
}


def plain(text: str, limit: int = 200) -> str:
    """Plotly reads tags in any text. It reads `%{}` only in templates, so users' text never goes in one."""
    return escape(text if len(text) <= limit else f"{text[: limit - 1]}…", quote=False)


def confusion_matrix(counts: Ints, classes: list[str], colours: dict[str, str], view: str) -> Figure:
    """`counts` is (true, predicted)."""
    totals = class_scores(counts)
    recall, precision = ratio(counts, totals.true[:, None]), ratio(counts, totals.predicted)
    if view == "counts":
        shade = np.log1p(counts) / np.log1p(counts.max())
        text = [[_short(count) if count else "" for count in row] for row in counts.tolist()]
    else:
        shade = recall if view == "recall" else precision
        text = [[_whole_percent(share) for share in row] for row in shade.tolist()]

    def hover(true: int, predicted: int) -> str:
        count = counts[true, predicted]
        lines = [
            f"True: <b>{plain(classes[true], 40)}</b>",
            f"Predicted: <b>{plain(classes[predicted], 40)}</b>",
        ]
        lines.append(f"{count:,} slice{'' if count == 1 else 's'}")
        if count:
            lines.append(f"{recall[true, predicted]:.1%} of the true activity")
            lines.append(f"{precision[true, predicted]:.1%} of the prediction")
        return "<br>".join(lines)

    def labels(limit: int) -> list[str]:
        return [f'{plain(name, limit)} <span style="color:{colours[name]}">■</span>' for name in classes]

    places = list(range(len(classes)))
    axis = {
        "tickvals": places,
        "showgrid": False,
        "fixedrange": True,
        "automargin": False,
        "ticklabeloverflow": "allow",
    }
    return {
        "data": [
            {
                "type": "heatmap",
                "z": shade.round(3).tolist(),
                "zmin": 0,
                "zmax": 1,
                "text": text,
                "hovertext": [[hover(true, predicted) for predicted in places] for true in places],
                "hoverinfo": "text",
            }
        ],
        "layout": {
            "xaxis": axis | {"tickangle": -90},
            "yaxis": axis | {"autorange": "reversed"},
            "shapes": [
                {"type": "rect", "x0": at - 0.5, "x1": at + 0.5, "y0": at - 0.5, "y1": at + 0.5}
                for at in places
            ],
        },
        "matrix": {"labels": labels(30), "shortLabels": labels(16)},
    }


def _short(count: int) -> str:
    for unit, suffix in ((10**6, "M"), (1000, "k")):
        if count >= unit:
            return f"{count / unit:.{1 if count < 10 * unit else 0}f}{suffix}"
    return str(count)


def _whole_percent(share: float) -> str:
    return "" if not share else plain("<1") if share < 0.005 else f"{100 * share:.0f}"


def daily_scores(days: list[str], counts: Ints) -> Figure:
    """`counts` is (days, true, predicted)."""
    scores = day_scores(counts)
    lines = {"f_measure": ("F-measure", "solid", "circle"), "accuracy": ("Accuracy", "dot", "diamond")}
    return {
        "data": [
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": title,
                "x": days,
                "y": (100 * scores[name]).round(3).tolist(),
                "line": {"dash": dash, "width": 1.5},
                "marker": {"symbol": symbol},
                "cliponaxis": False,
                "hovertemplate": "%{y:.1f}%",
            }
            for name, (title, dash, symbol) in lines.items()
        ],
        "layout": {
            "height": 280,
            "hovermode": "x unified",
            "xaxis": {
                "type": "date",
                "tickformat": "%-d %b",
                "hoverformat": "%a %-d %b %Y",
                "tickvals": days[:: len(days) // 6 + 1],
                "showgrid": False,
                "fixedrange": True,
            },
            "yaxis": {"range": [0, 102], "ticksuffix": "%", "fixedrange": True},
        },
    }
