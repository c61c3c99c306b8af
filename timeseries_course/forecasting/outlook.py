"""What either way of forecasting hands back."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Outlook:
    draws: np.ndarray  # (path, step ahead), in the data's units
    tried: np.ndarray  # the backtest's forecasts, as (origin, step ahead)
    baselines: dict[str, np.ndarray]  # each baseline's, likewise
    actual: np.ndarray  # and what came
    residuals: np.ndarray
    weights: dict[str, float]
    choices: dict[str, str]
    set_aside: dict[int, str] = field(default_factory=dict)  # by position
    problems: list[str] = field(default_factory=list)
