import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import minimize
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother
from statsmodels.tsa.statespace.structural import UnobservedComponents

from helpers import datasets, kalman_filter, kalman_smoother, simulation_smoother, state_space
from timeseries_course.statespace.models import StateSpace


def best_variances(y):
    def misfit(logs):
        model = state_space("level", sigma_obs=np.exp(logs[0]), sigma_level=np.exp(logs[1]))
        return -kalman_filter(y, model).log_likelihood(skip=1)

    best = minimize(misfit, [4.5, 3.5], method="Nelder-Mead", tol=1e-6)
    return np.exp(2 * best.x), -best.fun


def test_the_nile_matches_durbin_and_koopman():
    variances, log_likelihood = best_variances(datasets.nile())
    assert_allclose(variances, [15099, 1469.1], rtol=1e-4)
    assert log_likelihood == approx(-632.5456, abs=1e-4)


def test_the_nile_with_gaps_matches_r():
    y = datasets.nile().to_numpy(copy=True)
    y[20:40] = y[60:80] = np.nan
    assert_allclose(best_variances(y)[0], [17899.8, 685.8], rtol=1e-4)


def random_system(seed, size):
    rng = np.random.default_rng(seed)
    transition, root = rng.normal(size=(2, size, size))
    transition /= np.abs(np.linalg.eigvals(transition)).max()
    loading, start = rng.normal(size=(2, size))
    model = StateSpace(
        transition, loading, rng.random(size), 0.1 + rng.random(), start, root @ root.T
    )
    y = np.where(rng.random(25) < 0.25, np.nan, rng.normal(0, 2, 25))

    theirs = KalmanSmoother(1, size, tolerance=0)
    theirs.bind(y[:, None].copy())
    theirs["design"], theirs["obs_cov"] = loading[None], [[model.obs_sd**2]]
    theirs["transition"], theirs["selection"] = transition, np.eye(size)
    theirs["state_cov"] = np.diag(model.state_sd**2)
    theirs.initialize_known(start, model.start_cov)
    return y, model, theirs.smooth()


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_filter_and_smoother_match_statsmodels(seed, size):
    y, model, theirs = random_system(seed, size)
    filtered, (means, covs) = kalman_filter(y, model), kalman_smoother(y, model)
    assert filtered.log_likelihood() == approx(theirs.llf_obs.sum())
    assert_allclose(filtered.means, theirs.filtered_state.T, atol=1e-7)
    assert_allclose(filtered.covs, theirs.filtered_state_cov.T, atol=1e-7)
    assert_allclose(means, theirs.smoothed_state.T, atol=1e-7)
    assert_allclose(covs, theirs.smoothed_state_cov.T, atol=1e-7)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_simulated_paths_have_the_smoothers_moments(size):
    y, model, theirs = random_system(size, size)
    paths = simulation_smoother(y, model, (20_000,), np.random.default_rng(0))[..., 0]
    variances = theirs.smoothed_state_cov[0, 0]
    errors = paths - theirs.smoothed_state[0][:, None]
    assert np.abs(errors.mean(axis=1) / np.sqrt(variances / 20_000)).max() < 4.5
    assert_allclose(errors.var(axis=1), variances, rtol=0.05)
    # Draws with the right spread at each time could still be unrelated from one time to the next.
    neighbours = np.mean(errors[1:] * errors[:-1], axis=1)
    assert_allclose(
        neighbours, theirs.smoothed_state_autocov[0, 0, :-1], atol=0.04 * variances.max()
    )


NILE, LOG_AIR = datasets.nile(), np.log(datasets.air_passengers())
LEVEL = state_space("level", sigma_obs=1, sigma_level=1)
AIR_SCALES = {"sigma_obs": 0.01, "sigma_level": 0.027, "sigma_slope": 7e-4, "sigma_seasonal": 0.008}
NILE_SCALES = {"sigma_obs": 120, "sigma_level": 30, "sigma_slope": 0.1}


def exact_smoother(y, period, scales):
    model = UnobservedComponents(np.asarray(y), "lltrend", seasonal=period, use_exact_diffuse=True)
    return model.smooth(np.square(list(scales.values())))


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-9, 0), (1e12, 0), (1, 1e9)])
@pytest.mark.parametrize("gaps", [[], [0, 1, 2, 5, 40, 41]])
@pytest.mark.parametrize(
    ("y", "period", "scales"), [(NILE, None, NILE_SCALES), (LOG_AIR, 12, AIR_SCALES)]
)
def test_an_unknown_start_matches_the_exact_diffuse_smoother(y, period, scales, gaps, unit, origin):
    y = y.to_numpy(dtype=float, copy=True)
    y[gaps] = np.nan
    theirs = exact_smoother(y, period, scales)
    model = state_space("linear", period, **{name: sd * unit for name, sd in scales.items()})
    means, covs = kalman_smoother(y * unit + origin, model)
    means[:, 0] -= origin
    variances = np.diagonal(theirs.smoothed_state_cov)
    assert_allclose(np.diagonal(covs, axis1=1, axis2=2) / unit**2, variances, rtol=1e-4)
    assert np.abs((means / unit - theirs.smoothed_state.T) / np.sqrt(variances)).max() < 1e-3


