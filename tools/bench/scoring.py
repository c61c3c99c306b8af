"""One row of scores for each method and case."""

import numpy as np
import pandas as pd

from helpers import forecast
from tools.bench.cases import Case
from tools.bench.rivals import LEVELS, quantiles_of

OURS = "`forecast`"


def quantiles_by(method: str, case: Case) -> np.ndarray:
    if method != OURS:
        return quantiles_of(method, case)
    draws = forecast(case.past, len(case.actual), holidays=case.holidays).draws
    return np.quantile(draws, LEVELS, axis=0)


def loss(quantiles: np.ndarray, actual: np.ndarray) -> float:
    """The mean quantile loss. `actual` is one future, or has a row for each of many."""
    misses, levels = actual[..., None, :] - quantiles, LEVELS[:, None]
    return 2 * np.maximum(levels * misses, (levels - 1) * misses).mean()


def coverage(quantiles: np.ndarray, actual: np.ndarray) -> float:
    """The share of the values from the first quantile to the last, both included."""
    return np.mean((quantiles[0] <= actual) & (actual <= quantiles[-1]))


def scores(cases: list[Case], methods: list[str]) -> pd.DataFrame:
    """The mean quantile loss, the median's mean error and the 90% interval's coverage."""
    rows = {}
    for case in cases:
        for method in methods:
            quantiles = quantiles_by(method, case)
            rows[method, case.kind, case.name] = {
                "loss": loss(quantiles, case.actual),
                "error": np.abs(case.actual - quantiles[len(LEVELS) // 2]).mean(),
                "coverage": coverage(quantiles, case.actual),
                "yardstick": case.past.diff(case.period).abs().mean(),
            }
    return pd.DataFrame.from_dict(rows, "index").rename_axis(["method", "kind", "case"])
