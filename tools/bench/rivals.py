"""Other forecasters. Each gives the quantiles at LEVELS, as (level, step ahead).

Their forecasts are kept, so a rival can be run in one environment and scored in another.
"""

import logging
import zlib
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import holidays
import numpy as np
import pandas as pd

from helpers import periods_of
from tools.bench.cases import Case

LEVELS = np.array([0.05, *np.arange(1, 10) / 10, 0.95])
KEPT = Path(__file__).resolve().parents[2] / "build" / "rivals"  # delete it to run them again
LONGEST_SEASON = 24  # that ETS, Theta and ARIMA are given directly, as in R's `forecast`


def baseline(case: Case) -> np.ndarray:
    """The values of one period before, with their past errors as the spread."""
    past, steps = case.past, np.arange(len(case.actual))
    if case.period == 1:
        return np.tile(past.quantile(LEVELS).to_numpy()[:, None], len(steps))
    errors = past.diff(case.period).quantile(LEVELS).to_numpy()
    spread = np.outer(errors, np.sqrt(1 + steps // case.period))
    filled = past.groupby(np.arange(len(past)) % case.period).ffill().interpolate().to_numpy()
    return filled[-case.period :][steps % case.period] + spread


def statsforecast(name: str, case: Case) -> np.ndarray:
    """The model itself for one short season. Otherwise MSTL, with the model for its trend."""
    from statsforecast import models

    periods = [round(period) for period in periods_of(case.past.index)]
    seasons = [period for period in periods if len(case.past) > 2 * period] or [1]
    if len(seasons) == 1 and seasons[0] <= LONGEST_SEASON:
        model = getattr(models, name)(season_length=seasons[0])
    else:
        trend = models.AutoETS(model="ZZN") if name == "AutoETS" else getattr(models, name)()
        model = models.MSTL(seasons, trend_forecaster=trend)
    widths = [20, 40, 60, 80, 90]
    result = model.forecast(_filled(case.past, seasons), len(case.actual), level=widths)
    names = [*(f"lo-{w}" for w in widths[::-1]), "mean", *(f"hi-{w}" for w in widths)]
    return np.array([result[name] for name in names])


def _filled(y: pd.Series, seasons: list[int]) -> np.ndarray:
    """statsforecast takes no gaps. A straight line across one would erase the season there."""
    pattern = pd.Series(0.0, y.index)
    for season in seasons:
        rest = y - pattern - y.rolling(season, center=True, min_periods=1).mean()
        pattern += rest.groupby(np.arange(len(y)) % season).transform("mean").fillna(0)
    filled = y.fillna((y - pattern).interpolate(limit_direction="both") + pattern)
    return filled.clip(y.min(), y.max()).to_numpy()


@cache
def _chronos() -> Any:
    from chronos import Chronos2Pipeline

    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def chronos(case: Case, **covariates: dict[str, np.ndarray]) -> np.ndarray:
    task = {"target": case.past.to_numpy("float32"), **covariates}
    quantiles, _ = _chronos().predict_quantiles(
        [task], len(case.actual), quantile_levels=LEVELS.tolist()
    )
    return quantiles[0][0].numpy().T


def chronos_with_holidays(case: Case) -> np.ndarray:
    """With a covariate that counts the holidays in each step, or on its day."""
    if case.holidays is None:
        return quantiles_of("Chronos-2", case)
    edges, known = _dates(case, extra=1).normalize(), len(case.past)
    starts, days = edges[:-1], _holidays(case).ds
    ends = np.maximum(edges[1:], starts + pd.Timedelta(days=1))
    if edges.freqstr == "B":
        ends = starts + pd.Timedelta(days=1)  # a Friday does not include its weekend
    counts = (days.searchsorted(ends) - days.searchsorted(starts)).astype("float32")
    return chronos(
        case,
        past_covariates={"holidays": counts[:known]},
        future_covariates={"holidays": counts[known:]},
    )


def prophet(case: Case) -> np.ndarray:
    from prophet import Prophet

    logging.getLogger("cmdstanpy").disabled = logging.getLogger("prophet").disabled = True
    np.random.seed(1)  # Prophet draws from NumPy's global generator
    model = Prophet(holidays=_holidays(case) if case.holidays else None)
    model.fit(pd.DataFrame({"ds": case.past.index, "y": case.past.to_numpy()}))
    future = pd.DataFrame({"ds": _dates(case)[len(case.past) :]})
    return np.quantile(model.predictive_samples(future)["yhat"], LEVELS, axis=1)


def _dates(case: Case, extra: int = 0) -> pd.DatetimeIndex:
    """Of the past and the future together."""
    index, steps = case.past.index, len(case.actual) + extra
    return pd.date_range(index[0], periods=len(index) + steps, freq=index.freq)


def _holidays(case: Case) -> pd.DataFrame:
    country, _, region = str(case.holidays).partition("-")
    names = holidays.country_holidays(country, region or None, years=set(_dates(case).year))
    days = pd.DataFrame(sorted(names.items()), columns=["ds", "holiday"])
    return days.assign(ds=pd.to_datetime(days.ds))


# For each rival, the package that it needs and the function that runs it.
RIVALS: dict[str, tuple[str, Callable[[Case], np.ndarray]]] = {
    "baseline": ("numpy", baseline),
    "AutoETS": ("statsforecast", partial(statsforecast, "AutoETS")),
    "AutoTheta": ("statsforecast", partial(statsforecast, "AutoTheta")),
    "AutoARIMA": ("statsforecast", partial(statsforecast, "AutoARIMA")),
    "Chronos-2": ("chronos", chronos),
    "Chronos-2 with holidays": ("chronos", chronos_with_holidays),
    "Prophet": ("prophet", prophet),
}


def available(methods: list[str], cases: list[Case]) -> list[str]:
    """Leave out each rival that is not installed, unless all its forecasts are kept."""
    absent = [rival for rival, (package, _) in RIVALS.items() if not find_spec(package)]
    return [
        method
        for method in methods
        if method not in absent or all(_file(method, case).exists() for case in cases)
    ]


def quantiles_of(rival: str, case: Case) -> np.ndarray:
    """Each forecast is made once and kept. It is negative only if the series has been."""
    file = _file(rival, case)
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        np.save(file, RIVALS[rival][1](case))
    return np.load(file).clip(min=0 if case.past.min() >= 0 else -np.inf)


def _file(rival: str, case: Case) -> Path:
    """The name has a checksum, so that a case that changes is forecast again."""
    settings = f"{case.past.index[-1]} {len(case.actual)} {case.period} {case.holidays}"
    checksum = zlib.crc32(case.past.fillna(-1).to_numpy("float32").tobytes() + settings.encode())
    return KEPT / rival / f"{case.name} {checksum:08x}.npy"
