from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats
from scipy.signal import lfilter
from statsmodels.tsa.api import ARIMA

from helpers import acf, datasets, forecast

AIR = datasets.air_passengers()


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def monthly(values):
    return pd.Series(values, pd.date_range("2010", periods=len(values), freq="MS"))


@cache
def airline_models_error():
    model = ARIMA(np.log(AIR.iloc[:-12]), order=(0, 1, 1), seasonal_order=(0, 1, 1, 12)).fit()
    return (np.exp(model.forecast(12)) - AIR.iloc[-12:]).abs().mean()


def is_as_good_as_the_airline_model(medians):
    """To within a quarter, on 1960. That model was made for this very series."""
    return (medians - AIR.iloc[-12:]).abs().mean() < 1.25 * airline_models_error()


def coverage(result, actual):
    table = result.summary()
    return np.mean((table.q5 <= actual) & (actual <= table.q95))


@pytest.mark.parametrize(
    ("y", "options", "cause"),
    [
        ([1, 3, 2], {}, "too short"),
        ([np.nan] * 30, {}, "too short"),
        (AIR, {"period": 0}, "1 for no season"),
        (AIR.iloc[::-1], {}, "oldest to newest"),
        (AIR, {"holidays": "Atlantis"}, "country's code"),
        (AIR.to_numpy(), {"holidays": "US"}, "has dates"),
        (AIR, {"regressors": np.arange(144)}, "147 are needed"),
        (AIR, {"regressors": AIR.rename("price")}, "1961-01-01"),
    ],
    ids=range(8),
)
def test_bad_input_is_named(y, options, cause):
    with pytest.raises(ValueError, match=cause):
        forecast(y, 3, **options)


class TestTidySeries:
    @pytest.mark.parametrize("unit", [1, 1e-9, 1e12])
    def test_passengers_in_any_units(self, unit):
        result = forecast(AIR.iloc[:-12] * unit, 12)
        assert result.problems == [] and result.set_aside == {}
        assert is_as_good_as_the_airline_model(result.summary().q50 / unit)
        assert "baseline" in repr(result) and "never to go below zero" in repr(result)
        assert result.residuals.std() == approx(1, abs=0.25)
        assert abs(acf(result.residuals, 3)[1]) < 0.3

    def test_a_calm_first_step_makes_no_wild_residual(self):
        y = np.r_[100, 100, 100 + noise(100)]
        y[2] = 102
        assert forecast(y, 1).residuals.abs().max() < 4

    def test_steady_growth_goes_on(self):
        line = 2.0 * np.arange(70) - 50
        result = forecast(line[:60] + noise(60), 10)
        assert result.problems == []
        assert_allclose(result.summary().q50, line[60:], atol=2)

    @pytest.mark.parametrize("walks", [False, True])
    def test_totals_have_the_spread_that_theory_gives(self, walks):
        y, exact = noise(300), np.sqrt(10)
        if walks:
            y, exact = y.cumsum(), np.sqrt(np.sum(np.arange(1, 11) ** 2))
        assert forecast(y, 10).draws.sum(axis=1).std() == approx(exact, rel=0.4)

    @pytest.mark.parametrize(("walks", "exact"), [(False, 14), (True, 14 * 15 * 29 / 6)])
    def test_totals_of_days_have_that_spread_too(self, walks, exact):
        sds = []
        for seed in range(15):
            values = noise(200, seed).cumsum() if walks else noise(200, seed)
            y = pd.Series(values, pd.date_range("2024", periods=200))
            sds.append(forecast(y, 14).draws.sum(axis=1).std())
        # More than if the model were known, since the level and the drift are only estimates.
        assert 0.9 < np.median(sds) / np.sqrt(exact) < 1.6

    def test_unrelated_series_get_independent_paths_that_repeat(self):
        one, again, other = (forecast(noise(25, seed).cumsum(), 6).draws for seed in (1, 1, 2))
        assert np.array_equal(one, again)
        assert abs(np.corrcoef(one[:, -1], other[:, -1])[0, 1]) < 0.07

    def test_gaps_at_both_ends_keep_the_dates_and_the_season(self):
        y = AIR.iloc[:132].copy()
        y.iloc[[0, 1, 50, 130, 131]] = np.nan
        summary = forecast(y, 12).summary()
        assert summary.index.equals(AIR.index[132:])
        assert_allclose(summary.q50, AIR.iloc[132:], rtol=0.15)

    def test_a_regressor_is_matched_by_label_and_its_effect_found(self):
        price = monthly(noise(72, 1)).rename("price")
        truth = 3 * price + 5 * np.sin(np.arange(72) * np.pi / 6)
        result = forecast((truth + noise(72) / 3).iloc[:60], 12, regressors=price.iloc[::-1])
        assert_allclose(result.summary().q50, truth.iloc[60:], atol=0.7)

    def test_a_regressor_that_never_varied_is_refused(self):
        with pytest.raises(ValueError, match="constant"):
            forecast(AIR, 3, regressors=np.arange(147) > 144)


