"""The figures in the worked project, which change when `forecast` does."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

from helpers import backtest, datasets, forecast, read_series
from timeseries_course.locations import COURSE

PAGE = (COURSE / "docs" / "project.md").read_text("utf-8")
BIRTHS = read_series(datasets.DATA / "us_births.csv")


def own_model():
    names = {"np": np, "pd": pd}
    exec(re.search(r"(?s)```python\n(def own_model.*?)```", PAGE)[1], names)
    return names["own_model"]


def stated(pattern):
    return [int(number.replace(",", "")) for number in re.search(pattern, PAGE).groups()]


@pytest.mark.parametrize(
    ("row", "method"),
    [("my own model", own_model()), ("`forecast`", partial(forecast, holidays="US"))],
)
def test_a_method_has_the_scores_that_the_page_states(row, method):
    scores = backtest(BIRTHS, method, 28, 8, period=364).scores()
    expected = stated(rf"\| {row} \| (\d+) \| (\d+)% \|")
    assert [scores.CRPS, 100 * scores.coverage] == pytest.approx(expected, rel=0.02)


def test_the_decision_has_the_figures_that_the_page_states():
    result = forecast(BIRTHS, 28, holidays="US")
    totals = np.quantile(result.draws.sum(axis=1), [0.5, 0.05, 0.95])
    expected = stated(r"total of a path is ([\d,]+) births\D+([\d,]+) and\s([\d,]+)\.")
    assert totals == pytest.approx(expected, abs=1000)
    assert [len(result.set_aside)] == stated(r"It set (\d+) days aside")
