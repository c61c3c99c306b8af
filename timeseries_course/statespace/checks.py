"""Signs that a model does not suit its series, however well it was sampled."""

import numpy as np
import pandas as pd

from timeseries_course.series.dates import spell

WILD = 6  # standard deviations
ABSURD = 10  # times the range of the series


def model_problems(history: pd.Series, draws: np.ndarray, residuals: pd.Series) -> list[str]:
    """A sentence for an absurd prediction interval, and one for a wild residual."""
    problems = []
    low, median, high = np.quantile(draws, [0.05, 0.5, 0.95], axis=0)
    widest = np.argmax(high - low)
    # A forecast that is longer than the history may well leave its range.
    allowed = ABSURD * (history.max() - history.min()) * max(1, draws.shape[1] / len(history))
    if not high[widest] - low[widest] < allowed:
        problems.append(
            f"The 90% interval reaches from {low[widest]:.3g} to {high[widest]:.3g}, for a series "
            f"that has stayed between {history.min():.3g} and {history.max():.3g}. Try a calmer "
            "trend, or add a missing season."
        )
    if history.min() > 0 > median.min():
        problems.append(
            f"The median falls to {median.min():.3g}, for a series that has always been above "
            "zero. Try log=True, or a damped trend."
        )
    if residuals.abs().max() > WILD:
        worst = residuals.abs().idxmax()
        problems.append(
            f"The value at {spell(worst)} is {abs(residuals[worst]):.0f} standard deviations from "
            "what the model expected. If it is an error, make it NaN; if an event, add a regressor."
        )
    return problems
