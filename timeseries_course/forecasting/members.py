"""The simple forecasters that `forecast` combines. Each forecasts from many origins at once.

They are the same at every frequency, since the regression has already taken the calendar out.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from timeseries_course.forecasting.calendars import Calendar
from timeseries_course.forecasting.robust import fading_sums

# In steps. A memory of m is exponential smoothing with alpha = 1 / m.
MEMORIES = 2.5 ** np.arange(8)
# One-step errors are the most numerous, so the memory that is best on them starts with the largest
# share. Each memory further from it gets this much of its neighbour's.
NEXT_MEMORY = 0.4
LEAST_SLOPE_LIFE = 5  # steps, which is a damping of 0.8, the least that ETS models usually allow
SEASON_MEMORY = 2.5  # seasons, for the member that follows a changing season
USUAL_SEASONS = 3  # the fewest whose median ignores one unusual day or week
RIDGE = 3  # values' worth of evidence that an autoregression's coefficients are zero
EXPLOSIVE = 4  # times its own size, to which a surprise may not grow
CLEARLY_LESS = 0.85  # an autoregression is fitted to the errors that it is judged by


class ErrorModel(NamedTuple):
    surprises: np.ndarray  # one-step errors, for every step of the past
    filter: tuple[np.ndarray, np.ndarray]  # for `lfilter`: from surprises to errors further ahead


@dataclass(frozen=True)
class Members:
    forecasts: dict[str, np.ndarray]  # each as (setting, origin, step ahead)
    errors: ErrorModel  # of the one that is best one step ahead
    shares: dict[str, np.ndarray]  # of each setting in its member's weight, before the backtest


class Fits:
    """The weighted mean and line through the past, as (memory, step). Older values count less."""

    def __init__(self, y: np.ndarray, worth: np.ndarray) -> None:
        self.memories = np.array([*MEMORIES[len(y) / 2 > MEMORIES], np.inf])
        t, values = np.arange(1.0 - len(y), 1), np.nan_to_num(y)
        terms = worth * ~np.isnan(y) * np.array([np.ones(len(y)), t, t * t, values, t * values])
        totals = np.array([fading_sums(terms, memory) for memory in self.memories])
        # In a gap the fit stays as it was, since a short memory would otherwise forget every value.
        weight, *sums = np.swapaxes(totals[..., _last_time(y, 1)[1:].clip(min=0)], 0, 1)
        mean_t, mean_tt, mean, mean_ty = sums / (weight + 1e-300)
        self.mean, self.age = mean, t - mean_t  # the mean is that of a time this many steps ago
        self.slope = (mean_ty - mean_t * mean) / np.maximum(mean_tt - mean_t**2, 0.1)
        self.drift = self.slope[-1]  # the slope of the whole past

    def row_for(self, memory: float) -> int:
        return int(np.searchsorted(self.memories, memory))


def run_members(
    y: np.ndarray, worth: np.ndarray, calendar: Calendar, origins: np.ndarray, horizon: int
) -> Members:
    """An origin is the number of values known. `worth` is less for a step that is always noisy."""
    fits, ahead, last = Fits(y, worth), np.arange(1, horizon + 1), origins[:, None] - 1
    levels = fits.mean + fits.drift * fits.age
    # The longer the past that a slope comes from, the longer it is expected to last.
    damping = 1 - 1 / np.maximum(np.minimum(fits.memories, (len(y) / 2.5) ** 3), LEAST_SLOPE_LIFE)
    damped = np.cumsum(damping[:, None, None] ** ahead, axis=-1)
    rise = fits.drift[last] * damped[-1]
    trends = fits.mean[:, last] + fits.slope[:, last] * (fits.age[:, last] + damped)
    forecasts = {
        "level with drift": levels[:, last] + rise,
        "damped trend": trends[fits.row_for(LEAST_SLOPE_LIFE / 2) :],
    }
    misses = y[1:] - (levels + fits.drift)[:, :-1]
    best = np.argmin(np.nanmean(np.abs(misses), axis=1))
    smoothing = np.array([1, 1 / fits.memories[best] - 1]), np.array([1, -1])
    errors = ErrorModel(np.r_[np.nan, misses[best]], smoothing)

    seasonal = [
        lag for period in calendar.periods if len(y) > 5 * period for lag in (period, period + 1)
    ]
    if lags := sorted({*[1, 2, 3][: len(y) // 8], *seasonal}):
        slow = fits.row_for(calendar.period * 2 if calendar.day else calendar.year * 4)
        returns = []
        # Back to the mean, back to the line, and back to a slow level with half of the drift.
        for row, share in [(-1, 0), (-1, 1), (slow, 0.5)]:
            centre = fits.mean[row] + share * fits.drift * fits.age[row]
            paths, own = _autoregression(y - centre, np.array(lags), origins, horizon)
            returns.append(centre[last] + share * rise + paths)
            # Each value also moves the centre, and that part of its surprise was not foreseen either.
            own.surprises[1:] += np.diff(centre) - share * fits.drift[:-1]
            sizes = np.nanmean(np.abs([own.surprises, errors.surprises])[:, lags[-1] :], axis=1)
            errors = own if sizes[0] < CLEARLY_LESS * sizes[1] else errors
        forecasts["autoregression"] = np.array(returns)

    recent = []
    for period in (period for period in calendar.periods if len(y) > 2 * period):
        level = levels[fits.row_for(period / 2)]
        seasons = np.pad(np.nan_to_num(y - level), (period + -len(y) % period, 0)).reshape(
            -1, period
        )
        season = fading_sums(seasons.T, SEASON_MEMORY).T.ravel()[-len(y) - period :] / SEASON_MEMORY
        # Half of the drift, as in the Theta method.
        recent.append(level[last] + rise / 2 + season[last + 1 + (ahead - 1) % period])
    if recent:
        forecasts["recent season"] = np.array(recent)
    if periods := calendar.periods_to_copy(len(y), horizon):
        usual = [usual_values(y, period, origins, horizon) for period in periods]
        forecasts["usual value"] = np.concatenate(usual)
    shares = {name: np.ones(len(settings)) for name, settings in forecasts.items()}
    for name in ("level with drift", "damped trend"):
        shares[name] = NEXT_MEMORY ** np.abs(np.arange(len(levels)) - best)[-len(shares[name]) :]
    return Members(forecasts, errors, {name: one / one.sum() for name, one in shares.items()})


def _autoregression(
    y: np.ndarray, lags: np.ndarray, origins: np.ndarray, horizon: int
) -> tuple[np.ndarray, ErrorModel]:
    """Forecasts as (origin, step ahead), of a series whose mean is zero."""
    longest, present = lags[-1], np.flatnonzero(~np.isnan(y))
    filled, rows = np.interp(np.arange(len(y)), present, y[present]), present[present >= longest]
    lagged = filled[rows[:, None] - lags]
    ridge = RIDGE * np.mean(np.diff(filled) ** 2) / 2 * np.eye(len(lags))
    coefficients = np.zeros(longest + 1)
    coefficients[lags] = np.linalg.lstsq(lagged.T @ lagged + ridge, lagged.T @ y[rows])[0]
    one, impulse = np.eye(1, longest + 1)[0], np.eye(1, horizon + 4 * longest)[0]
    while not np.abs(lfilter([1], one - coefficients, impulse)).max() < EXPLOSIVE:
        coefficients *= 0.95
    paths = np.empty((longest + horizon, len(origins)))
    paths[:longest] = np.pad(filled, (longest, 0))[origins + np.arange(longest)[:, None]]
    for step in range(longest, longest + horizon):
        paths[step] = coefficients[lags] @ paths[step - lags]
    surprises = np.full(len(y), np.nan)
    surprises[rows] = y[rows] - lagged @ coefficients[lags]
    return paths[longest:].T, ErrorModel(surprises, (np.ones(1), one - coefficients))


def a_season_ago(y: np.ndarray, period: int, origins: np.ndarray, horizon: int) -> np.ndarray:
    """The latest value in the same place of the season, or else the latest of all."""
    sources = _last_time(y, period)[origins[:, None] + np.arange(horizon) % period]
    return y[np.where(sources < 0, _last_time(y, 1)[origins, None], sources)]


def usual_values(y: np.ndarray, period: int, origins: np.ndarray, horizon: int) -> np.ndarray:
    """The median of the last few values in the same place of the season, plus a recent departure.

    In the first setting, the latest value's departure from its own median fades. In the second, the
    mean departure of about the last quarter of a season lasts.
    """
    sources = [last_time := _last_time(y, period)]
    for _ in range(USUAL_SEASONS - 1):
        earlier = last_time[sources[-1]]
        sources.append(np.where(earlier < 0, last_time, earlier))
    usual = np.where(last_time < 0, np.nan, np.median(y[np.array(sources)], axis=0))
    departures, ahead = np.nan_to_num(y - usual[: len(y)]), np.arange(horizon)
    last, memory = origins[:, None] - 1, max(2, period / 4)
    fading = departures[last] * (1 - 1 / max(2, np.sqrt(period))) ** (ahead + 1)
    lasting = fading_sums(departures, memory)[last] / memory
    copies = usual[last + 1 + ahead % period]
    forecasts = np.array([copies + fading, copies + lasting])
    return np.where(np.isnan(copies), y[_last_time(y, 1)[last + 1]], forecasts)


def _last_time(y: np.ndarray, period: int) -> np.ndarray:
    """For each step up to one season ahead, the latest earlier value in its place, or -1 if none."""
    steps = np.where(np.isnan(y), -1, np.arange(len(y)))
    seasons = np.pad(steps, (period + -len(y) % period, 0), constant_values=-1).reshape(-1, period)
    return np.maximum.accumulate(seasons).ravel()[-len(y) - period :]
