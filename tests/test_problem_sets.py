"""Simulated students take each set: two in sound ways, one by shortcuts, and one by copying.

Where another common method answers a question, such as the airline model, a third uses that.

The solvers see only the student's tables. To print the rates over a larger class, with new data:
SECRET=anything STUDENTS=100 pytest -s tests/test_problem_sets.py
"""

import io
import os
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, signal, stats
from statsmodels.tsa.ar_model import ar_select_order
from statsmodels.tsa.seasonal import STL

from helpers import acf, adf, decompose, ema, fit_ar, seasonal_naive
from timeseries_course.classroom.marking.assigning import draw_from, find_set, load_set

STUDENTS = int(os.environ.get("STUDENTS", 12))
SECRET = os.environ.get("SECRET", "student")
Z = stats.norm.ppf([0.05, 0.5, 0.95])
pytestmark = pytest.mark.filterwarnings("ignore")


def band(mean, sd):
    return np.asarray(mean)[:, None] + np.multiply.outer(sd, Z)


def ols(y, *columns):
    return sm.OLS(np.asarray(y), np.column_stack([*columns, np.ones(len(y))])).fit()


def walk_cov(n, times=1):
    """Of white noise that is summed this many times."""
    sums = np.linalg.matrix_power(np.tri(n), times)
    return sums @ sums.T


class Gaussian:
    """Values as a regression, plus white noise, plus a multiple of a covariance. It needs no filter.

    `how` 0 takes the likeliest ratio of the two scales, and 1 its posterior mean.
    """

    def __init__(self, y, design, cov, how):
        seen = np.flatnonzero(~np.isnan(y))
        roots, basis = np.linalg.eigh(cov[np.ix_(seen, seen)])
        x, z, ratios = basis.T @ design[seen], basis.T @ y[seen], np.geomspace(0.005, 5, 50)

        def fit(ratio):
            weights = 1 / (1 + ratio**2 * roots)
            information = x.T * weights @ x
            beta = np.linalg.solve(information, x.T * weights @ z)
            free = len(z) - len(beta)
            variance = weights @ (z - x @ beta) ** 2 / free
            log_det = np.linalg.slogdet(information)[1] - np.log(weights).sum()
            return -(free * np.log(variance) + log_det) / 2, beta, variance, information, weights

        scores = np.array([fit(ratio)[0] for ratio in ratios])
        self.ratio = ratios[scores.argmax()]
        if how:
            self.ratio = np.average(ratios, weights=np.exp(scores - scores.max()) * ratios)
        self.score, self.beta, variance, information, weights = fit(self.ratio)
        self.sigma, cross = np.sqrt(variance), self.ratio**2 * cov[:, seen] @ basis
        self.mean = design @ self.beta + cross * weights @ (z - x @ self.beta)
        left = design - cross * weights @ x
        doubt = self.ratio**2 * cov - cross * weights @ cross.T
        self.cov = variance * (doubt + left @ np.linalg.solve(information, left.T))

    def paths(self, steps, noise=None):
        cov = self.cov[-steps:, -steps:] + (noise or self.sigma) ** 2 * np.eye(steps)
        return np.random.default_rng(0).multivariate_normal(self.mean[-steps:], cov, 2000)


def padded(y, steps):
    return np.r_[y, np.full(steps, np.nan)]


def arma_fit(y, p, q, *columns):
    """By conditional least squares: the BIC, the ARMA polynomials and the whitened regression."""
    design = np.column_stack([*columns, np.ones(len(y))])

    def whitened(terms):
        ar, ma = np.r_[1, -terms[:p]], np.r_[1, np.clip(terms[p:], -0.99, 0.99)]
        white = signal.lfilter(ar, ma, np.c_[y, design], axis=0)[10:]
        return ar, ma, white[:, 0], white[:, 1:]

    def residuals(terms):
        _, _, z, x = whitened(terms)
        return z - x @ np.linalg.lstsq(x, z)[0]

    ar, ma, z, x = whitened(optimize.leastsq(residuals, np.full(p + q, 0.1))[0])
    fit = sm.OLS(z, x).fit()
    return fit.bic + (p + q) * np.log(len(y)), ar, ma, fit


