"""Signs that a model does not suit its series, however well it was sampled."""

import numpy as np
import pandas as pd

from timeseries_course.series.dates import spell

WILD = 6  # standard deviations
ABSURD = 10  # times the range of the series
BEYOND_CHANCE = 3.3  # standard errors, which chance exceeds about once in 1,000 tests
GROWN = 2  # times the size of the early errors
FEWEST_ERRORS = 12  # that can show a pattern


def model_problems(history: pd.Series, draws: np.ndarray, residuals: pd.Series) -> list[str]:
    """A sentence for an absurd prediction interval, a wild residual, or a pattern in the residuals."""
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
    ordinary = residuals[residuals.abs() <= WILD].to_numpy()
    if len(ordinary) >= FEWEST_ERRORS:
        problems += _one_sided(ordinary) + _growing(ordinary)
    return problems


def _one_sided(errors: np.ndarray) -> list[str]:
    for count in (len(errors) // 4, len(errors) // 2):
        mean = errors[-count:].mean()
        if abs(mean) > BEYOND_CHANCE / np.sqrt(count):
            return [
                f"The model's last {count} one-step forecasts were too "
                f"{'low' if mean > 0 else 'high'} on average, so this forecast probably is too. "
                "Try another trend, or log=True if the series changes by a steady percentage."
            ]
    return []


def _growing(errors: np.ndarray) -> list[str]:
    """Durbin and Koopman's test, which compares the last third of the errors with the first."""
    count = len(errors) // 3
    early, late = np.linalg.norm(errors[:count]), np.linalg.norm(errors[-count:])
    # By chance, the log of their ratio has a standard error of 1 / sqrt(count - 1).
    has_grown = late > early * max(GROWN, np.exp(BEYOND_CHANCE / np.sqrt(count - 1)))
    is_calm_again = np.mean(errors[-FEWEST_ERRORS:] ** 2) < 1
    if is_calm_again or not has_grown:
        return []
    return [
        f"The model's last {count} one-step errors are much larger than its first {count}, so the "
        "intervals are probably too narrow. Try log=True, or fit only the later values."
    ]
