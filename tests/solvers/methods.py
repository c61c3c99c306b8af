"""Methods that the simulated students of several sets use."""

import numpy as np
import statsmodels.api as sm
from scipy import optimize, signal, stats

Z = stats.norm.ppf([0.05, 0.5, 0.95])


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
        noise = self.sigma if noise is None else noise
        cov = self.cov[-steps:, -steps:] + noise**2 * np.eye(steps)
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


def arima_paths(y, steps, **orders):
    fit = sm.tsa.ARIMA(np.asarray(y), **orders).fit()
    return fit.simulate(steps, anchor="end", repetitions=1000, rng=0).reshape(steps, -1).T
