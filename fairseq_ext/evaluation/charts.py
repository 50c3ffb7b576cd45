"""Learning curves as SVG to put inside a page."""

import io
from collections.abc import Mapping

import matplotlib
from matplotlib.figure import Figure


def line_chart(curves: Mapping[str, Mapping[int, float]], quantity: str) -> str:
    figure = Figure(figsize=(5, 3), layout="constrained")
    axes = figure.subplots()
    for label, points in curves.items():
        updates = sorted(points)
        marker = "o" if len(updates) < 15 else None
        axes.plot(updates, [points[u] for u in updates], label=label, marker=marker, markersize=4)
    axes.set(xlabel="Updates", ylabel=quantity)
    axes.set_xlim(left=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, ncols=1 + len(curves) // 6)
    svg = io.StringIO()
    # The salt makes the ids repeatable, and different from those of the page's other charts.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": quantity}):
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    return svg.getvalue()[svg.getvalue().index("<svg") :]
