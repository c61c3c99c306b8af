"""Cycles, daily data, and breaks."""

import numpy as np
import pandas as pd

from timeseries_course.classroom.marking.questions import Choice, Number, Quantiles, Text
from timeseries_course.classroom.marking.recipes import (
    Draw,
    arma,
    continued,
    dates,
    log_uniform,
    near,
    one_of,
    regress,
    spread_like,
    table,
)

TITLE = "Set 9 · The control room"
INTRO = """**Is it a wave, the calendar or a break?** For after lessons 20 to 22. About two hours.

`network` has three years of a heating network's daily figures: the `pressure` in its main, the
`flow` at one meter, and the `heat` that it sold, with the `temperature` and a flag for each
`holiday`. `outlook` has those two for the next 14 days. Take its temperatures as certain."""
EVENTS = {
    "shift": "The mean is different ever after.",
    "outlier": "One day is far out, and the next is back.",
    "spread": "The mean stays, and the variance is different ever after.",
}
QUESTIONS = [
    Number(
        "period",
        """Beside a weekly pattern and slow noise, the pressure has one steady wave, of between 3 and
        40 days. What is its period, in days, to within 2%?""",
    ),
    Choice(
        "event",
        """Something happened once to the flow: a level `shift`, an `outlier`, or a change of `spread`?
        The last would be a level shift in the values' distances from their mean.""",
        options=list(EVENTS),
    ),
    Number(
        "day",
        """On which day did it happen or begin? The first row is day 1. For a change that lasts, you
        may be 15 days out.""",
        whole=True,
    ),
    Number(
        "holiday",
        """By how much does a holiday change the heat sold, other things being equal? Plot the heat
        against the temperature before you choose a model.""",
    ),
    Quantiles("heat", "Forecast the heat sold on the 14 days of the outlook.", points=4, steps=14),
    Text(
        "advice",
        """In practice the temperatures would be forecasts too. What would that do to your intervals,
        on which days most, and how would you backtest honestly?""",
        guide="""One point for wider intervals, most on cold days and far ahead. One for backtesting
        with the weather forecasts of the time, or simulated ones, and not with what happened.""",
    ),
]


def draw(rng: np.random.Generator) -> Draw | None:
    n, t = 1096, np.arange(1096 + 14)
    period = log_uniform(rng, 3, 40)
    if min(abs(period / harmonic - 1) for harmonic in (7, 3.5)) < 0.08:
        return None
    pressure = 60 + arma(rng.normal(size=n), [0.6]) + 1.5 * rng.normal(size=7)[t[:n] % 7]
    pressure += 0.9 * np.sin(2 * np.pi * (t[:n] / period + rng.uniform()))

    event, day = rng.choice(list(EVENTS)), int(rng.integers(150, 950))
    flow = rng.normal(size=n)
    if event == "outlier":
        flow[day - 1] = rng.choice([-6, 6])
    elif event == "shift":
        flow[day - 1 :] += rng.choice([-1, 1])
    else:
        flow[day - 1 :] *= rng.choice([0.5, 2])
    likeliest = day if event == "outlier" else _likeliest_break(flow)
    if abs(likeliest - day) > 4:
        return None

    temperature = 11 - 9 * np.cos(2 * np.pi * t / 365.25) + arma(rng.normal(0, 2, len(t)), [0.7])
    holiday = np.isin(t, [*rng.choice(n, 30), n + rng.integers(14)]).astype(float)
    comfort = rng.uniform(12, 17)
    cold = np.maximum(comfort - temperature, 0)  # nobody heats on a warm day
    design = np.column_stack([holiday, cold, np.eye(7)[t % 7]])
    unit, ar = log_uniform(rng, 1, 40), [rng.uniform(0.3, 0.6)]
    sizes = unit * np.r_[-rng.uniform(3, 8), rng.uniform(0.8, 1.5), rng.normal(30, 2, 7)]
    heat = design[:n] @ sizes + arma(rng.normal(0, unit, n), ar)
    white = arma(np.vstack([heat, design[:n].T]), ma=np.negative(ar))
    estimates, errors, surprises = regress(*white)
    paths = design[n:] @ estimates + continued(rng, surprises, 14, ar=ar)

    mistakes = {
        "That is the week.": 7,
        "That is the week's second harmonic.": 3.5,
        "That is a frequency.": 1 / period,
    }
    targets = {
        "period": near(period, 0.02 * period, mistakes),
        "event": one_of(event, EVENTS[event]),
        "day": near(day, 1 if event == "outlier" else 15),
        "holiday": near(estimates[0], 2.5 * errors[0]),
        "heat": spread_like(paths),
    }
    known = table(dates(n + 14, "D"), temperature=temperature, holiday=holiday)
    network = table(known.index[:n], pressure=pressure, flow=40 + 2 * flow, heat=heat).join(known)
    truth = (
        f"The wave's period is {period:.3g} days, and the event ({event}) is on day {day}. The heat "
        f"follows the weekday, holidays and heating degrees below {comfort:.1f}, with AR(1) errors."
    )
    return Draw({"network": network, "outlook": known[n:]}, targets, truth)


def _likeliest_break(y: np.ndarray) -> int:
    """The first day of a new mean and variance."""
    series, before = pd.Series(y), np.arange(1, len(y))
    early = series.expanding(30).var().to_numpy()[:-1]
    late = series[::-1].expanding(30).var().to_numpy()[::-1][1:]
    return int(np.nanargmin(before * np.log(early) + (len(y) - before) * np.log(late))) + 2