def arma_band(errors, ar, ma, steps):
    innovations = signal.lfilter(ar, ma, errors)
    mean = signal.lfilter(ma, ar, np.r_[innovations, np.zeros(steps)])[-steps:]
    response = signal.lfilter(ma, ar, np.eye(steps)[0])
    return band(mean, innovations[10:].std() * np.sqrt(np.cumsum(response**2)))


def set01(how, plant):
    y, scrap, t = plant.bottles, plant.scrap.to_numpy(), np.linspace(0, 1, 600)
    if how == "shortcut":
        return {
            "peak": y.max() - y.mean(),
            "echo": acf(y, 30)[2:].argmax() + 2,
            "next_scrap": scrap[-1],
        }
    trend = np.polyval(np.polyfit(t, y, 4), t)
    detrended = y / trend
    spreads = [
        detrended.groupby(y.index % p).transform("mean").sub(detrended).std() for p in range(2, 15)
    ]
    period = 2 + np.flatnonzero(spreads < 1.1 * np.min(spreads))[0]
    grows = (y - trend)[400:].std() > 1.4 * (y - trend)[:200].std()
    season = "multiplicative" if grows else "additive"
    if how == 0:
        parts = decompose(y, period, season)
        top, left = parts.seasonal.max() - grows, parts.residual.dropna()
    else:
        rest = y / trend - 1 if grows else y - trend
        pattern = rest.groupby(y.index % period).transform("mean")
        top, left = pattern.max(), rest - pattern
    alphas = np.arange(0.05, 1, 0.05)
    losses = [np.mean(np.abs(scrap[1:] - ema(scrap, a)[:-1]) ** (2 - how)) for a in alphas]
    return {
        "period": period,
        "season": season,
        "peak": top * trend[589] if grows else top,
        "echo": acf(left.to_numpy(), 30)[2:].argmax() + 2,
        "next_scrap": ema(scrap, alphas[np.argmin(losses)])[-1],
    }


def set02(how, timber, trade):
    y, limit = timber.price.to_numpy(), timber.limit[1]
    links = (trade if how == "shortcut" else trade.diff()).corr().orders.drop("orders").abs()
    driver = links.idxmax() if links.max() > 0.1 else "none"
    wanders = adf(y).pvalue > 0.05
    steady = np.diff(y) if wanders else y
    order = max(ar_select_order(steady, 6, "aic" if how else "bic").ar_lags)
    paths = fit_ar(
        steady - how * steady.mean() if how == 1 and wanders else steady, order
    ).simulate(12, seed=2)
    if wanders:
        paths = y[-1] + paths.cumsum(axis=1)
    if how == "shortcut":
        risk = np.mean(paths[:, -1] > limit)
        return {"driver": driver, "prices": seasonal_naive(y, 12, 1), "risk": risk}
    return {
        "kind": "difference" if wanders else "stationary",
        "order": order,
        "prices": paths,
        "risk": np.mean(paths.max(axis=1) > limit),
        "driver": driver,
    }


def set03(how, gauges):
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
        "risk": np.mean(paths.min(axis=1) < limit),
    }


def set04(how, tower, chains):
    y = tower.lean.to_numpy()
    if how == "shortcut":
        return {"sigma_obs": np.diff(y).std(), "hindsight": y[59], "leans": seasonal_naive(y, 8, 1)}
    faults = {
        "apart": np.ptp(chains.mean()) > 0.4,
        "drifting": (chains[250:].mean() - chains[:250].mean()).mean() > 0.4,
        "narrow": chains.std().min() < 0.7 * chains.std().max(),
        "sound": True,
    }
    line = np.vander(np.arange(108.0), 2)
    fits = {"level": Gaussian(padded(y, 8), line, walk_cov(108), how)}
    fits["smooth"] = Gaussian(padded(y, 8), line, walk_cov(108, 2), how)
    trend = max(fits, key=lambda name: fits[name].score)
    fits["level"] = Gaussian(padded(y, 8), line[:, 1:], walk_cov(108), how)
    return {
        "fault": next(name for name in faults if faults[name]),
        "trend": trend,
        "sigma_obs": fits[trend].sigma,
        "hindsight": fits[trend].mean[59],
        "leans": fits[trend].paths(8),
    }


