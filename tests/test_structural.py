import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from statsmodels.tsa.statespace.structural import UnobservedComponents

from helpers import datasets, fit_structural, kalman_filter, kalman_smoother, state_space
from timeseries_course.statespace.checks import model_problems
from timeseries_course.statespace.likelihood import Likelihood
from timeseries_course.statespace.models import TRENDS
from timeseries_course.statespace.observations import Observations
from timeseries_course.statespace.regressors import as_table
from timeseries_course.statespace.states import draw_parts
from timeseries_course.statespace.structure import Structure, Waves

AIR, WALK, BELTS = datasets.air_passengers(), datasets.random_walk(), datasets.seatbelts()


@given(
    st.sampled_from(list(TRENDS)),
    st.sampled_from([None, 2, 3, 4, 7, 12]),
    st.integers(40, 70),
    st.integers(0, 5),
    st.integers(0, 10**6),
)
def test_the_fast_likelihood_equals_the_plain_filters(trend, period, n, gaps, seed):
    rng, structure = np.random.default_rng(seed), Structure(trend, period)
    y = rng.normal(size=n).cumsum()
    y[rng.choice(np.arange(structure.size, n - 1), gaps)] = np.nan
    sigmas = rng.uniform(0.3, 2, (4, len(structure.scales)))
    fast = Likelihood(y, structure, np.empty((n, 0)), np.empty(0)).log_density(sigmas)
    filters = [kalman_filter(y, structure.state_space(row)) for row in sigmas]
    assert np.ptp(fast - [plain.log_likelihood(skip=structure.size) for plain in filters]) < 1e-3


@given(
    st.sampled_from(list(TRENDS)),
    st.sampled_from([None, 2, 4, 7]),
    st.integers(30, 37),
    st.sampled_from([[], [0, 1, 12, 13, -1]]),
)
def test_drawn_parts_have_the_kalman_smoothers_moments(trend, period, n, gaps):
    rng, structure, paths = np.random.default_rng(n), Structure(trend, period), 2000
    y = pd.Series(rng.normal(size=n).cumsum())
    y.iloc[gaps] = np.nan
    data = Observations(y, pd.DataFrame(index=y.index), structure)
    likelihood = Likelihood(data.scaled[data.span], structure, data.columns[data.span], np.empty(0))
    sigmas = np.tile(rng.uniform(0.1, 1, len(structure.scales)), (paths, 1))
    unknowns = likelihood.draw_unknowns(sigmas, rng)
    drawn = [parts for _, parts in draw_parts(structure, data, likelihood, sigmas, unknowns, rng)]
    means, covs = kalman_smoother(data.scaled, structure.state_space(sigmas[0]))
    for i, name in enumerate(structure.recursions()):
        errors = (np.concatenate([parts[name] for parts in drawn]) - means[:, i]) / covs[
            :, i, i
        ] ** 0.5
        assert np.abs(errors.mean(axis=0)).max() < 5 / np.sqrt(paths)
        assert np.abs(errors.std(axis=0) - 1).max() < 5 / np.sqrt(2 * paths)


@pytest.mark.parametrize(
    "index",
    [pd.RangeIndex(6), pd.RangeIndex(1990, 1996), pd.Index(np.arange(6) / 2), AIR.index[:6]],
)
def test_regressors_are_matched_by_label_and_arrays_by_position(index):
    x = pd.Series(np.arange(6.0), index, name="x")
    shuffled = x.iloc[[3, 0, 5, 1, 4, 2]]
    assert as_table(shuffled, index, by_label=True).x.tolist() == x.tolist()
    assert as_table(shuffled, index, by_label=False).x.tolist() == shuffled.tolist()
    for unlabelled in (shuffled.to_numpy(), shuffled.reset_index(drop=True)):
        assert as_table(unlabelled, index, by_label=True).iloc[:, 0].tolist() == shuffled.tolist()
    with pytest.raises(ValueError, match="none or several"):
        as_table(x.iloc[[1, 1, 2, 3, 4, 5]], index, by_label=True)