class TestShortAndExactSeries:
    @pytest.mark.parametrize(
        ("y", "period"),
        [
            ([5, 5, 5, 5, 6, 8, 7, 9, 12, 11], None),
            ([0, 0, 0, 0, 0, 1], None),
            ([1, 2, 3, 4, 5, 6, 8, 7, 9], None),
            (AIR.iloc[:6].tolist(), 12),
            (np.r_[np.zeros(30), np.random.default_rng(0).poisson(1, 21)], 12),
            (np.r_[np.tile([1, 5, 2, 3], 4), np.tile([1, 5, 2, 3], 4) + noise(16) / 4], 4),
        ],
    )
    def test_the_next_value_is_near_the_last_and_in_some_doubt(self, y, period):
        first = forecast(y, 3, period).summary().iloc[0]
        assert first.q50 == approx(y[-1] if period != 4 else y[-4], rel=0.7, abs=1)
        assert first.q95 - first.q5 > 0.05 * np.ptp(y)

    def test_a_series_that_doubles_goes_on_doubling(self):
        assert forecast([1, 2, 4, 8, 16, 30, 65], 1).summary().q50.item() == approx(130, rel=0.2)

    @pytest.mark.parametrize("value", [0, 4.5, -3])
    def test_a_constant_stays(self, value):
        result = forecast(monthly([value] * 30), 3)
        assert_allclose(result.draws, value, atol=1e-6)
        assert result.problems == []

    @settings(max_examples=15)
    @given(
        st.lists(st.sampled_from([0, 0, 1, 2, 7.5, 100, 1e4, np.nan]), max_size=60),
        st.sampled_from(["MS", "D", "h", "W"]),
        st.sampled_from([1, 7, 100]),
    )
    def test_any_amounts_get_a_bounded_forecast(self, values, frequency, horizon):
        values = [3, 4, 3, 5, 4, 3, *values]
        y = pd.Series(values, pd.date_range("2020", periods=len(values), freq=frequency))
        result = forecast(y, horizon)
        assert result.draws.shape == (4000, horizon) and result.draws.min() >= 0
        assert result.summary()["mean"].max() < 5 * y.max() * np.sqrt(horizon)
        assert np.isfinite(result.residuals).all()


