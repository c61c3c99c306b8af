"""The look of every figure, and how it is shown with its alt text."""

import inspect
import io
from collections.abc import Callable
from typing import Any

import numpy as np
from IPython.display import Image, display
from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
DATA, FIT, FORECAST, TRUTH = "#555555", "#0072B2", "#D55E00", "#009E73"
LINES = [FIT, "#E69F00", "#CC79A7", "#000000", "#56B4E9", TRUTH]


def axes(
    xlabel: str = "",
    ylabel: str = "",
    rows: int = 1,
    columns: int = 1,
    height: float | None = None,
    **sharing: Any,
) -> Any:
    """Matplotlib axes in the course's style: one, or a flat array of them."""
    figure = Figure((8.5, height or 1.7 + 1.6 * rows), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, **sharing)
    for ax in grid.flat:
        ax.set_prop_cycle(color=LINES)
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#eeeeee")
        ax.set_axisbelow(True)
    for ax in grid[-1]:
        ax.set_xlabel(xlabel)
    for ax in grid[:, 0]:
        ax.set_ylabel(ylabel)
    return grid.item() if grid.size == 1 else grid.ravel()


def show(ax: Any, alt: str = "") -> None:
    """Display the figure that `ax` belongs to. `alt` tells its point to those who can't see it."""
    figure = np.ravel(ax)[0].figure
    entries: dict[str, Any] = {}
    for panel in figure.axes:
        handles, labels = panel.get_legend_handles_labels()
        entries.update(zip(labels, handles))
    if entries:
        columns = len(entries) if sum(len(label) + 8 for label in entries) < 115 else 3
        figure.legend(
            entries.values(), entries, loc="outside upper center", ncols=columns, frameon=False
        )
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100, metadata={"Software": None})
    display(Image(png.getvalue(), alt=alt))


def sliders(draw: Callable[..., object], **ranges: tuple[float, float, float]) -> None:
    """Call `draw` whenever a slider moves. Each range is (least, greatest, step)."""
    import ipywidgets

    parameters = inspect.signature(draw).parameters
    controls = {}
    for name, (least, greatest, step) in ranges.items():
        slider = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
        controls[name] = slider(
            parameters[name].default,
            min=least,
            max=greatest,
            step=step,
            continuous_update=False,
            style={"description_width": "initial"},
            layout={"width": "30em", "max_width": "95%"},
        )
    ipywidgets.interact(draw, **controls)
