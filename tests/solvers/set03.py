import numpy as np
import statsmodels.api as sm
from scipy import stats

from helpers import forecast, seasonal_naive
from tests.solvers.methods import Gaussian, padded, walk_cov


def solve(how, gauges):
    a, b, limit = gauges.a.to_numpy(), gauges.b.to_numpy(), gauges.limit[1]
    if how == "shortcut":
        paths = seasonal_naive(a, 14, 1).draws
        risk = np.mean(paths[:, -1] < limit)
        return {
            "bias": b[-1] - a[-1],
            "sigma_level": np.diff(a).std(),
            "readings": paths,
            "risk": risk,
        }
    # The gap between the gauges has both their variances, and their differences tell them apart.
    excess = (np.diff(a).var() - np.diff(b).var()) / 2
    share = np.clip(0.5 + excess / np.var(a - b) / 2, 0.1, 0.9)
    both = (1 - share) * a + share * (b - np.mean(b - a))
    fit = Gaussian(padded(both, 14), np.ones((134, 1)), walk_cov(134), how)
    paths = fit.paths(14, np.sqrt(share * np.var(a - b)))
    return {
        "bias": np.mean(b - a),
        "steadier": "a" if share < 0.5 else "b",
        "sigma_level": fit.ratio * fit.sigma,
        "readings": paths,
        "risk": np.mean(fit.paths(14, 0).min(axis=1) < limit),
    }


def other(earlier, gauges):
    """A regression of gauge a on the gap between the gauges, with ARIMA(0,1,1) errors.

    The gap is white noise, and the regression removes the part of a's noise that the gap shows.
    """
    a, gap = gauges.a.to_numpy(), (gauges.a - gauges.b).to_numpy()
    fit = sm.tsa.ARIMA(a, gap - gap.mean(), order=(0, 1, 1)).fit()
    share, ma, variance = fit.params
    paths = fit.simulate(14, anchor="end", repetitions=2000, exog=np.zeros(14), rng=0)[:, 0].T
    rng, sigma_level = np.random.default_rng(1), (1 + ma) * np.sqrt(variance)
    paths += share * rng.normal(0, gap.std(), paths.shape)
    # The filter's variance is the gain, 1 + ma, times the observation variance, -ma * variance.
    last = rng.normal(fit.forecast(exog=[0]), np.sqrt((1 + ma) * -ma * variance), (2000, 1))
    levels = last + rng.normal(0, sigma_level, paths.shape).cumsum(axis=1)
    return {
        "bias": -stats.trim_mean(gap, 0.1),
        "steadier": "a" if share < 0.5 else "b",
        "sigma_level": sigma_level,
        "readings": paths,
        "risk": np.mean(levels.min(axis=1) < gauges.limit[1]),
    }


def by_forecast(gauges):
    a, b = forecast(gauges.a, 14).draws, forecast(gauges.b, 14).draws
    return {
        "bias": b[:, 0].mean() - a[:, 0].mean(),
        "steadier": "a" if a[:, 0].std() < b[:, 0].std() else "b",
        "sigma_level": np.sqrt(max(a[:, -1].var() - a[:, 0].var(), 0) / 13),
        "readings": a,
        "risk": np.mean(a.min(axis=1) < gauges.limit[1]),
    }


# The level from its changes, with fixed priors that are much wider.
NON_CENTRED = {
    "vector<offset=a[1], multiplier=unit>[n] level;": "vector[n] z;",
    "model {": """transformed parameters {
      vector[n] level = a[1] + 9 * unit * z[1] + sigma_level * (cumulative_sum(z) - z[1]);
    }
    model {""",
    "level[1] ~ normal(a[1], 10 * unit);": "",
    "level[2:n] ~ normal(level[1:(n - 1)], sigma_level);": "z ~ std_normal();",
    "normal(0, 2 * unit)": "cauchy(0, 100)",
}
RIGHT_PROGRAMS = {
    "as in lesson 07": {"<offset=a[1], multiplier=unit>": "", "<multiplier=unit>": ""},
    "non-centred": NON_CENTRED,
    "tight priors": {"normal(0, 2 * unit)": "exponential(2 / unit)"},
}
WRONG_PROGRAMS = {
    "the local level, with gauge a alone": ({"b ~ normal(level + bias, sigma_b);": ""}, 0),
    "one scale for both gauges": ({"bias, sigma_b)": "bias, sigma_a)"}, 0),
    "the bias on the wrong gauge": ({"level + bias": "level - bias"}, 0),
    "a forecast with no noise": ({"normal_rng(now, sigma_a)": "now"}, 0.5),
    "a level that starts again each day": (
        {"now = normal_rng(now,": "now = normal_rng(level[n],"},
        0.5,
    ),
}
