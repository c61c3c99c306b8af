"""The forecast of an ordinary series: rescale, clean, run the members, weigh them, add errors."""

import numpy as np
import pandas as pd

from timeseries_course.forecasting import spread
from timeseries_course.forecasting.calendars import Calendar
from timeseries_course.forecasting.cleaning import clean
from timeseries_course.forecasting.members import BASELINE, SHARES, YEAR_AGO, run_members
from timeseries_course.forecasting.outlook import Outlook
from timeseries_course.forecasting.regression import effects_of
from timeseries_course.forecasting.scale import NAMES, choose_scale
from timeseries_course.forecasting.weighing import plan_trials, weigh

UNSETTLED = 3  # times the usual one-step error
LASTS = 2 / 3  # the chance that two odd values at the very end are a new level
DISAGREEMENT = 0.5  # of the variance among the members, which is added to that of the errors


def smooth_outlook(
    y: np.ndarray, calendar: Calendar, regressors: pd.DataFrame, rng: np.random.Generator
) -> Outlook:
    """`regressors` has a row for each step of the past and the future, and perhaps no columns."""
    n, horizon, known = len(y), len(regressors) - len(y), regressors.to_numpy(float)
    scale = choose_scale(y, calendar, known)
    effects = effects_of(regressors, scale.forward(y), calendar)
    explained = known @ effects
    data = clean(scale.forward(y) - explained[:n], calendar)

    trials = plan_trials(data.values, horizon, calendar.period)
    sizes = spread.sizes_by_calendar(data.adjusted, calendar, n + horizon)
    members = run_members(data, calendar, trials.origins, sizes, int(rng.integers(2**31)))
    forecasts = np.array(list(members.forecasts.values()))
    shares, choices = SHARES, {"scale": NAMES[scale.power]}
    if data.shock:
        choices["shock"] = "a sudden fall, after which a return to the earlier course is expected"
        # No member could foresee the fall, and the baselines would only repeat it.
        unforeseen = (trials.steps[:, :1] < data.shock.stop) & (trials.steps >= data.shock.start)
        trials.actual[unforeseen] = np.nan
        shares = SHARES | {BASELINE: 0.01, YEAR_AGO: 0.01}
    weights = weigh(forecasts, np.array([shares[name] for name in members.forecasts]), trials)
    combined = (weights[:, None] * forecasts).sum(axis=0)

    # Errors are measured in the one-step sd of their time, so that calm and wild times compare.
    surprises = members.surprises / sizes[:n]
    sds = spread.volatility(surprises, horizon)
    errors = (trials.actual - combined[:-1]) / sds[trials.steps[:, :1] - 1] / sizes[trials.steps]
    model = members.wander
    if model is None:
        # Much of what lasts an hour has gone by the next day.
        model = spread.level_errors(horizon, members.alpha / max(calendar.day, 1) ** 0.5, rng)
    growth = spread.growth_of_errors(errors, model, sds, trials)
    strays = spread.heavy_tails()[spread.ranks(errors / growth, model, trials, rng)]
    strays *= 1 + 12 / (n + 20)  # a short past's errors flatter, as the members were fitted to it
    disagreement = (weights * (forecasts[:, -1] - combined[-1]) ** 2).sum(axis=0)
    strays *= np.sqrt((sds[-1] * growth * sizes[n:]) ** 2 + DISAGREEMENT * disagreement)
    if scale.power == 0:  # an error of 0.5 adds a half, where compounding would add two thirds
        strays = np.minimum(strays, np.log1p(np.abs(strays)))
    draws = combined[-1] + explained[n:] + strays
    draws += data.departure * (rng.random((len(draws), 1)) < LASTS)

    if len(effects):
        named = zip(regressors, effects * scale.unit**scale.power * (scale.power or 1))
        each = ", ".join(f"{name} {effect:+.3g}" for name, effect in named)
        choices["effects"] = f"of one unit more, on that scale: {each}"
    set_aside = {int(at): "far above its neighbours" for at in np.flatnonzero(data.odd > 0)}
    set_aside |= {int(at): "far below its neighbours" for at in np.flatnonzero(data.odd < 0)}
    set_aside |= dict.fromkeys(data.shifts, "a jump to a new level, which is kept")
    problems = list(members.problems)
    if data.departure:
        problems.append(
            "It is too soon to tell whether the last two values are a new level, so most paths "
            "follow them and the rest go back. If you know them to be a blip, make them NaN."
        )
    elif sds[-1] > UNSETTLED * np.median(sds):
        problems.append(
            "The latest errors are far larger than usual, so the past may be a poor guide."
        )
    meanings = {BASELINE: "the value a season before", YEAR_AGO: "364 days before, plus growth"}
    if calendar.period == 1:
        meanings[BASELINE] = "the last value"
    baselines = {
        meaning: scale.back(members.forecasts[name][:-1] + explained[trials.steps])
        for name, meaning in meanings.items()
        if name in members.forecasts
    }
    return Outlook(
        draws=scale.back(draws),
        tried=scale.back(combined[:-1] + explained[trials.steps]),
        baselines=baselines,
        actual=scale.back(trials.actual + explained[trials.steps]),
        residuals=np.where(data.odd, np.nan, surprises / np.r_[sds[0], sds[:-1]]),
        weights=dict(zip(members.forecasts, weights.mean(axis=1))),
        choices=choices,
        set_aside=set_aside,
        problems=problems,
    )
