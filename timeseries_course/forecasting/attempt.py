"""A forecast on one transform of a series: regress, clean, run the members, weigh them, add errors."""

import numpy as np

from timeseries_course.forecasting import spread
from timeseries_course.forecasting.calendars import Calendar
from timeseries_course.forecasting.chance import mirrored, with_heavy_tails
from timeseries_course.forecasting.cleaning import LASTS, clean
from timeseries_course.forecasting.members import ErrorModel, a_season_ago, run_members
from timeseries_course.forecasting.regression import regress
from timeseries_course.forecasting.transforms import Logs, Transform
from timeseries_course.forecasting.weighing import Trials, weigh

BASELINE = "a season ago"
BASELINE_SHARE = 0.3  # where each other member has 1, since it copies a whole season's noise
# Of the members' squared mean distance from the combination, which is added to the errors' variance.
# Their own variance would be ruled by a bad member with almost no weight.
DISAGREEMENT = 2
UNEXPLAINED = 0.9  # of the errors' variance, as the rest came from past disagreement
# A short series' errors are too small, as the weights were fitted to them. The interval of one with n
# values is widened by OPTIMISM / (n + 20).
OPTIMISM = 9
RATE_SHAPE = 2  # of the gamma from which each path takes its own rate of return after a fall


class Attempt:
    def __init__(
        self,
        y: np.ndarray,
        transform: Transform,
        calendar: Calendar,
        known: np.ndarray,
        trials: Trials,
    ) -> None:
        n, z = len(y), transform.forward(y)
        self.transform, self.year = transform, calendar.year
        self.regression = regress(z, calendar, known)
        effect, used_up = self.regression.effect, self.regression.used_up
        self.data = data = clean(z - effect[:n], calendar)
        sizes = spread.sizes_by_calendar(data.values, calendar)
        origins, horizon = trials.origins, trials.horizon
        members = run_members(data.values, sizes[:n].clip(min=1) ** -2, calendar, origins, horizon)
        forecasts, dated = dict(members.forecasts), effect - known @ self.regression.coefficients
        if periods := calendar.periods_to_copy(n, horizon):
            copies = [
                a_season_ago(data.values + dated[:n], one, origins, horizon) for one in periods
            ]
            forecasts[BASELINE] = copies - dated[origins[:, None] + np.arange(horizon)]

        # Errors are measured in the one-step sd of their time, so that calm and wild times compare.
        surprises = np.where(data.odd, np.inf, members.errors.surprises / sizes[:n])
        self.sds = spread.volatility(surprises, horizon)
        self.model = ErrorModel(
            surprises / np.r_[self.sds[0], self.sds[:-1]], members.errors.filter
        )
        units = self.sds[trials.steps[:, :1] - 1] * sizes[trials.steps]
        actual = trials.actual(data.values)
        if data.shock and data.shock.has_risen:  # no member could have foreseen the fall
            fall = data.shock.steps
            actual[(trials.steps[:, :1] < fall.stop) & (trials.steps >= fall.start)] = np.nan

        stack = np.concatenate(list(forecasts.values()))
        names = np.array([name for name, settings in forecasts.items() for _ in settings])
        shares = np.concatenate(
            [*members.shares.values(), [BASELINE_SHARE / len(periods) for _ in periods]]
        )
        # All members but the baseline use effects that were fitted to the values that they forecast.
        handicaps = np.where(names == BASELINE, 1, np.sqrt((1 + used_up) / (1 - used_up)))
        weights = weigh((actual - stack[:, :-1]) / units * handicaps[:, None, None], shares, trials)
        combined = np.einsum("mh,moh->oh", weights, stack)
        self.weights = {name: weights[names == name].sum(axis=0).mean() for name in forecasts}

        errors = (actual - combined[:-1]) / units
        growth = spread.growth_of_errors(errors, self.model, self.sds, trials)
        sd = self.sds[-1] * growth * sizes[n:] * (1 + OPTIMISM / (n + 20))
        sd *= np.sqrt(1 + np.arange(horizon) / n)  # as the doubt about a walk's drift widens it
        disagreement = (weights * np.abs(stack[:, -1] - combined[-1])).sum(axis=0) ** 2
        self.sd = np.sqrt(UNEXPLAINED * sd**2 / (1 - used_up) + DISAGREEMENT * disagreement)
        self.errors, self.centre = errors / growth, combined[-1] + effect[n:]
        self.width = np.mean(transform.back(self.centre + self.sd) - transform.back(self.centre))
        tried = combined[:-1] + effect[trials.steps] - data.raised[trials.steps[:, :1] - 1]
        self.tried = np.where(np.isnan(actual), np.nan, transform.back(tried))

    def draws(self, scores: np.ndarray, seed: int) -> np.ndarray:
        """Paths in the data's units, from standard normal ones."""
        rng, data, doubt = np.random.default_rng(seed), self.data, self.regression.doubt
        departs, returns = rng.random((2, len(scores), 1))
        strays = with_heavy_tails(scores) * self.sd
        strays += mirrored(rng.standard_normal((len(scores) // 2, doubt.shape[1])) @ doubt.T)
        if isinstance(self.transform, Logs):  # an error of 0.5 adds a half, and not two thirds
            strays = np.minimum(strays, np.log1p(np.abs(strays)))
        strays += data.departure * (departs < LASTS[data.departed])
        draws = self.transform.back(self.centre + strays)
        if shock := data.shock:
            n, ahead = len(data.values), np.arange(1, len(self.sd) + 1)
            course = shock.level + shock.slope * (n - 1 + ahead) + self.regression.effect[n:]
            gap = (self.transform.back(course) - self.transform.back(self.centre)).clip(min=0)
            rates = rng.gamma(RATE_SHAPE, shock.rate / RATE_SHAPE, returns.shape)
            rates *= returns < shock.returns
            draws -= gap * np.expm1(-rates * ahead / self.year)
        return draws