def test_paths_from_an_unknown_start_have_the_exact_smoothers_moments():
    y = LOG_AIR.to_numpy(copy=True)[:40]
    y[[0, 1, 7]] = np.nan
    theirs, model = exact_smoother(y, 12, AIR_SCALES), state_space("linear", 12, **AIR_SCALES)
    paths = simulation_smoother(y + 1e6, model, (4000,), np.random.default_rng(0))[..., 0] - 1e6
    sd = np.sqrt(theirs.smoothed_state_cov[0, 0])
    assert np.abs((paths.mean(axis=1) - theirs.smoothed_state[0]) / sd).max() < 4.5 / np.sqrt(4000)
    assert_allclose(paths.std(axis=1), sd, rtol=0.05)


def test_a_gap_in_one_column_leaves_the_other_alone():
    means = kalman_filter(np.column_stack([[1, 2, 3], [1, np.nan, 3]]), LEVEL).means[..., 0]
    assert_allclose(means.T, [[1, 5 / 3, 2.5], [1, 1, 2.5]], rtol=1e-6)


@given(st.integers(0, 10**6), st.sampled_from([0, 0.3]), st.sampled_from([None, 3]))
def test_columns_together_are_as_each_alone(seed, share_missing, period):
    rng = np.random.default_rng(seed)
    y = np.where(rng.random((30, 3)) < share_missing, np.nan, rng.normal(size=(30, 3)))
    scales = {"sigma_obs": 1, "sigma_slope": 0.3} | ({"sigma_seasonal": 0.2} if period else {})
    model = state_space("smooth", period, **scales)
    means, log_likelihoods = kalman_smoother(y, model)[0], kalman_filter(y, model).log_likelihood(4)
    for i, column in enumerate(y.T):
        assert_allclose(means[:, i], kalman_smoother(column, model)[0], atol=1e-5)
        assert log_likelihoods[i] == approx(kalman_filter(column, model).log_likelihood(4))


@pytest.mark.parametrize("trend", ["linear", "damped"])
@pytest.mark.parametrize("leading", [5, 2000])
def test_leading_gaps_leave_the_likelihood_alone(trend, leading):
    model, padded = state_space(trend, **NILE_SCALES), np.r_[np.full(leading, np.nan), NILE]
    trimmed = kalman_filter(NILE, model).log_likelihood(skip=2)
    assert kalman_filter(padded, model).log_likelihood(skip=2) == approx(trimmed)


def test_a_gap_in_the_first_season_delays_a_starting_value():
    y, differences = LOG_AIR.where(np.arange(144) != 3), []
    for factor in (0.5, 1, 3):
        scales = {name: sd * factor for name, sd in AIR_SCALES.items()}
        ours = kalman_filter(y, state_space("linear", 12, **scales)).log_likelihood(skip=13)
        differences.append(ours - exact_smoother(y, 12, scales).llf)
    assert np.ptp(differences) < 1e-3


@pytest.mark.parametrize("trend", ["level", "smooth"])
def test_with_no_observation_error_the_level_is_the_data(trend):
    scale = "sigma_level" if trend == "level" else "sigma_slope"
    means, covs = kalman_smoother(NILE, state_space(trend, sigma_obs=0, **{scale: 5}))
    assert_allclose(means[:, 0], NILE)
    assert_allclose(covs[:, 0, 0], 0, atol=1e-6)


@pytest.mark.parametrize("as_given", [pd.Series, pd.DataFrame])
def test_absent_dates_are_gaps_and_disordered_ones_are_refused(as_given):
    with_gaps = LOG_AIR.where(np.arange(144) % 17 != 3)
    means = kalman_smoother(as_given(with_gaps.dropna()), LEVEL)[0]
    assert_allclose(means.ravel(), kalman_smoother(with_gaps.to_numpy(), LEVEL)[0].ravel())
    for rows in ([0, 1, 1, 2], [3, 2, 1, 0]):
        with pytest.raises(ValueError, match="1949"):
            kalman_filter(as_given(LOG_AIR.iloc[rows]), LEVEL)


def test_a_period_of_one_is_no_season():
    assert state_space("level", 1, sigma_obs=1, sigma_level=1).loading.tolist() == [1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sigma_slope": 1}, "sigma_level. Give each"),
        ({"sigma_obs": -1}, "negative"),
        ({"sigma_obs": np.inf}, "infinite"),
        ({"period": 52.18}, "period must be a whole number"),
        ({"period": 0}, "period must be a whole number"),
        ({"period": 10**6}, "period must be a whole number"),
    ],
)
def test_impossible_models_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        state_space("level", **{"sigma_obs": 1, "sigma_level": 1} | options)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([], "column of numbers"),
        (3, "column of numbers"),
        (np.empty((0, 2)), "at least one value"),
        ([1, np.inf], "infinite"),
        (np.ones((5, 3)), "cannot be paired"),
    ],
)
def test_impossible_series_are_refused(y, cause):
    with pytest.raises(ValueError, match=cause):
        kalman_filter(y, state_space("level", sigma_obs=[1, 2], sigma_level=1))