def test_the_fast_likelihood_equals_statsmodels_with_a_regressor():
    y, law = np.log(BELTS.drivers.to_numpy()), BELTS[["law"]].to_numpy()
    theirs = UnobservedComponents(
        y, "lltrend", seasonal=12, exog=law, mle_regression=False, use_exact_diffuse=True
    )
    sigmas = np.random.default_rng(0).uniform(0.001, 0.1, (5, 4))
    fast = Likelihood(y, Structure("linear", 12), law, np.array([1e6])).log_density(sigmas)
    assert np.ptp(fast - [theirs.loglike(row**2) for row in sigmas]) < 1e-5


@pytest.mark.parametrize(
    ("y", "options", "cause"),
    [
        ([1, 3, 2], {}, "too short"),
        (AIR[:20], {"period": 12}, "too short"),
        ([5] * 30, {}, "constant"),
        (np.arange(30), {}, "exact pattern"),
        (AIR - 104, {"log": True}, "above zero.*1949-11"),
        (AIR, {"trend": "cubic"}, "one of level, smooth"),
        (AIR, {"period": 1}, "at least 2"),
        (AIR, {"harmonics": 2}, "needs a period"),
        (AIR, {"period": 12, "harmonics": 7}, "from 1 to 6"),
        (AIR, {"prior_scale": 0}, "above zero"),
        (pd.Series(AIR.to_numpy(), np.arange(144) ** 2), {}, "evenly spaced"),
        (AIR.where(AIR.index.month != 3), {"period": 12}, "missing in every period"),
        (AIR, {"regressors": np.ones(10)}, "10 rows"),
        (AIR, {"regressors": np.ones(144)}, "constant"),
        (AIR, {"regressors": np.arange(144)}, "repeats what the trend"),
        (AIR, {"regressors": AIR.shift()}, "In the regressor.*missing"),
        (AIR, {"regressors": BELTS.law[:144].set_axis(AIR.index).rename("sigma_obs")}, "begins"),
        (np.r_[AIR, np.full(401, np.nan), AIR], {}, "401 missing values"),
        (np.ones(20_001), {}, "limit is 20,000"),
    ],
    ids=range(19),
)
def test_bad_input_is_named(y, options, cause):
    with pytest.raises(ValueError, match=cause):
        fit_structural(y, **options)


def assert_near(model, exact_means):
    assert model.problems == []
    for name, mean in exact_means.items():
        assert abs(model[name].mean() - mean) < 0.35 * model[name].std(), name