def set05(how, museum):
    y = museum.visitors.to_numpy(float)
    if how == "shortcut":
        paths = seasonal_naive(y, 12, 12).draws
        tickets = np.quantile(paths, 0.95, axis=0).sum() + 12 * np.mean(y[12:] - y[:-12])
        return {"adjusted": y[-1], "visitors": paths, "tickets": tickets}
    changes = y[12:] - y[:-12]
    is_log = np.diff(changes[-60:]).std() / np.diff(changes[:60]).std() > 1.6
    back = np.exp if is_log else np.asarray
    z = np.log(y) if is_log else y
    if how == 0:
        from helpers import fit_structural

        model = fit_structural(museum.visitors, "linear", 12, log=is_log)
        parts = model.components()
        level, season = np.mean(parts["level"], axis=0), np.mean(parts["seasonal"], axis=0)
        level, season, paths = (
            np.asarray(level)[-1],
            np.asarray(season)[-12:],
            model.forecast(12).draws,
        )
    else:
        model = sm.tsa.UnobservedComponents(z / z.std(), "lltrend", seasonal=12).fit(disp=False)
        level, season = z.std() * model.level.smoothed[-1], z.std() * model.seasonal.smoothed[-12:]
        paths = back(z.std() * model.simulate(12, anchor="end", repetitions=400, rng=0)[:, 0].T)
    return {
        "scale": "log" if is_log else "plain",
        "adjusted": back(level),
        "summer": 100 * (back(level + season[6]) - back(level + season[0])) / back(level),
        "visitors": paths,
        "tickets": np.quantile(paths.sum(axis=1), 0.95),
    }


def set06(how, flour):
    y, errors = flour.demand.to_numpy(), flour[["acme", "bolt"]].sub(flour.demand, axis=0).abs()
    if how == "shortcut":
        return {
            "scaled_error": errors.acme.mean(),
            "demand": band(np.full(10, y[-1]), np.diff(y).std()),
        }
    test = stats.wilcoxon if how else stats.ttest_rel
    is_clear = test(errors.acme, errors.bolt).pvalue < 0.05
    held = flour.demand.between(flour.acme_low, flour.acme_high).mean()
    line = np.vander(np.arange(310.0), 2)
    if adf(y).pvalue < 0.01 and acf(y, 10)[10] < 0.3:
        family, demand = "autoregression", fit_ar(y, 1 + how).simulate(10)
    elif acf(np.diff(y), 12)[2:].mean() < 0.05:
        family = "smoothing"
        demand = Gaussian(padded(y, 10), line[:, 1:], walk_cov(310), 0).paths(10)
        if how:
            _, _, ma, _ = arma_fit(np.diff(y), 0, 1)
            demand = y[0] + arma_band(y - y[0], [1, -1], ma, 10)
    else:
        family = "holt"
        demand = Gaussian(padded(y, 10), line, walk_cov(310, 2), 0).paths(10)
        if how:
            ma = optimize.leastsq(
                lambda m: signal.lfilter([1, -2, 1], [1, *m], y - y[0])[10:], [-1.2, 0.4]
            )[0]
            demand = y[0] + arma_band(y - y[0], [1, -2, 1], [1, *ma], 10)
    return {
        "scaled_error": errors.acme.mean() / np.abs(np.diff(y)).mean(),
        "better": errors.mean().idxmin() if is_clear else "neither",
        "intervals": ["too narrow", "honest", "too wide"][np.digitize(held, [0.86, 0.94])],
        "family": family,
        "demand": demand,
    }


def set07(how, till, tyres):
    days, sold = till.asfreq("D"), tyres.sold.to_numpy()
    y, sign = days.takings.where(days.takings > 0), days.sign.ffill()
    gaps, y = y.isna().sum(), y.where(y < 3 * y.median())
    if how == "shortcut":
        effect = y[sign == 1].mean() - y[sign == 0].mean()
        return {
            "gaps": len(days) - len(till),
            "effect": effect,
            "stock": 7 * int(np.quantile(sold, 0.95)),
        }
    fit = Gaussian(y.to_numpy(), np.c_[sign, np.ones(240)], walk_cov(240), how)
    stock = 7 * sold.mean() + Z[2] * np.sqrt(7) * sold.std()
    if how:
        stock = np.quantile(np.random.default_rng(0).choice(sold, (4000, 7)).sum(axis=1), 0.95)
    counts = "poisson" if sold.var() < 1.2 * sold.mean() else "negative binomial"
    return {"gaps": gaps, "effect": fit.beta[0], "counts": counts, "stock": np.ceil(stock)}