class TestSpoiledSeries:
    def test_a_part_filled_last_month_is_named_and_ignored(self):
        y = AIR.iloc[:-12].astype(float)
        y.iloc[-1] *= 0.1
        result = forecast(y, 12)
        assert result.summary().q50.iloc[-1] == approx(430, rel=0.05)
        assert list(result.set_aside) == [y.index[-1]] and "1959-12-01" in repr(result)

    @pytest.mark.parametrize("factor", [2, 1000])
    def test_a_promotion_or_a_typo_is_named_and_not_repeated(self, factor):
        y = AIR.iloc[:-12].astype(float)
        y.iloc[-4] *= factor
        result = forecast(y, 12)
        assert list(result.set_aside) == [y.index[-4]]
        assert is_as_good_as_the_airline_model(result.summary().q50)

    @pytest.mark.parametrize("months", [3, 8])
    def test_a_step_is_no_slope(self, months):
        y = monthly(np.r_[np.full(60, 100), np.full(months, 150)] + 2 * noise(60 + months))
        result = forecast(y, 12)
        assert_allclose(result.summary().q50, 150, atol=6)
        assert list(result.set_aside) == [y.index[60]]

    def test_two_odd_last_values_may_last_or_not(self):
        for seed, jump in enumerate([30, -30, -60]):
            y = monthly(100 + noise(120, seed))
            y.iloc[-2:] += jump
            result = forecast(y, 6)
            followed = np.abs(result.draws - (100 + jump)).max(axis=1) < 10
            went_back = np.abs(result.draws - 100).max(axis=1) < 10
            assert followed.mean() > 0.5 and went_back.mean() > 0.2
            assert "too soon to tell" in result.problems[0]

    def test_two_odd_values_before_a_shut_month_count_once(self):
        y = monthly(100 + noise(120))
        y[y.index.month == 12] = 0
        y.iloc[-3:-1] += 30
        result = forecast(y, 3)
        assert list(result.set_aside) == list(y.index[-3:-1])
        assert_allclose(result.summary()[["q5", "q95"]], [[100, 130]] * 3, atol=5)

    def test_a_lockdown_three_years_ago_leaves_a_useful_width(self):
        truth = 40_000 * (1 + 0.2 * np.sin(np.arange(168) * np.pi / 6) + 0.02 * noise(168))
        truth[120:138] *= np.r_[0.5, np.linspace(0.03, 1, 17)]
        result = forecast(monthly(truth[:156]), 12)
        table = result.summary()
        assert_allclose(table.q50, truth[156:], rtol=0.12)
        assert ((table.q95 - table.q5) / table.q50).max() < 0.6
        assert coverage(result, truth[156:]) > 0.8

    def test_a_recovery_goes_on_and_the_fall_is_not_repeated(self):
        truth = 1000 * (1 + 0.2 * np.sin(np.arange(142) * np.pi / 6) + 0.02 * noise(142))
        truth[120:] *= 1 - 0.8 * 0.92 ** np.arange(22)
        result = forecast(monthly(truth[:130]), 12)
        assert "shock" in result.choices
        assert_allclose(result.summary().q50, truth[130:], rtol=0.15)

    @pytest.mark.parametrize("months", [8, 24])
    def test_a_fall_with_no_rise_since_is_a_new_level(self, months):
        y = monthly(np.r_[np.full(60, 100), np.full(months, 50)] + 2 * noise(60 + months))
        result = forecast(y, 12)
        assert ("shock" in result.choices) == (months == 8)  # a few paths still rise, at first
        assert list(result.set_aside) == [y.index[60]]
        assert_allclose(result.summary().q50, 50, atol=4)

    def test_wide_errors_on_the_log_scale_do_not_compound(self):
        result = forecast(100 * np.exp(0.4 * noise(200)), 1)
        step = result.summary().iloc[0]
        assert result.choices["scale"] == "logs"
        assert step.q95 / step.q50 == approx(1 + np.log(step.q50 / step.q5), rel=0.05)

    def test_falling_sales_stay_above_zero(self):
        result = forecast(monthly(np.linspace(1200, 120, 48) + 15 * noise(48)), 12)
        assert result.draws.min() >= 0 and result.summary().q50.iloc[-1] < 120

    def test_zeros_before_a_launch_are_left_out(self):
        result = forecast(monthly(np.r_[np.zeros(40), 200 + 10 * noise(20)]), 6)
        assert_allclose(result.summary().q50, 200, atol=15)
        assert len(result.set_aside) == 40

    def test_intervals_widen_after_a_crash(self):
        returns = noise(520) * np.r_[np.ones(490), np.full(30, 5)]
        result = forecast(returns[:500], 20)
        table = result.summary()
        assert forecast(returns[:490], 20).problems == []
        assert (table.q95 - table.q5).mean() == approx(2 * 1.645 * 5, rel=0.5)


class TestWeeks:
    def test_a_holiday_keeps_its_date_after_a_year_of_53_weeks(self):
        days = pd.date_range("2017-01-02", "2021-03-28")
        closed = (days.month == 3) & (days.day == 5)  # in week 10 since 2018, but now in week 9
        truth = pd.Series(np.where(closed, 0, 100.0), days).resample("W").sum()
        result = forecast((truth + 3 * noise(len(truth))).iloc[:-10], 10)
        assert result.summary().q50.idxmin() == pd.Timestamp("2021-03-07")

    def test_weeks_that_are_always_noisy_get_wider_intervals(self):
        weeks = pd.date_range("2012", "2020-11-01", freq="W")
        y = pd.Series(500 + np.where(weeks.month == 12, 40, 5) * noise(len(weeks)), weeks)
        table = forecast(y, 20).summary()
        widths = table.q95 - table.q5
        assert widths["2020-12"].mean() > 2 * widths["2021-02"].mean()


