import subprocess
import sys
from base64 import b64decode
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from matplotlib.image import imread
from nbclient import NotebookClient
from numpy.testing import assert_allclose

from helpers import (
    Forecast,
    axes,
    datasets,
    plot_band,
    plot_correlations,
    plot_forecast,
    plot_histograms,
    plot_panels,
    plot_ranks,
    plot_series,
    plot_traces,
    show,
    sliders,
)
from timeseries_course.locations import COURSE
from timeseries_course.plots.progress_bar import progress_bar
from tools import notebooks

AIR = datasets.air_passengers()
PAST, FUTURE = AIR[:-12], AIR[-12:]
# Draws from 0 to 100 above each value, so that the q% point is the value plus q.
DRAWS = FUTURE.to_numpy() + np.arange(101)[:, None]


@pytest.fixture
def shown(monkeypatch):
    """The figures that are displayed. Each is really drawn, and has its image in `.image`."""
    figures, save = [], Figure.savefig

    def record(figure, *arguments, **options):
        figures.append(figure)
        save(figure, *arguments, **options)

    def keep(forms, raw, metadata):
        page = BeautifulSoup(forms["text/html"], "html.parser").img
        assert page["alt"] == metadata["image/png"]["alt"]
        assert page["src"] == f"data:image/png;base64,{forms['image/png']}"
        figures[-1].image = SimpleNamespace(alt=page["alt"], data=b64decode(forms["image/png"]))

    monkeypatch.setattr("timeseries_course.plots.figure.in_notebook", lambda: True)
    monkeypatch.setattr(Figure, "savefig", record)
    monkeypatch.setattr("IPython.display.display", keep)
    return figures


def numbers(index):
    return date2num(index) if isinstance(index, pd.DatetimeIndex) else index


def assert_line(ax, label, expected):
    (line,) = [line for line in ax.lines if line.get_label() == label]
    assert_allclose(line.get_xydata(), np.column_stack([numbers(expected.index), expected]))


def assert_band(ax, label, low, high):
    (band,) = [band for band in ax.collections if band.get_label() == label]
    x, y = band.get_paths()[0].vertices.T
    edges = pd.Series(y).groupby(x).agg(["min", "max"]).reset_index()
    assert_allclose(edges, np.column_stack([numbers(low.index), low, high]))


def legend(figure):
    return [text.get_text() for text in figure.legends[0].texts]


def test_a_series_with_everything_on_it(shown):
    lines = {"late": FUTURE[6:] + 1, "plain": FUTURE.to_numpy() + 2}
    plot_series(FUTURE, lines, draws=DRAWS, truth=FUTURE[3:] - 1, title="1960", alt="It peaks.")
    (figure,) = shown
    (ax,) = figure.axes
    assert_line(ax, "data", FUTURE)
    assert_line(ax, "late", FUTURE[6:] + 1)
    assert_line(ax, "plain", FUTURE + 2)
    assert_line(ax, "truth", FUTURE[3:] - 1)
    assert_line(ax, "fitted level", FUTURE + 50)
    assert_band(ax, "90% interval", FUTURE + 5, FUTURE + 95)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title("left")) == ("date", AIR.name, "1960")
    assert legend(figure) == ["data", "fitted level", "90% interval", "late", "plain", "truth"]
    assert figure.image.alt == "It peaks." and figure.image.data.startswith(b"\x89PNG")


@pytest.mark.parametrize("history", [PAST, PAST.to_period()], ids=["dates", "periods"])
def test_a_forecast_is_drawn_at_its_dates(shown, history):
    Forecast(history, DRAWS).plot(actual=FUTURE[6:], last=24, lines={"late": FUTURE[9:] + 1})
    (ax,) = shown[0].axes
    assert_line(ax, "data", PAST[-24:])
    assert_line(ax, "median forecast", FUTURE + 50)
    assert_band(ax, "50% interval", FUTURE + 25, FUTURE + 75)
    assert_band(ax, "90% interval", FUTURE + 5, FUTURE + 95)
    assert_line(ax, "what happened", FUTURE[6:])
    assert_line(ax, "late", FUTURE[9:] + 1)
    assert shown[0].image.alt == "The forecast ends at 482, with 90% between 437 and 527."