def set08(how, works, plan):
    y, doses = works.hardness.to_numpy()[8:], np.r_[works.dose, plan.dose]
    lagged = [doses[8 - lag :][:404] for lag in range(9)]
    links = [np.corrcoef(np.diff(y), np.diff(x[:392]))[0, 1] for x in lagged]
    delay = np.argmax(links)
    x = lagged[delay]
    if how == "shortcut":
        fit = ols(y, x[:392])
        hardness = band(np.full(12, y.mean()), y.std())
        return {"standard_error": fit.bse[0], "hardness": hardness}
    orders = {"AR(1)": (1, 0), "AR(2)": (2, 0), "MA(1)": (0, 1)}
    fits = {name: arma_fit(y, *order, x[:392]) for name, order in orders.items()}
    errors = min(fits, key=lambda name: fits[name][0])
    _, ar, ma, fit = arma_fit(y, 8, 0, x[:392]) if how else fits[errors]  # or any long AR
    line = fit.params[0] * x + fit.params[1]
    return {
        "delay": delay,
        "errors": errors,
        "effect": fit.params[0],
        "standard_error": fit.bse[0],
        "hardness": line[392:, None] + arma_band(y - line[:392], ar, ma, 12),
    }


def set09(how, network, outlook):
    pressure, flow, heat = network.pressure, network.flow.to_numpy(), network.heat
    if how == "shortcut":
        frequencies, power = signal.periodogram(pressure)
        return {"period": 1 / frequencies[power.argmax()], "heat": seasonal_naive(heat, 14, 7)}
    rest = pressure - pressure.groupby(pressure.index.dayofweek).transform("mean")
    frequencies, power = signal.periodogram(
        fit_ar(rest.to_numpy(), 1).residuals[1:], nfft=[None, 8192][how]
    )
    period = 1 / frequencies[np.argmax(power * (frequencies > 1 / 42))]

    def cusum(values):
        k = np.arange(1, 1096)
        sums = np.abs(np.cumsum(values - values.mean()))[:-1] / values.std()
        scores = sums / np.sqrt(k * (1096 - k) / 1096)
        return scores[50:-50].max(), scores[50:-50].argmax() + 52

    away = np.abs(flow - np.median(flow))
    events = {"shift": cusum(flow), "spread": cusum(away), "outlier": (5, away.argmax() + 1)}
    event = max(events, key=events.get)
    both = pd.concat([network, outlook])
    week = np.eye(7)[both.index.dayofweek][:, 1:]
    knots = [[knot] for knot in range(10, 20)] if how == 0 else [[5, 10, 13, 16, 20]]
    designs = [
        np.c_[both.holiday, week, np.maximum(np.subtract.outer(k, both.temperature.values).T, 0)]
        for k in knots
    ]
    design = min(designs, key=lambda one: ols(heat, one[:1096]).ssr)
    _, ar, ma, fit = arma_fit(heat.to_numpy(), 1 + how, 0, design[:1096])
    line = design @ fit.params[:-1] + fit.params[-1]
    return {
        "period": period,
        "event": event,
        "day": events[event][1],
        "holiday": fit.params[0],
        "heat": line[1096:, None] + arma_band(heat.to_numpy() - line[:1096], ar, ma, 14),
    }


