"""An entry's charts, as plain data for Plotly. static/charts.js adds the theme and the sizes."""

from html import escape
from typing import Any

import numpy as np

from adlbench.arrays import Ints
from adlbench.metrics import day_scores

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
    """`counts` is (true, predicted). Only the cells that hold slices are sent: most hold none."""

    def labels(limit: int) -> list[str]:
        return [f'{plain(name, limit)} <span style="color:{colours[name]}">■</span>' for name in classes]

    axis = {
        "tickvals": list(range(len(classes))),
        "showgrid": False,
        "fixedrange": True,
        "automargin": False,
        "ticklabeloverflow": "allow",
    }
    return {
        "data": [{"type": "heatmap", "zmin": 0, "zmax": 1, "hoverinfo": "text"}],
        "layout": {"xaxis": axis | {"tickangle": -90}, "yaxis": axis | {"autorange": "reversed"}},
        "matrix": {"labels": labels(30), "shortLabels": labels(16)},
        "confusion": {
            "view": view,
            "classes": classes,
            "names": [plain(name, 40) for name in classes],
            "rows": [{int(at): int(row[at]) for at in np.flatnonzero(row)} for row in counts],
        },
    }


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