class TestSparseSeries:
    def test_skewed_amounts_keep_their_mean(self):
        y = np.random.default_rng(0).gamma(0.2, 50, 72)
        assert forecast(y, 12).draws.mean() == approx(10, rel=0.4)

    @pytest.mark.parametrize("rate", [0.2, 0.7, 2, 5])
    def test_small_counts_are_whole_and_about_poisson(self, rate):
        counts = np.random.default_rng(0).poisson(rate, 120)
        draws = forecast(monthly(counts), 12).draws
        assert (draws % 1 == 0).all() and draws.min() == 0
        # Two standard errors of three years' mean, since recent values count most.
        assert draws.mean() == approx(rate, abs=2 * np.sqrt(rate / 36))
        assert np.mean(draws == 0) == approx(stats.poisson.pmf(0, rate), abs=0.1)


class TestDaysAndHours:
    @staticmethod
    def riders(holiday_dates=()):
        dates = pd.date_range("2015", "2020-12-31")
        truth = pd.Series(np.where(dates.day_of_week < 5, 100.0, 50), dates)
        truth[dates.isin(pd.to_datetime(list(holiday_dates)))] = 30
        return truth, truth * (1 + 0.03 * noise(len(dates)))

    def test_a_few_months_of_steady_growth_go_on(self):
        y = pd.Series(100 + np.arange(200) + noise(200), pd.date_range("2020", periods=200))
        assert_allclose(forecast(y, 30).summary().q50, 300 + np.arange(30), atol=6)

    def test_shut_days_are_zero(self):
        _, y = self.riders()
        result = forecast(y.where(y.index.day_of_week < 5, 0).iloc[:90], 14)
        shut = result.index.day_of_week >= 5
        assert (result.draws[:, shut] == 0).all()
        assert_allclose(result.summary().q50[~shut], 100, rtol=0.03)

    def test_fixed_dates_are_learnt(self):
        years = range(2015, 2021)
        thanksgiving = pd.date_range("2015", "2021", freq="WOM-4THU")[10::12]
        truth, y = self.riders([*(f"{year}-12-25" for year in years), *thanksgiving.astype(str)])
        result = forecast(y[:"2020-11-01"], 60)
        assert_allclose(result.summary().q50, truth["2020-11-02":], rtol=0.15)

    def test_weekends_that_are_busy_only_in_summer(self):
        truth, y = self.riders()
        busy = 1 + 0.5 * (y.index.month.isin([6, 7, 8]) & (y.index.day_of_week >= 5))
        result = forecast((y * busy)[:"2020-05-20"], 40)
        # Not all of it, since some members know nothing of the time of year.
        assert_allclose(result.summary().q50, (truth * busy)[result.index], rtol=0.12)

    def test_two_thirds_of_a_yearly_quiet_week_is_learnt(self):
        dates = pd.date_range("2015", "2020-12-31")
        quiet = (dates.month == 8) & (dates.day > 10) & (dates.day <= 17)
        y = pd.Series(100 - 15 * quiet + 4 * noise(len(dates)), dates)
        median = forecast(y[:"2020-07-31"], 30).summary().q50
        assert median["2020-08-11":"2020-08-17"].mean() == approx(85, abs=15 / 3)

    def test_the_next_hour_starts_from_the_latest_level(self):
        hours = pd.date_range("2024", periods=1000, freq="h")
        y = pd.Series(lfilter([1], [1, -0.9], noise(1000)), hours)
        y.iloc[-6:] = np.linspace(y.iloc[-7], 7, 7)[1:]
        median = forecast(y, 48).summary().q50
        assert median.iloc[0] == approx(0.9 * 7, abs=0.5) and abs(median.iloc[-1]) < 2

    def test_moving_holidays_come_from_the_country(self):
        import holidays

        truth, y = self.riders(holidays.country_holidays("DE", years=range(2015, 2021)))
        result = forecast(y[:"2020-03-31"], 30, holidays="DE")
        assert truth["2020-04-10"] == 30  # Good Friday
        assert_allclose(result.summary().q50, truth["2020-04-01":"2020-04-30"], rtol=0.15)

    def test_the_history_before_a_long_hole_is_used(self):
        truth, y = self.riders(f"{year}-12-25" for year in range(2015, 2021))
        y = y[:"2020-12-01"].drop(y.index[-128:-41])
        result = forecast(y, 30)
        assert result.choices["data"].startswith(f"{len(y):,} values")
        assert_allclose(result.summary().q50, truth["2020-12-02":], rtol=0.15)

    def test_weather_does_not_hide_a_yearly_season(self):
        wave = 10 * np.sin(2 * np.pi * np.arange(1550) / 365.25)
        y = pd.Series(
            wave + lfilter([2], [1, -0.6], noise(1550)), pd.date_range("2015", periods=1550)
        )
        assert_allclose(forecast(y.iloc[:1460], 90).summary().q50[7:], wave[1467:], atol=2.5)

    def test_hourly_demand_beats_repeating_last_week(self):
        hours = pd.date_range("2024", periods=9 * 168, freq="h")
        shape = 5 + np.sin(hours.hour * np.pi / 12) - 0.7 * (hours.day_of_week >= 5)
        y = pd.Series(shape + lfilter([0.1], [1, -0.95], noise(len(hours))), hours)
        result, actual = forecast(y.iloc[:-168], 168), y.to_numpy()[-168:]
        table = result.summary()
        assert np.abs(table.q50 - actual).mean() < y.diff(168).iloc[-168:].abs().mean()
        assert table.q5.min() > 2 and table.q95.max() < 8

    @pytest.mark.parametrize(("opens", "closes"), [(7, 19), (9, 17)])
    def test_only_open_hours_are_forecast(self, opens, closes):
        hours = pd.date_range("2024", periods=35 * 24, freq="h")
        hours = hours[(hours.hour >= opens) & (hours.hour <= closes)]
        truth, steps = pd.Series(40.0 + 30 * (hours.hour == 12), hours), 2 * (closes - opens + 1)
        result = forecast((truth + noise(len(hours))).iloc[:-steps], steps)
        assert list(result.index) == list(hours[-steps:])
        assert_allclose(result.summary().q50, truth.iloc[-steps:], atol=2)

    @pytest.mark.parametrize("end", ["2024-03-29", "2024-04-03", "2024-10-25"])
    def test_a_peak_keeps_to_the_wall_clock(self, end):
        hours = pd.date_range(end=end, periods=1000, freq="h", tz="Europe/Berlin")
        median = (
            forecast(pd.Series(20 + 50 * (hours.hour == 8) + noise(1000), hours), 96).summary().q50
        )
        assert_allclose(median, 20 + 50 * (median.index.hour == 8), atol=3)

    def test_working_days_keep_their_week_despite_holidays_and_a_stray_saturday(self):
        dates, saturday = pd.bdate_range("2021-01-04", periods=780), pd.Timestamp("2022-06-04")
        truth = pd.Series(20.0 * (dates.day_of_week == 4) - 5, dates)
        y = (truth + noise(780)).iloc[:770].drop(dates[[7, 33, 90]])
        y[saturday] = 3
        result = forecast(y.sort_index(), 10)
        assert saturday in result.set_aside and list(result.index) == list(dates[770:])
        assert_allclose(result.summary().q50, truth.iloc[770:], atol=1)

    def test_twice_a_month_has_period_24(self):
        dates = pd.to_datetime(pd.date_range("2018", periods=120, freq="SMS").astype(str))
        truth = pd.Series(50.0 + 20 * (dates.month == 12), dates)
        result = forecast((truth + noise(120)).iloc[:96], 24)
        assert "24" in result.choices["season"] and list(result.index) == list(dates[96:])
        assert_allclose(result.summary().q50, truth.iloc[96:], atol=2.5)

    def test_a_holiday_thursday_among_fridays_is_still_weekly(self):
        fridays = pd.date_range("2021-01-01", periods=124, freq="W-FRI")
        dates = fridays.where(fridays != "2021-12-24", pd.Timestamp("2021-12-23"))
        result = forecast(pd.Series(50 + noise(120), dates[:120]), 4)
        assert list(result.index) == list(fridays[120:])
        assert_allclose(result.summary().q50, 50, atol=1)