class TestFits:
    @pytest.fixture(scope="class")
    @classmethod
    def seasonal(cls):
        return fit_structural(AIR, period=12, log=True)

    @pytest.mark.parametrize("seed", [1, 2])
    @pytest.mark.parametrize(
        ("y", "trend", "exact"),
        [
            (WALK, "level", {"sigma_level": 0.951, "sigma_obs": 0.325}),
            (AIR, "level", {"sigma_level": 33.87, "sigma_obs": 2.91}),
            (AIR, "smooth", {"sigma_slope": 33.99, "sigma_obs": 8.64}),
            (AIR, "linear", {"sigma_level": 34.0, "sigma_slope": 0.81, "sigma_obs": 2.9}),
        ],
    )
    def test_means_match_quadrature(self, y, trend, exact, seed):
        assert_near(fit_structural(y, trend, seed=seed), exact)

    def test_two_modes_of_like_mass_are_both_found(self):
        y = BELTS.drivers
        slope, obs = np.meshgrid(np.geomspace(0.01, 300, 150), np.geomspace(50, 350, 60))
        model = state_space("smooth", sigma_slope=slope, sigma_obs=obs)
        log_prior = np.log(slope * obs) - (slope**2 + obs**2) / (2 * y.diff().var())
        log_posterior = kalman_filter(y, model).log_likelihood(skip=2) + log_prior
        weights = np.exp(log_posterior - log_posterior.max())
        rough_share = np.average(slope > 30, weights=weights)
        fit = fit_structural(y, "smooth")
        assert 0.02 < rough_share < 0.98 and fit.problems == []
        assert np.mean(fit["sigma_slope"] > 30) == approx(rough_share, abs=0.04)

    def test_the_seasonal_model_matches_pymc(self, seasonal):
        exact = {"obs": 0.0096, "level": 0.027, "slope": 0.0007, "seasonal": 0.0085}
        assert_near(seasonal, {f"sigma_{name}": mean for name, mean in exact.items()})

    def test_components_and_forecast_match_statsmodels(self, seasonal):
        theirs = UnobservedComponents(np.log(AIR), "lltrend", seasonal=12, use_exact_diffuse=True)
        theirs = theirs.smooth(seasonal.summary().q50.to_numpy() ** 2)
        parts, ahead = seasonal.components(), seasonal.forecast(6)
        assert parts["level"].columns.equals(AIR.index)
        assert_allclose(parts["level"].mean(), theirs.level.smoothed, atol=0.006)
        assert_allclose(parts["seasonal"].mean(), theirs.seasonal.smoothed, atol=0.006)
        bounds = np.exp(theirs.get_forecast(6).conf_int(alpha=0.1))
        assert ahead.summary().index.equals(bounds.index)
        assert_allclose(ahead.summary()[["q5", "q95"]], bounds, rtol=0.015)

    def test_the_seat_belt_law_matches_the_published_effect(self):
        known = pd.DataFrame({"law": BELTS.law, "petrol": np.log(BELTS.petrol_price)})
        model = fit_structural(BELTS.drivers, "level", 12, True, known)
        assert_near(model, {"law": -0.23774, "petrol": -0.29139})
        parts = model.components()
        assert np.abs(np.log(BELTS.drivers) - sum(parts.values()).mean()).mean() < 0.05
        with pytest.raises(ValueError, match="future values.*law"):
            model.forecast(3)

    @pytest.mark.parametrize("unit", [1e-9, 1e12])
    def test_units_change_only_the_units(self, unit):
        y = AIR.where(np.arange(144) % 17 != 0)
        plain, scaled = (fit_structural(y * factor, "damped", 12) for factor in (1, unit))
        assert_near(scaled, (plain.summary()["mean"] * unit).to_dict())
        assert_allclose(scaled.forecast(3).summary() / unit, plain.forecast(3).summary(), rtol=0.01)

    @pytest.mark.parametrize("n", [80, 600])
    def test_forecasts_with_a_regressor_and_gaps_match_statsmodels(self, n):
        rng = np.random.default_rng(n)
        x = pd.Series(rng.normal(size=n + 20), name="x")
        y = 3 * x[:n] + rng.normal(0, 0.5, n).cumsum() + rng.normal(size=n)
        y.iloc[[0, 30, -2, -1]] = np.nan
        model = fit_structural(y, "level", regressors=x[::-1])
        theirs = UnobservedComponents(
            y, "llevel", exog=x[:n], mle_regression=False, use_exact_diffuse=True
        ).smooth(model.summary().q50.to_numpy()[:2] ** 2)
        expected, draws = theirs.get_forecast(20, exog=x[n:]), model.forecast(20, x[::-1]).draws
        assert np.abs((draws.mean(axis=0) - expected.predicted_mean) / expected.se_mean).max() < 0.1
        assert_allclose(draws.std(axis=0), expected.se_mean, rtol=0.1)
        assert model["x"].std() == approx(theirs.smoothed_state_cov[1, 1, -1] ** 0.5, rel=0.1)

    def test_unrelated_series_get_independent_draws_that_repeat(self):
        def draws(y):
            model = fit_structural(y, "level")
            level = model.components()["level"].iloc[:, 50]
            return model["sigma_obs"], model.forecast(9).draws[:, -1], level

        one, other = np.random.default_rng(0).normal(size=(2, 100)).cumsum(axis=1)
        for first, again, second in zip(draws(one), draws(one), draws(other)):
            assert np.array_equal(first, again)
            assert abs(np.corrcoef(first, second)[0, 1]) < 0.12

    def test_a_forecast_reports_an_absurd_interval(self):
        hours = np.arange(500)
        demand = 6 + 2 * np.sin(hours * np.pi / 12) + np.random.default_rng(0).normal(0, 0.05, 500)
        (problem,) = fit_structural(demand).forecast(168).problems
        assert "90% interval" in problem

    def test_a_forecast_reports_a_wild_residual(self, seasonal):
        y = AIR.astype(float)
        y.iloc[-1] *= 0.1
        assert "1960-12-01" in fit_structural(y, period=12, log=True).forecast(12).problems[-1]
        assert seasonal.forecast(36).problems == []

    def test_a_forecast_reports_a_median_below_zero(self):
        sales = np.linspace(1200, 120, 48) + np.random.default_rng(0).normal(0, 15, 48)
        (problem,) = fit_structural(sales).forecast(12).problems
        assert "median falls" in problem

    def test_the_diagnostics_use_the_scales_names(self, seasonal):
        assert "for sigma_" in repr(seasonal) and "[" not in repr(seasonal)

    def test_harmonics_recover_a_season_whose_period_is_not_whole(self):
        wave = 5 * np.sin(2 * np.pi * np.arange(330) / 52.18)
        y = wave[:300] + np.random.default_rng(0).normal(size=300)
        ahead = fit_structural(y, "level", 52.18).forecast(30)
        assert_allclose(ahead.summary().q50, wave[300:], atol=0.8)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("relative", "absolute", "sign"), [(0.03, 0, "larger"), (0, 5, "too low")])