def set10(how, currency, regions, shops, opening):
    r, totals, first = currency.change.to_numpy(), shops.sum(axis=1), opening.shop_13.item()
    if how == "shortcut":
        total = band(np.full(4, totals.mean()), np.sqrt(shops.var().sum()))
        return {"value_at_risk": 2.326 * r.std(), "total": total, "new_shop": first}

    def variances(omega, alpha, beta):
        return signal.lfilter([1], [1, -beta], np.r_[r.var(), omega * r.var() + alpha * r**2])

    def loss(terms):
        v = variances(*np.abs(terms))[:-1]
        return np.sum(np.log(v) + r**2 / v)

    v = variances(*np.abs(optimize.fmin(loss, [0.03, 0.1, 0.85], disp=False)))
    quantile = -np.quantile(r / np.sqrt(v[:-1]), 0.01) if how else 2.326
    leader, past = "neither", [regions.shift(lag)[2:] for lag in range(1, 2 + how)]
    for cause, effect in (("north", "south"), ("south", "north")):
        own = ols(regions[effect][2:], *(lagged[effect] for lagged in past))
        if ols(regions[effect][2:], *past).compare_f_test(own)[1] < 0.02:
            leader = cause
    total = band(np.full(4, shops.mean().sum()), np.sqrt(shops.cov().to_numpy().sum()))
    if how:
        total = np.tile(totals.quantile([0.05, 0.5, 0.95]), (4, 1))
    between = shops.mean().var() * (1 + 0.3 * how)  # as a posterior mean would have it
    weight = between / (between + shops.var().mean())
    return {
        "value_at_risk": quantile * np.sqrt(v[-1]),
        "leader": leader,
        "total": total,
        "new_shop": weight * first + (1 - weight) * shops.mean().mean(),
    }


def contest(how, **tables):
    answers = {}
    for (name, frame), steps, period in zip(tables.items(), [12, 14, 8, 10], [12, 7, 4, 1]):
        y, t = np.log(frame.y.to_numpy()), np.arange(len(frame) + steps)
        design = np.c_[t, np.eye(period)[t % period]]
        if how == "shortcut":
            answers[name] = np.tile(frame.y.iloc[-period:].mean(), (steps, 3))
        elif how == 0:
            answers[name] = np.exp(
                Gaussian(padded(y, steps), design, walk_cov(len(t)), 1).paths(steps)
            )
        else:
            line = design @ np.linalg.lstsq(design[:-steps], y)[0]
            rest = y - line[:-steps]
            _, ar, ma, _ = arma_fit(np.diff(rest), 1, 1)
            answers[name] = np.exp(
                line[-steps:, None] + arma_band(rest, np.convolve(ar, [1, -1]), ma, steps)
            )
    return answers


def arima_paths(y, steps, **orders):
    fit = sm.tsa.ARIMA(np.asarray(y), **orders).fit()
    return fit.simulate(steps, anchor="end", repetitions=1000, rng=0).reshape(steps, -1).T


