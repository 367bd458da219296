"""Charts for papers, as SVG or PNG. They are drawn on the server, so that scripts can fetch them too."""

import warnings
from io import BytesIO
from threading import Lock
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from adlbench.arrays import Ints
from adlbench.mean_ranks import MeanRanks
from adlbench.metrics import ratio

MOST_ROWS = 30
BLUE, INK = "#1463a5", "#1a2027"

# Users' text is never read as mathematics, and stays selectable in SVG.
mpl.rcParams.update(
    {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "adlbench", "font.size": 9}
)
warnings.filterwarnings("ignore", "Glyph .* missing from font")
_drawing = Lock()  # Matplotlib's text caches are not safe across threads


def _label(text: str) -> str:
    text = "".join(char if char.isprintable() else " " for char in text)
    return text if len(text) <= 60 else text[:59] + "…"


def save(figure: Figure, kind: str) -> bytes:
    with _drawing:
        metadata = {"Date": None} if kind == "svg" else None  # so that equal charts are equal files
        figure.savefig(file := BytesIO(), format=kind, dpi=200, bbox_inches="tight", metadata=metadata)
    return file.getvalue()


def ranking(title: str, metric: str, rows: list[tuple[str, float, tuple[float, float] | None]]) -> Figure:
    """Each name's score, with its interval if it has one."""
    rows = rows[:MOST_ROWS]
    figure = Figure((5, 0.6 + 0.26 * len(rows)))
    axes = figure.subplots()
    for position, (_, score, interval) in enumerate(rows):
        axes.plot(100 * score, position, "o", color=BLUE, markersize=4)
        if interval:
            axes.hlines(position, 100 * interval[0], 100 * interval[1], color=BLUE, linewidth=1)
    axes.set_yticks(range(len(rows)), [_label(name) for name, *_ in rows])
    intervals = ", with 95% intervals" * any(interval for *_, interval in rows)
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=f"{metric} (%){intervals}", title=_label(title))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", linewidth=0.3)
    return figure


def confusion(title: str, classes: list[str], counts: Ints) -> Figure:
    """Each true class's slices, in percent, by predicted class."""
    shares, side = 100 * ratio(counts, counts.sum(axis=1, keepdims=True)), min(1 + 0.36 * len(classes), 14)
    figure = Figure((side, side))
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="none")
    labels, size = [_label(name) for name in classes], min(9, 600 / len(classes))
    axes.set_xticks(
        range(len(classes)), labels, rotation=60, ha="right", rotation_mode="anchor", fontsize=size
    )
    axes.set_yticks(range(len(classes)), labels, fontsize=size)
    axes.set(xlabel="Predicted (% of the true class)", ylabel="True", title=_label(title))
    for row, column in np.argwhere(shares >= 0.5) if len(classes) <= 36 else ():
        share = shares[row, column]
        axes.text(
            column,
            row,
            f"{share:.0f}",
            ha="center",
            va="center",
            size=7,
            color="white" if share > 55 else INK,
        )
    return figure


def critical_difference(rows: list[tuple[str, float]], test: MeanRanks) -> Figure:
    """The best names hang from their mean ranks; a bar joins those that cannot be told apart."""
    rows = rows[:MOST_ROWS]
    last = max(int(np.ceil(rows[-1][1])), 2)
    cliques = [
        (low, min(high, rows[-1][1])) for low, high in test.cliques() if low < rows[-1][1] or low == high
    ]
    left, top = (len(rows) + 1) // 2, 1 + 0.5 * len(cliques)
    figure = Figure((5.5, 0.24 * (top + left + 3)))
    axes = figure.subplots()
    axes.set(xlim=(1, last), ylim=(top + left, -3))
    axes.axis("off")
    line: dict[str, Any] = {"color": INK, "linewidth": 0.7, "clip_on": False}
    axes.plot([1, last], [0, 0], **line)
    for tick in range(1, last + 1, -(-last // 16)):
        axes.plot([tick, tick], [0, -0.3], **line)
        axes.text(tick, -0.45, str(tick), ha="center", va="bottom")
    reach = min(1 + test.critical_difference, last)
    axes.plot([1, reach], [-2, -2], marker="|", **line)
    axes.text(1, -2.3, f"Critical difference {test.critical_difference:.2f}", va="bottom")
    margin = 0.03 * (last - 1)
    for position, (name, mean) in enumerate(rows):
        on_left = position < left
        height = top + (position if on_left else len(rows) - 1 - position)
        end = 1 - margin if on_left else last + margin
        axes.plot([mean, mean, end], [0, height, height], **line)
        text = f"{_label(name)} ({mean:.2f})\xa0" if on_left else f"\xa0({mean:.2f}) {_label(name)}"
        axes.text(end, height, text, ha="right" if on_left else "left", va="center")
    for position, ends in enumerate(cliques):
        axes.plot(ends, [0.6 + 0.5 * position] * 2, color=BLUE, linewidth=3, clip_on=False)
    return figure
