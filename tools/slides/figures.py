"""Draw a lesson's figures again, in the shape of a slide and sharp enough for a projector."""

import base64
import hashlib
import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib
from nbformat.v4 import new_code_cell

from timeseries_course.locations import COURSE
from timeseries_course.plots import figure as course_figure
from timeseries_course.plots.moving import MovingFigure, Slider
from timeseries_course.plots.pictures import picture_named
from timeseries_course.plots.scene import Scene
from tools import lessons, notebooks
from tools.slides.material import TalkError

FOLDER = COURSE / "build" / "slide-figures"
# In inches, before the figure is enlarged to the width of a slide.
TALLEST, DOTS_AN_INCH = 3.75, 220
LARGER_TEXT: Any = {"xtick.labelsize": 11, "ytick.labelsize": 11, "axes.labelsize": 11}
KERNEL_SETUP = "from tools.slides.figures import draw_for_slides\ndraw_for_slides()"


def as_png(figure: Any, tallest: float = TALLEST) -> bytes:
    """A plot is made shorter, so that its text stays large. A diagram must keep its shape."""
    if any(ax.axison for ax in figure.axes):
        figure.set_figheight(min(figure.get_figheight(), tallest))
        _label_stack_once(figure)
    figure.savefig(png := io.BytesIO(), format="png", dpi=DOTS_AN_INCH)
    return png.getvalue()


def _label_stack_once(figure: Any) -> None:
    """Short panels have no room to repeat one label down their sides."""
    labels = [ax.get_ylabel() for ax in figure.axes]
    is_stack = all(ax.get_gridspec() and ax.get_gridspec().ncols == 1 for ax in figure.axes)
    if is_stack and len(labels) > 1 and len(set(labels)) == 1:
        figure.supylabel(labels[0], size=LARGER_TEXT["axes.labelsize"], parse_math=False)
        for ax in figure.axes:
            ax.set_ylabel("")


def draw_for_slides() -> None:
    """Run in the lesson's kernel, before its first cell."""
    from IPython.display import display

    def for_a_slide(figure: Any, *_: Any) -> None:
        display({"image/png": base64.b64encode(as_png(figure)).decode()}, raw=True)

    matplotlib.rcParams.update(LARGER_TEXT)
    vars(course_figure)["display"] = for_a_slide


def still_figures(source: Path) -> list[bytes]:
    """Every figure of the lesson. They are kept until its solved copy or this file changes."""
    inputs = lessons.solved_path(source).read_bytes() + Path(__file__).read_bytes()
    kept = FOLDER / f"{source.name[:2]}-{hashlib.sha256(inputs).hexdigest()[:12]}.json"
    if not kept.exists():
        notebook = lessons.solved_notebook(source)
        notebook.cells.insert(0, new_code_cell(KERNEL_SETUP))
        cells = notebooks.execute(notebook, lessons.solved_path(source).parent).cells
        shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
        FOLDER.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps([data["image/png"] for data in shown if "image/png" in data]))
    return [base64.b64decode(png) for png in json.loads(kept.read_text())]


def position_of(figure: MovingFigure, settings: dict[str, str]) -> dict[str, Any]:
    """Each slider's value: the one that `settings` names, or else the one at which it starts."""
    if unknown := settings.keys() - {"panels", *figure.sliders}:
        raise TalkError(f"There is no slider {unknown.pop()}, only {', '.join(figure.sliders)}.")
    position = figure.start
    for name, slider in figure.sliders.items():
        values = {slider.setting(value).rpartition(": ")[2]: value for value in slider.values}
        if name in settings and settings[name] not in values:
            raise TalkError(f"The slider {name} has no {settings[name]}, only {', '.join(values)}.")
        position[name] = values.get(settings.get(name, ""), position[name])
    return position


def scene_at(name: str, settings: dict[str, str]) -> Scene:
    figure = picture_named(name)
    return figure.draw(**position_of(figure, settings))


def only_at(name: str, uses: list[dict[str, str]]) -> MovingFigure:
    """The figure with only the sliders' values that a talk uses, so that its axes suit those."""
    figure = picture_named(name)
    positions = [position_of(figure, settings) for settings in uses]
    values = {slider: list({one[slider] for one in positions}) for slider in figure.sliders}
    return replace(
        figure, sliders={one: Slider(one, values[one], values[one][0]) for one in values}
    )


def moving_figure(
    name: str, settings: dict[str, str], uses: list[dict[str, str]], tallest: float
) -> bytes:
    """At one of the positions in `uses`, with the panels that `settings` names, or all of them."""
    from matplotlib import pyplot

    figure, scene = only_at(name, uses), scene_at(name, settings)
    kept = list(range(len(scene.panels)))
    if "panels" in settings:
        kept = [int(number) - 1 for number in settings["panels"].split(",")]
    has_square = any(scene.panels[number].square for number in kept)
    columns = len(kept) if has_square else min(scene.columns, len(kept))
    with matplotlib.rc_context(LARGER_TEXT):
        drawn = course_figure.finished(figure.on_axes(replace(scene, columns=columns), kept))
        png = as_png(drawn, tallest)
    pyplot.close(drawn)
    return png
