import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import minimize
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from helpers import datasets, kalman_filter, kalman_smoother, simulation_smoother, state_space
from helpers.kalman import StateSpace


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


@pytest.mark.parametrize(
    ("scales", "cause"),
    [
        ({"sigma_obs": 1}, "sigma_level. Give each"),
        ({"sigma_obs": -1, "sigma_level": 2}, "negative"),
    ],
)
def test_impossible_scales_are_refused(scales, cause):
    with pytest.raises(ValueError, match=cause):
        state_space("level", **scales)
