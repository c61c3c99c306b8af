"""The scale on which a series' parts add up: its logs, its square roots, or its own units."""

from dataclasses import dataclass

import numpy as np

from timeseries_course.forecasting.calendars import Calendar

NAMES = {0: "logs", 0.5: "square roots", 1: "the series' own units"}
HEAD_STARTS = {0: 3, 0.5: 1.5, 1: 0}  # in log probability: most series vary more as they grow
HEADROOM = 1.25  # times the largest value so far
DAILY_HEAD_START = 0.2  # for logs, a value: a weekly pattern nearly always grows with the level
CUSHION = 0.05  # of a typical value, added first so that a value near zero has a modest log


@dataclass(frozen=True)
class Scale:
    power: float
    unit: float
    ceiling: float  # in units. Above it the way back is a straight line, so no path explodes

    def forward(self, y: np.ndarray) -> np.ndarray:
        sizes = y / self.unit + CUSHION
        return np.log(sizes) if self.power == 0 else sizes**self.power / self.power

    def back(self, z: np.ndarray) -> np.ndarray:
        top = self.forward(np.array(self.ceiling * self.unit))
        below, excess = np.minimum(z, top), np.maximum(z - top, 0)
        if self.power == 0:
            sizes = np.exp(below)
        else:
            sizes = np.sign(below) * np.abs(self.power * below) ** (1 / self.power)
        return (sizes + excess * (self.ceiling + CUSHION) ** (1 - self.power) - CUSHION) * self.unit


def choose_scale(y: np.ndarray, calendar: Calendar, regressors: np.ndarray) -> Scale:
    """The one on which the surprises are likeliest to have one size throughout."""
    period = calendar.period
    sizes = np.abs(y[~np.isnan(y) & (y != 0)])
    unit = float(np.median(sizes)) if len(sizes) else 1.0
    ceiling = HEADROOM * np.nanmax(y) / unit
    if np.nanmin(y) < 0:
        return Scale(1, unit, ceiling)

    def changes(values: np.ndarray) -> np.ndarray:
        steps = np.diff(values, axis=0)
        return steps[period:] - steps[:-period] if period > 1 else steps

    def log_probability(power: float) -> float:
        surprises = changes(Scale(power, unit, ceiling).forward(y))
        seen = ~np.isnan(surprises)
        if seen.sum() < 3:
            return HEAD_STARTS[power]
        surprises, known = surprises[seen], changes(regressors[: len(y)])[seen]
        surprises = np.abs(surprises - known @ np.linalg.lstsq(known, surprises)[0])
        typical = surprises.clip(max=np.quantile(surprises, 0.9)).mean() + 1e-12
        stretch = (power - 1) * np.log(y[-len(seen) :][seen] / unit + CUSHION).sum()
        if calendar.day:
            stretch += DAILY_HEAD_START * (1 - power) * seen.sum()
        return HEAD_STARTS[power] + stretch - seen.sum() * np.log(typical)

    return Scale(max(NAMES, key=log_probability), unit, ceiling)
