"""The simple forecasters that `forecast` combines. Each forecasts from many origins at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from timeseries_course.forecasting.adjusting import Adjusted
from timeseries_course.forecasting.calendars import Calendar
from timeseries_course.forecasting.cleaning import Cleaned
from timeseries_course.forecasting.profile import slope_of
from timeseries_course.statespace.fitting import fit_structural
from timeseries_course.statespace.kalman import kalman_filter
from timeseries_course.statespace.models import state_space

ALPHAS = [0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0]
DAMPING = 0.9
FADING = 0.3  # days in which half of a departure from a slow level fades
LEFT_AFTER_A_YEAR = 0.3  # of the gap that a shock has opened
MOST_FOR_STAN = 300  # values
BASELINE, YEAR_AGO = "naive", "a year ago"
# Each member's share of the weight, before the backtest has its say.
SHARES = {
    "recovery": 8,
    "structural model": 2,
    "Theta": 0.7,
    "recent season": 1,
    "slow level": 0.4,
    "usual level": 0.15,
    "this year's level": 1.6,
    "latest level": 1,
    "this week's level": 1,
    "this month's level": 1,
    "recent weeks": 0.7,
    "recent days": 1.5,
    "drift": 0.5,
    YEAR_AGO: 0.5,
    BASELINE: 0.3,
}


@dataclass(frozen=True)
class Members:
    forecasts: dict[str, np.ndarray]  # each as (origin, step ahead)
    alpha: float  # the share of a surprise that lasts into the next step
    surprises: np.ndarray  # one-step errors, for every step of the past
    wander: np.ndarray | None  # the structural model's errors, as (path, step ahead)
    problems: list[str]


def run_members(
    data: Cleaned, calendar: Calendar, origins: np.ndarray, sizes: np.ndarray, seed: int
) -> Members:
    """An origin is the number of values known. The last is the end of the series."""
    y, period, year = data.values, calendar.period, calendar.year
    horizon, worth = len(sizes) - len(y), 1 / sizes.clip(min=1) ** 2  # a noisy step says less
    known = Adjusted([y[:origin] for origin in origins], np.zeros((len(origins), horizon)), worth)
    memory = 3 * year if 0 < year < len(y) else 8 * period
    steady = known.less_profile(data.trust, calendar.groupings, memory)
    # The recent profile keeps the holidays, which a few weeks cannot show, but no time of year.
    main, rare = calendar.main, [group for group in calendar.groupings if group.rare]
    dated = known.less_profile(data.trust, main + rare, memory) if rare else known
    recent = dated.less_profile(data.trust, main, 3 * period if calendar.day == 1 else period)
    alpha, surprises = _best_smoothing(steady.pasts[-1], data)

    wander = None
    problems: list[str] = []
    if calendar.day:
        drifts = np.array([slope_of(past[-3 * year :], year or len(y)) for past in steady.pasts])
        left = 0.5 ** (np.arange(1, horizon + 1) / (FADING * calendar.day))

        def settling(series: Adjusted, slow: float, drifts: np.ndarray | float = 0) -> np.ndarray:
            """Start from the latest level, and settle on a slower one."""
            return left * series.level(alpha, drifts) + (1 - left) * series.level(slow, drifts)

        forecasts = {
            "latest level": steady.level(alpha, drifts),
            "this week's level": settling(steady, 1 / period, drifts),
            "this month's level": settling(steady, 1 / (4 * period), drifts),
            "recent weeks": recent.level(alpha),
        }
        if calendar.day > 1 and main:
            lately = steady.less_profile(data.trust, main[:1], 2 * calendar.day)
            forecasts["recent days"] = settling(lately, 1 / calendar.day)
        if calendar.day == 1 and len(y) <= year + 4 * period:  # too short to show yearly growth
            clear = np.array([_clear_slope(past, period) for past in steady.pasts])
            forecasts["drift"] = steady.level(alpha, clear)
        if horizon <= year < len(y) - 4 * period:
            stand_in = forecasts["this month's level"]
            forecasts[YEAR_AGO] = _a_year_ago(data, calendar, origins, stand_in)
    else:
        slopes = np.array([slope_of(past, period) for past in steady.pasts])
        drifts = np.array([_clear_slope(past, period) for past in steady.pasts])
        usual = [np.median(past[~np.isnan(past)][-max(6 * period, 24) :]) for past in steady.pasts]
        forecasts = {
            "Theta": steady.level(alpha, slopes / 2),
            "recent season": recent.level(alpha, slopes / 2),
            "slow level": recent.level(alpha / 4, drifts),
            "usual level": steady.ahead + np.array(usual)[:, None],
        }
        if period >= 12:
            forecasts["this year's level"] = steady.level(2 / period, slopes)
        structural, wander, problems = _structural(steady, drifts, seed)
        if structural is not None:
            forecasts["structural model"] = structural
    if data.shock:
        forecasts["recovery"] = _recovery(steady, alpha, data.shock.start, calendar.shock_year)
    forecasts[BASELINE] = _a_season_ago(y, calendar, origins, horizon)
    return Members(forecasts, alpha, surprises, wander, problems)


def _recovery(series: Adjusted, alpha: float, shock: int, year: int) -> np.ndarray:
    """From the latest level, back up towards the course that the series was on before the shock."""
    earlier, steps = series.pasts[-1][:shock], np.arange(1, series.ahead.shape[1] + 1)
    drift = _clear_slope(earlier, year)
    start = pd.Series(earlier - drift * np.arange(shock)).dropna().tail(max(year, 12)).median()
    origins = np.array([[len(past)] for past in series.pasts])
    course = series.ahead + start + drift * (origins + steps - 1)
    latest = series.level(alpha, drift)
    gaps = np.where(origins > shock, course - latest, 0).clip(min=0)
    return latest + gaps * (1 - LEFT_AFTER_A_YEAR ** (steps / year))


def _a_year_ago(
    data: Cleaned, calendar: Calendar, origins: np.ndarray, stand_in: np.ndarray
) -> np.ndarray:
    """The value 364 days before, plus the usual change since then in the last four weeks."""
    changes = pd.Series(data.values).diff(calendar.year)
    growth = changes.rolling(4 * calendar.period, min_periods=3).median().to_numpy()[origins - 1]
    steps = origins[:, None] + np.arange(stand_in.shape[1]) - calendar.year
    forecasts = data.actual.take(steps, mode="clip") + growth[:, None]
    return np.where(np.isnan(forecasts), stand_in, forecasts)


def _a_season_ago(
    y: np.ndarray, calendar: Calendar, origins: np.ndarray, horizon: int
) -> np.ndarray:
    """The latest value in the same place of the season."""
    slots = calendar.slots(len(y) + horizon)
    forecasts = np.empty((len(origins), horizon))
    for row, origin in zip(forecasts, origins):
        seen = np.flatnonzero(~np.isnan(y[:origin]))
        latest = np.full(slots.max() + 1, seen[-1])
        newest_first = seen[::-1]
        known, first = np.unique(slots[newest_first], return_index=True)
        latest[known] = newest_first[first]
        # In steps, since mypy takes minutes over three nested subscripts.
        ahead = slots[origin : origin + horizon]
        sources = latest[ahead]
        row[:] = y[sources]
    return forecasts


def _best_smoothing(adjusted: np.ndarray, data: Cleaned) -> tuple[float, np.ndarray]:
    """The alpha with the least one-step errors, and those errors. An odd value's is infinite."""
    line = slope_of(adjusted, 1) * np.arange(len(adjusted))
    level = pd.Series(adjusted - line)
    errors = {a: level - level.ewm(alpha=a, ignore_na=True).mean().shift() for a in ALPHAS}
    alpha = min(ALPHAS, key=lambda alpha: errors[alpha].abs().mean())
    return alpha, np.where(data.odd, np.inf, errors[alpha])