def other01(earlier, plant):
    period, grows = earlier["period"], earlier["season"] == "multiplicative"
    y = plant.bottles.to_numpy(float)
    parts = STL(np.log(y) if grows else y, int(period), seasonal=13).fit()
    top = parts.seasonal[589 - period // 2 :][:period].max()
    smoothing = sm.tsa.SimpleExpSmoothing(plant.scrap.to_numpy(), "estimated").fit()
    return {
        "peak": np.exp(parts.trend[589]) * np.expm1(top) if grows else top,
        "next_scrap": smoothing.forecast(1),
    }


def other02(earlier, timber, trade):
    order = earlier["order"], int(earlier["kind"] == "difference"), 0
    paths = arima_paths(timber.price, 12, order=order)
    return {"prices": paths, "risk": np.mean(paths.max(axis=1) > timber.limit[1])}


def other03(earlier, gauges):
    """From gauge a alone."""
    paths = arima_paths(gauges.a, 14, order=(0, 1, 1))
    return {"readings": paths, "risk": np.mean(paths.min(axis=1) < gauges.limit[1])}


def other04(earlier, tower, chains):
    y, unit = tower.lean.to_numpy(), tower.lean.diff().std()
    trend = {"level": "llevel", "smooth": "strend"}[earlier["trend"]]
    fit = sm.tsa.UnobservedComponents((y - y[0]) / unit, trend).fit(disp=False)
    times = 1 + (trend == "strend")
    return {
        "sigma_obs": unit * np.sqrt(fit.params[0]),
        "hindsight": y[0] + unit * fit.level.smoothed[59],
        "leans": y[0] + unit * arima_paths((y - y[0]) / unit, 8, order=(0, times, times)),
    }


def other05(earlier, museum):
    y = museum.visitors.to_numpy(float)
    z, back = y / y.std(), lambda values: values * y.std()
    if earlier["scale"] == "log":
        z, back = np.log(y), np.exp
    paths = back(arima_paths(z, 12, order=(0, 1, 1), seasonal_order=(0, 1, 1, 12)))
    parts = STL(z, 12, seasonal=13).fit()
    level, july, january = back(parts.trend[-1] + np.r_[0, parts.seasonal[[-6, -12]]])
    return {
        "adjusted": level,
        "summer": 100 * (july - january) / level,
        "visitors": paths,
        "tickets": np.quantile(paths.sum(axis=1), 0.95),
    }


def other07(earlier, till, tyres):
    days = till.asfreq("D")
    y = days.takings.where(days.takings.between(0, 3 * days.takings.median())).to_numpy()
    unit = np.nanstd(np.diff(y))
    fit = sm.tsa.ARIMA(y / unit, days.sign.ffill().to_numpy(), order=(0, 1, 1)).fit()
    stock = np.ceil(tyres.sold.rolling(7).sum().quantile(0.95))
    return {"effect": unit * fit.params[0], "stock": stock}


def other08(earlier, works, plan):
    rows = works.assign(dose=works.dose.shift(earlier["delay"])).dropna()
    fit = ols(rows.hardness, rows.dose).get_robustcov_results("HAC", maxlags=5)
    return {"effect": fit.params[0], "standard_error": fit.bse[0]}


def other09(earlier, network, outlook):
    week, warmth = np.eye(7)[network.index.dayofweek][:, 1:], network.temperature
    return {"holiday": ols(network.heat, network.holiday, week, warmth, warmth**2).params[0]}


def tables_of(student):
    tables = {}
    for name, text in student["tables"].items():
        is_dated = text.startswith("date,")
        tables[name] = pd.read_csv(io.StringIO(text), index_col=0, parse_dates=is_dated)
    return tables


SOLVERS = [set01, set02, set03, set04, set05, set06, set07, set08, set09, set10, contest]
# Each is given the first solver's answers, for choices such as whether to take logs.
OTHERS = {set01: other01, set02: other02, set03: other03, set04: other04, set05: other05}
OTHERS |= {set07: other07, set08: other08, set09: other09}
SLOW = [set05, contest]  # these call the course's and statsmodels' own fits, so fewer take them


@pytest.mark.parametrize("solve", SLOW + [one for one in SOLVERS if one not in SLOW])
def test_sound_work_earns_the_marks_and_shortcuts_and_copying_do_not(solve):
    recipe = load_set(find_set(solve.__name__).read_text("utf-8"), solve.__name__)
    questions = {question.name: question for question in recipe["QUESTIONS"]}
    assert len(questions) in (5, 6)
    count = STUDENTS // 4 if solve in SLOW else STUDENTS
    students = [draw_from(recipe, f"{SECRET} {number}") for number in range(count)]
    shares = defaultdict(lambda: defaultdict(list))
    for student, neighbour in zip(students, students[1:] + students[:1]):
        answers = {how: solve(how, **tables_of(student)) for how in (0, 1, "shortcut")}
        if solve in OTHERS:
            answers["other"] = OTHERS[solve](answers[0], **tables_of(student))
        for how in answers:
            for name, answer in answers[how].items():
                plain = questions[name].tidy(answer)
                shares[how][name].append(
                    questions[name].mark(plain, student["targets"][name]).share
                )
                if how == 0:
                    copied = questions[name].mark(plain, neighbour["targets"][name])
                    shares["copied"][name].append(copied.share)
    rates = pd.DataFrame({how: pd.DataFrame(shares[how]).mean() for how in shares})
    print(f"\n{solve.__name__}\n{rates.round(2)}")
    points = pd.Series({name: questions[name].points for name in rates.index})
    earned = rates.mul(points, axis=0).sum() / rates.notna().mul(points, axis=0).sum()
    print(earned.round(2).to_dict())
    assert set(shares[0]) == set(students[0]["targets"])
    assert min(earned[0], earned[1], earned.get("other", 1)) >= 0.85
    assert max(earned["shortcut"], earned["copied"]) <= 0.35