@pytest.mark.parametrize(
    ("history", "actual", "times"),
    [
        (PAST, [1, 2], FUTURE.index[:2]),
        (PAST, pd.Series([1, 2]), FUTURE.index[:2]),
        (PAST.drop(PAST.index[5]), [1, 2], FUTURE.index[:2]),
        ([7, 8, 9], pd.Series([1, 2]), [3, 4]),
        ([7, 8, 9], pd.Series([1, 2], [5, 6]), [5, 6]),
        ([7, 8, 9], pd.Series([1, 2], FUTURE.index[:2]), [3, 4]),
    ],
)
def test_values_without_times_of_their_own_follow_the_history(shown, history, actual, times):
    ax = axes()
    plot_forecast(history, lines={"line": actual}, actual=actual, ax=ax)
    for label in ("line", "what happened"):
        assert_line(ax, label, pd.Series([1, 2], times))


def test_a_line_of_the_wrong_length_is_named(shown):
    with pytest.raises(ValueError, match="2 values for 12 times"):
        plot_series(FUTURE, truth=[1, 2])


def test_a_band_waits_for_show_when_it_is_given_axes(shown):
    ax = axes(ylabel="level")
    plot_band(pd.DataFrame(DRAWS, columns=FUTURE.index), {"classical": FUTURE}, ax=ax)
    assert shown == []
    show(ax, "It rises.")
    assert_line(ax, "posterior median", FUTURE + 50)
    assert_line(ax, "classical", FUTURE)
    assert_band(ax, "90% interval", FUTURE + 5, FUTURE + 95)
    assert (ax.get_ylabel(), shown[0].image.alt) == ("level", "It rises.")


def test_panels(shown):
    plot_panels({"a": PAST, "b": -PAST}, truth={"b": FUTURE}, ylabel="kg", alt="Two.")
    top, bottom = shown[0].axes
    assert_line(top, "estimate", PAST)
    assert_line(bottom, "estimate", -PAST)
    assert_line(bottom, "truth", FUTURE)
    assert (top.get_title("left"), bottom.get_ylabel(), shown[0].image.alt) == ("a", "kg", "Two.")


def test_correlations(shown):
    plot_correlations({"ACF": [1, 0.5, -0.25]}, n=100, unit="months", alt="Bars.")
    (ax,) = shown[0].axes
    band, *lags = ax.patches
    assert_allclose([band.get_y(), band.get_height()], [-0.196, 0.392])
    tops = [(bar.get_center()[0], bar.get_height()) for bar in lags]
    assert_allclose(tops, [(1, 0.5), (2, -0.25)])
    assert (ax.get_xlabel(), shown[0].image.alt) == ("lag (months)", "Bars.")


def test_histograms(shown):
    plot_histograms({"mu": np.linspace(2, 6, 40_001)}, {"mu": 3}, alt="Flat.")
    (ax,) = shown[0].axes
    assert_allclose([bar.get_height() for bar in ax.patches], 1 / 4, rtol=0.01)
    assert_allclose([ax.patches[0].get_x(), ax.patches[-1].get_bbox().x1], [2.004, 5.98])
    assert list(ax.lines[0].get_xdata()) == [3, 3]
    assert (ax.get_xlabel(), shown[0].image.alt) == ("mu", "Flat.")


def test_traces_and_ranks(shown):
    chains = np.random.default_rng(0).random((2, 40)) + [[1], [0]]
    plot_traces({"mu": chains}, alt="Apart.")
    plot_ranks(chains, alt="Lopsided.")
    traces, ranks = shown
    assert_line(traces.axes[0], "chain 1", pd.Series(chains[0]))
    assert_line(traces.axes[0], "chain 2", pd.Series(chains[1]))
    heights = [[bar.get_height() for bar in ax.patches] for ax in ranks.axes]
    assert heights == [[0] * 10 + [4] * 10, [4] * 10 + [0] * 10]
    assert list(ranks.axes[0].lines[0].get_ydata()) == [2, 2]
    assert (traces.image.alt, ranks.image.alt) == ("Apart.", "Lopsided.")


def test_names_stay_text(shown):
    name = "$_$"  # as mathematics, this cannot be drawn
    y = pd.Series([1, 2], pd.Index([name, "b"], name=name), name=name)
    plot_series(y, {name: [2, 3], "_private": [3, 4]}, title=name)
    plot_forecast([1, 2], lines={name: [3]})
    plot_correlations({name: [1, 0.5]}, 10, unit=name)
    plot_histograms({name: [1, 2, 3]}, {name: 2}, mark_label=name)
    plot_traces({name: np.ones((1, 3))})
    assert legend(shown[0]) == ["data", name, "\N{ZERO WIDTH SPACE}_private"]
    assert len([figure.image for figure in shown]) == 5