def test_exponential_growth_is_reported_unless_it_is_logged(relative, absolute, sign, seed):
    noise = np.random.default_rng(seed).normal(size=120)
    y = 100 * np.exp(0.04 * np.arange(120) + relative * noise) + absolute * noise
    assert any(sign in problem for problem in fit_structural(y).forecast(12).problems)
    if relative:  # and so the logs follow the model
        assert fit_structural(y, log=True).forecast(12).problems == []


def problems_of(residuals):
    return model_problems(AIR, AIR.to_numpy()[:, None], pd.Series(residuals))


def test_white_noise_is_seldom_taken_for_a_pattern():
    rng = np.random.default_rng(0)
    alarms = [problems_of(rng.normal(size=n)) for n in [5, 12, 30, 100, 1000] * 200]
    assert sum(map(bool, alarms)) <= 7  # three tests of 1 in 1,000 each, or fewer


@pytest.mark.parametrize(
    ("latest", "reported"),
    [
        (np.tile([1.9, -1.9], 50), ""),
        (np.tile([2.1, -2.1], 50), "last 100 one-step errors are much larger"),
        (np.tile([0.1, -0.1], 50), ""),
        (np.r_[np.tile([4, -4], 40), np.tile([0.5, -0.5], 10)], ""),
        (np.full(75, -0.4), "last 75 one-step forecasts were too high"),
        (np.full(150, 0.3), "last 150 one-step forecasts were too low"),
        (np.full(150, 0.25), ""),
        ([5.9], ""),
        ([6.1], "is 6 standard deviations"),
        ([-30], "is 30 standard deviations"),
    ],
)
def test_each_pattern_in_the_residuals_has_one_sentence(latest, reported):
    problems = problems_of(np.r_[np.tile([1, -1], 150)[len(latest) :], latest])
    assert [reported in problem for problem in problems] == ([True] if reported else [])


@pytest.mark.parametrize(
    ("width", "horizon", "reported"),
    [(9, 10, False), (11, 10, True), (29, 30, False), (31, 30, True)],
)
def test_the_limit_on_an_intervals_width_grows_with_a_long_horizon(width, horizon, reported):
    history = pd.Series(np.linspace(0, 1, 10))
    draws = np.linspace(0, width / 0.9, 101)[:, None].repeat(horizon, axis=1)
    assert len(model_problems(history, draws, pd.Series([0.0]))) == reported


def test_harmonics_up_to_half_of_the_period_leave_out_the_sine_that_is_zero():
    columns = Waves(12, 6).columns(np.arange(12))
    assert columns.shape[1] == np.linalg.matrix_rank(columns) == 11