def _clear_slope(past: np.ndarray, period: int) -> float:
    """The slope if it is well clear of zero, and less of it the more doubtful it is."""
    slope, changes = slope_of(past, period), past[period:] - past[:-period]
    changes = changes[~np.isnan(changes)]
    if len(changes) < 3:
        return 0.0
    variance = changes.var() / (period * len(changes)) + 1e-24
    return slope * (1 - np.exp(-(slope**2) / (8 * variance)))


def _structural(
    series: Adjusted, drifts: np.ndarray, seed: int
) -> tuple[np.ndarray | None, np.ndarray | None, list[str]]:
    """A damped trend in Stan. At its median scales, the Kalman filter serves every origin."""
    pasts = [past - drift * np.arange(len(past)) for past, drift in zip(series.pasts, drifts)]
    present = pasts[-1][~np.isnan(pasts[-1])][-MOST_FOR_STAN:]
    try:
        fit = fit_structural(present, "damped", seed=seed, damping=DAMPING)
    except ValueError:  # too short, or an exact pattern: the other members suffice
        return None, None, []
    unit = np.std(np.diff(present))
    scales = {
        name: np.median(fit[name]) / unit for name in ["sigma_obs", "sigma_level", "sigma_slope"]
    }
    columns = np.column_stack([np.r_[past, pasts[-1][len(past) :]] for past in pasts])
    model = state_space("damped", damping=DAMPING, **scales)
    origins = np.array([len(past) for past in pasts])
    states = kalman_filter(columns / unit, model).means[origins - 1, np.arange(len(pasts))] * unit
    steps = np.arange(series.ahead.shape[1])
    trends = states[:, :1] + states[:, 1:] * np.cumsum(DAMPING**steps)
    forecasts = series.ahead + trends + drifts[:, None] * (origins[:, None] + steps)
    draws = fit.forecast(len(steps)).draws
    return forecasts, draws - draws.mean(axis=0), fit.problems