def test_a_log_axis_keeps_its_powers_of_ten(shown):
    ax = axes()
    ax.semilogy([1, 1000])
    show(ax)
    assert all(label.get_parse_math() for label in ax.get_yticklabels())


def test_a_script_saves_each_figure_in_the_usual_way_and_prints_nothing(tmp_path):
    script = """
import matplotlib.pyplot as plt, numpy as np
from helpers import Forecast, datasets, plot_traces
plt.switch_backend("agg")
Forecast(datasets.nile(), np.arange(500.0, 1500).reshape(200, 5)).plot()
plt.savefig("forecast.png")
plot_traces({"mu": np.eye(2)})
assert plt.get_fignums() == [1, 2] and len(plt.gcf().legends) == 1
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b""
    pixels = np.round(255 * imread(tmp_path / "forecast.png")[..., :3])
    assert (pixels == [0xD5, 0x5E, 0x00]).all(axis=-1).any()  # the median forecast's colour


def test_a_solved_notebook_stores_a_figure_once_with_its_alt_text():
    alt = 'It is "<b>" & rising.'
    code = f"from helpers import plot_series; plot_series([1, 2], alt={alt!r})"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    (output,) = notebooks.execute(notebook, COURSE).cells[0].outputs
    stored_alt, picture = notebooks.figure_in(output)
    assert stored_alt == alt and b64decode(picture).startswith(b"\x89PNG")
    assert nbformat.writes(notebook).count(picture) == 1


def test_sliders_start_at_the_defaults(monkeypatch):
    controls = {}
    monkeypatch.setattr("ipywidgets.interact", lambda draw, **given: controls.update(given))
    sliders(lambda window=13, alpha=0.3: None, window=(1, 52, 1), alpha=(0.1, 1.0, 0.1))
    settings = [(each.min, each.value, each.max, each.step) for each in controls.values()]
    assert settings == [(1, 13, 52, 1), (0.1, 0.3, 1.0, 0.1)]


@pytest.fixture
def wait(monkeypatch):
    """Moves the progress bars' clock on."""
    waits = []
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    monkeypatch.setattr("tqdm.std.time", lambda: sum(waits))
    return waits.append


def replay(stream):
    """The lines left on the screen, when a carriage return goes back to the start of its line."""
    lines = []
    for line in stream.split("\n"):
        screen = ""
        for part in line.split("\r"):
            screen = part + screen[len(part) :]
        lines.append(screen.rstrip())
    return lines


def test_only_the_outermost_bar_shows_and_it_clears_itself(wait, capsys):
    with progress_bar("Backtest", 4) as outer:
        outer.update()
        with progress_bar("Sampling", 100) as inner:
            wait(3)
            inner.update(70)
        during = capsys.readouterr().out
    assert replay(during) == ["Backtest:  25% |======                   | 00:03"]
    assert replay(during + capsys.readouterr().out) == [""]
    assert (outer.n, inner.n) == (1, 70)


def test_a_clock_ticks_and_is_cleared_by_an_interruption(wait, capsys):
    with pytest.raises(KeyboardInterrupt), progress_bar("Compiling") as clock:
        for _ in range(2):
            wait(1)
            clock.update(0)
        during = capsys.readouterr().out
        raise KeyboardInterrupt
    assert replay(during) == ["Compiling: 00:02"]
    assert replay(during + capsys.readouterr().out) == [""]
    with progress_bar("Next") as clock:
        wait(1)
        clock.update(0)
        assert replay(capsys.readouterr().out) == ["Next: 00:01"]


@pytest.mark.parametrize(("seconds", "disable"), [(0.4, ""), (9, "1")])
def test_a_quick_or_disabled_bar_shows_nothing(wait, capsys, monkeypatch, seconds, disable):
    monkeypatch.setenv("TQDM_DISABLE", disable)
    with progress_bar("Sampling", 10) as bar:
        wait(seconds)
        bar.update(5)
    assert capsys.readouterr() == ("", "") and bar.n == 5


def test_a_bar_leaves_nothing_to_see_in_a_notebook(monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    code = """
from timeseries_course.plots import progress_bar as bars
bars.QUIET_SECONDS = bars.REFRESH_SECONDS = 0
with bars.progress_bar("Backtest", 3) as outer:
    for origin in range(3):
        with bars.progress_bar("Sampling", 10) as inner:
            inner.update(10)
        outer.update()
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, resources={"metadata": {"path": COURSE}}).execute()
    assert [output.get("data") for output in notebook.cells[0].outputs] == [{}]
