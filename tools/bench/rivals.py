"""Other forecasters. Each gives the quantiles at LEVELS, as (level, step ahead)."""

import logging
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from helpers import periods_of
from timeseries_course.series.checking import future_index
from tools.bench.cases import Case

LEVELS = np.array([0.05, *np.arange(1, 10) / 10, 0.95])
KEPT = Path(__file__).resolve().parents[2] / "build" / "rivals"  # delete it to run them again
MOST_VALUES = 1000  # for statsforecast, whose search is slow


def baseline(case: Case) -> np.ndarray:
    """The values of one period before, with their past errors as the spread."""
    past, steps = case.past, np.arange(len(case.actual))
    if case.period == 1:
        return np.tile(past.quantile(LEVELS).to_numpy()[:, None], len(steps))
    filled = past.groupby(np.arange(len(past)) % case.period).ffill().interpolate().to_numpy()
    errors = past.diff(case.period).quantile(LEVELS).to_numpy()
    spread = np.outer(errors, np.sqrt(1 + steps // case.period))
    return filled[-case.period :][steps % case.period] + spread


def statsforecast(model: str, case: Case) -> np.ndarray:
    from statsforecast import models

    period = round([*periods_of(case.past.index), 1][0])
    past = case.past.interpolate().to_numpy()[-MOST_VALUES:]
    widths = [90, 80, 60, 40, 20]
    result = getattr(models, model)(season_length=period).forecast(
        past, len(case.actual), level=widths
    )
    names = [*(f"lo-{w}" for w in widths), "mean", *(f"hi-{w}" for w in widths[::-1])]
    return np.array([result[name] for name in names])


@cache
def _chronos() -> Any:
    from chronos import Chronos2Pipeline

    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def chronos(case: Case) -> np.ndarray:
    quantiles, _ = _chronos().predict_quantiles(
        [case.past.to_numpy("float32")], len(case.actual), quantile_levels=LEVELS.tolist()
    )
    return quantiles[0][0].numpy().T


def prophet(case: Case) -> np.ndarray:
    from prophet import Prophet

    logging.getLogger("cmdstanpy").disabled = logging.getLogger("prophet").disabled = True
    model = Prophet().fit(pd.DataFrame({"ds": case.past.index, "y": case.past.to_numpy()}))
    future = pd.DataFrame({"ds": future_index(case.past.index, len(case.actual))})
    return np.quantile(model.predictive_samples(future)["yhat"], LEVELS, axis=1)


def installed() -> dict[str, Callable[[Case], np.ndarray]]:
    rivals: dict[str, Callable[[Case], np.ndarray]] = {"baseline": baseline}
    for model in ["AutoETS", "AutoTheta", "AutoARIMA"]:
        rivals[model] = partial(statsforecast, model)
    if find_spec("chronos"):
        rivals["Chronos-2"] = chronos
    if find_spec("prophet"):
        rivals["Prophet"] = prophet
    return rivals


def quantiles_of(rival: str, case: Case) -> np.ndarray:
    """Rivals are slow and do not change, so each forecast is made once and kept."""
    file = KEPT / rival / f"{case.name}.npy"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        np.save(file, installed()[rival](case))
    return np.load(file)
