"""`forecast` on series whose true process is known, so that the best possible forecast is known too.

Run this after any change to `forecasting`. It takes seconds, where `make bench` takes minutes.
"""

import holidays
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.signal import lfilter

from helpers import datasets, forecast, read_series
from timeseries_course.forecasting.members import Fits, a_season_ago, usual_values
from timeseries_course.forecasting.outlook import Outlook

LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])[:, None]


def dates(frequency, n, end="2024-12-31"):
    return pd.date_range(end=end, periods=n, freq=frequency)


def is_holiday(days, country):
    return days.isin(pd.to_datetime(list(holidays.country_holidays(country, years=set(days.year)))))


def working_days(months):
    days = pd.bdate_range(months[0], months[-1] + pd.offsets.MonthEnd())
    return days[~is_holiday(days, "FR")].to_series().resample("MS").size().to_numpy()


def holds_easter(sundays):
    """For weeks that are named by their last day."""
    return sundays.isin(pd.date_range(sundays[0], sundays[-1], freq=pd.offsets.Easter()))


# The dates, the horizon, the mean at those dates and steps, the noise's AR coefficients, the country.
PROCESSES = {
    "noise": (dates("W", 120), 13, lambda d, t: 80 + 0 * t, [], None),
    "line by days": (dates("D", 200), 21, lambda d, t: 300 + 2 * t, [], None),
    "line by hours": (dates("h", 400), 24, lambda d, t: 300 + t / 2, [], None),
    "falling line by quarters": (dates("QS", 60), 8, lambda d, t: 400 - 4 * t, [], None),
    "growth by months": (dates("MS", 100), 12, lambda d, t: 50 * 1.01**t, [], None),
    "walk": (dates("D", 300), 14, lambda d, t: 300 + 0 * t, [1], None),
    "running total": (dates("W", 110), 20, lambda d, t: 30.0 * t + 50, [1], None),
    "cycle": (dates("YS", 160), 10, lambda d, t: 300 + 0 * t, [1.5, -0.85], None),
    "paydays": (dates("D", 300), 31, lambda d, t: 90 + 60 * d.day.isin([10, 25]), [], None),
    "month ends": (dates("D", 500), 40, lambda d, t: 90 + 40 * d.is_month_end, [], None),
    "Easter": (dates("W", 330, "2024-05-26"), 13, lambda d, t: 90 + 40 * holds_easter(d), [], None),
    "working days": (dates("MS", 84), 12, lambda d, t: 10 * working_days(d), [], "FR"),
    "holidays": (
        dates("D", 900, "2024-05-31"),
        40,
        lambda d, t: 90 - 50 * is_holiday(d, "FR"),
        [],
        "FR",
    ),
}


def loss(paths, futures):
    misses = futures[:, None] - np.quantile(paths, LEVELS[:, 0], axis=0)
    return np.maximum(LEVELS * misses, (LEVELS - 1) * misses).mean()


@pytest.mark.parametrize("name", PROCESSES)
def test_the_loss_is_near_the_true_processs_own_and_the_intervals_hold(name):
    index, horizon, mean, ar, country = PROCESSES[name]
    ratios, held = [], []
    for seed in range(12):
        noise = np.random.default_rng(seed).normal(0, 2, (300, len(index)))
        noise[:, :-horizon] = noise[0, :-horizon]  # one past, and many futures
        paths = mean(index, np.arange(len(index))) + lfilter([1], [1, *np.negative(ar)], noise)
        past, futures = pd.Series(paths[0], index).iloc[:-horizon], paths[:, -horizon:]
        result = forecast(past, horizon, holidays=country)
        low, high = np.quantile(result.draws, [0.05, 0.95], axis=0)
        ratios.append(loss(result.draws, futures) / loss(futures, futures))
        held.append(np.mean((low <= futures) & (futures <= high)))
    assert np.mean(ratios) < 1.35 and np.mean(held) > 0.8


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def test_an_exact_line_by_days_goes_on():
    result = forecast(pd.Series(np.arange(60.0), pd.date_range("2020", periods=60)), 30)
    assert result.summary().iloc[-1].tolist() == [89] * 4 and not result.problems


def test_odd_values_that_recur_are_a_problem():
    y = 100 + noise(150)
    assert forecast(y, 5).problems == []
    y[5::17] += 50
    assert "about every 17 steps" in forecast(y, 5).problems[0]


def test_sundays_that_were_always_empty_are_zero():
    days = dates("D", 200)
    result = forecast(pd.Series(1700 + 50 * noise(200), days).mask(days.day_of_week == 6), 14)
    assert (
        (result.draws == 0) == (result.index.day_of_week == 6)
    ).all() and "shut" in result.choices


def test_holidays_that_were_always_zero_are_zero():
    days = dates("D", 1090, "2024-12-20")
    y = pd.Series(2500 + 90 * noise(1090), days).mask(is_holiday(days, "DE"), 0)
    result = forecast(y, 14, holidays="DE")
    assert ((result.draws == 0) == is_holiday(result.index, "DE")).all()


def test_a_country_whose_regions_have_more_holidays_says_so():
    y = pd.Series(100 + noise(60), dates("D", 60))
    assert "GB-ENG" in forecast(y, 1, holidays="GB").choices["holidays"]
    assert forecast(y, 1, holidays="GB-ENG").choices["holidays"] == "GB-ENG"


@pytest.mark.parametrize("origin", pd.period_range("2020-05", "2021-03", freq="M").astype(str))
def test_intervals_stay_wide_while_a_shock_is_unresolved(origin):
    passengers = read_series(datasets.DATA / "us_air_passengers.csv")
    table = forecast(passengers[:origin], 12).summary()
    actual = passengers[table.index]
    assert ((table.q5 <= actual) & (actual <= table.q95)).sum() >= 8


def test_the_doubt_about_a_regressors_effect_is_in_the_interval():
    held = []
    for seed in range(40):
        price = np.r_[10 + 0.1 * noise(48, seed + 100), np.full(6, 11)]
        y = 300 - 12 * price + 3 * noise(54, seed)
        table = forecast(y[:48], 6, regressors=price).summary()
        held.append((table.q5 <= y[48:]) & (y[48:] <= table.q95))
    assert 0.82 < np.mean(held) < 0.98


@pytest.mark.parametrize(("name", "limits"), [("online (%)", None), ("online", (0, 100))])
def test_a_share_stays_within_its_limits(name, limits):
    truth = 100 / (1 + np.exp(3 - np.arange(84) / 10))
    y = pd.Series(truth * (1 - 0.004 * noise(84) ** 2), dates("MS", 84), name=name)
    result = forecast(y.iloc[:60], 24, limits=limits)
    assert result.draws.max() <= 100 and "100" in result.choices["limits"]
    assert_allclose(result.summary().q50, truth[60:], atol=1.5)


@pytest.mark.parametrize(
    ("limits", "cause"),
    [((0, 5), "at 6 is 6.*outside"), ((5, 0), "lowest, highest"), (9, "lowest")],
)
def test_limits_that_cannot_be_right_are_named(limits, cause):
    with pytest.raises(ValueError, match=cause):
        forecast(np.arange(9), 2, limits=limits)


def test_a_running_total_never_falls():
    total = np.random.default_rng(0).poisson(2, 200).cumsum()
    draws = forecast(pd.Series(total, dates("D", 200)), 30).draws
    assert np.diff(draws, prepend=total[-1]).min() == 0
    assert np.median(draws[:, -1]) - total[-1] == approx(60, abs=10)


def test_a_series_that_has_stopped_stays_stopped():
    y = np.r_[np.random.default_rng(0).poisson(30, 730), np.zeros(60)]
    result = forecast(pd.Series(y, dates("D", 790)), 30)
    assert (result.draws == 0).all() and "last 60 values are all zero" in result.problems[-1]


def test_a_season_ago_is_the_latest_value_in_that_place():
    y = np.array([1, 2, 3, 4, np.nan, 6, 7])
    assert a_season_ago(y, 3, np.array([2, 7]), 4).tolist() == [[2, 1, 2, 2], [2, 6, 7, 2]]


def test_a_usual_value_ignores_one_unusual_season_and_skips_gaps():
    y = np.array([10, 50, 12, 51, 99, 52, 13, np.nan, 14, 51])
    fading, lasting = usual_values(y, 2, np.array([10]), 4)[:, 0]
    # The medians of (99, 13, 14) and (51, 52, 51). The last value equals its own median, 51.
    assert fading.tolist() == [14, 51, 14, 51]
    assert np.ptp(lasting - fading) == approx(0)


@pytest.mark.parametrize("seed", range(5))
def test_a_usual_value_knows_nothing_after_its_origin(seed):
    rng = np.random.default_rng(seed)
    y = np.r_[1, np.where(rng.random(59) < 0.4, np.nan, noise(59, seed))]
    origins = np.arange(3, 61)
    alone = [usual_values(y[:origin], 7, np.array([origin]), 9) for origin in origins]
    assert_allclose(usual_values(y, 7, origins, 9), np.hstack(alone), equal_nan=False)


@pytest.mark.parametrize("gap", [1, 5, 2000])
def test_every_memory_keeps_its_level_through_a_gap(gap):
    y = pd.Series(np.r_[7 + noise(30), np.full(gap, np.nan)])
    fits = Fits(y.to_numpy(), np.ones(len(y)))
    levels = [y[29], *(y[:30].ewm(alpha=1 / m).mean()[29] for m in fits.memories[1:-1]), y.mean()]
    assert_allclose(fits.mean[:, -1], levels)


def test_an_odd_last_value_gives_the_forecast_that_leaving_it_out_would():
    y = pd.Series(100 + np.cumsum(3 + 2 * noise(80)), dates("MS", 80))
    spoiled = y.mask(y.index == y.index[-1], 20)
    without = forecast(y.iloc[:-1], 7).summary().q50.iloc[1:]
    assert_allclose(forecast(spoiled, 6).summary().q50, without, rtol=0.01)


@pytest.mark.parametrize(("steps", "is_shift"), [(3, False), (18, True)])
def test_a_moderate_jump_is_a_new_level_only_once_it_has_lasted(steps, is_shift):
    found = []
    for seed in range(20):
        y = 100 + noise(120, seed)
        y[-steps:] += 6
        found.append(any("new level" in reason for reason in forecast(y, 6).set_aside.values()))
    assert np.mean(found) > 0.75 if is_shift else np.mean(found) < 0.25


def test_a_year_that_repeats_exactly_is_copied():
    y = np.tile(100 + 20 * noise(364), 3)[:1030]
    result = forecast(pd.Series(y[:1000], dates("D", 1000)), 30)
    assert_allclose(result.summary().q50, y[1000:], atol=2)


@pytest.mark.parametrize(("error", "warns"), [(1.2, False), (1.3, True)])
def test_a_baseline_that_did_clearly_better_is_a_problem(error, warns):
    actual = np.zeros((3, 2))
    outlook = Outlook(
        actual, actual + error, {"far": actual + 9, "near": actual - 1}, actual, {}, {}
    )
    sentence, problems = outlook.verdict(actual)
    assert sentence.endswith("against 1 for the baseline (near)") and bool(problems) == warns


class TestTables:
    @staticmethod
    def shops(count, common, seed=0):
        rng = np.random.default_rng(seed)
        errors = common * rng.normal(size=(96, 1)) + np.sqrt(1 - common**2) * rng.normal(
            size=(96, count)
        )
        return pd.DataFrame(100 + errors, dates("MS", 96)).add_prefix("shop ")

    @pytest.mark.parametrize("common", [0, 0.6, 0.95])
    def test_the_totals_spread_is_that_of_theory(self, common):
        result = forecast(self.shops(16, common), 6)
        total, each = result.total(), np.mean([one.draws.std(axis=0) for one in result.values()])
        exact = np.sqrt((16 * common) ** 2 + 16 * (1 - common**2))
        assert total.draws.std(axis=0).mean() / each == approx(exact, rel=0.2)
        assert_allclose(total.history, self.shops(16, common).sum(axis=1))

    def test_each_series_gets_the_forecast_that_it_would_get_alone(self):
        table = self.shops(3, 0.5).drop(dates("MS", 96)[[7, 30]])
        table.iloc[:40, 1] = table.iloc[-3:, 2] = np.nan
        result = forecast(table, 4)
        for name in table:
            assert_allclose(
                result.summary().loc[name], forecast(table[name], 4).summary(), atol=0.3
            )

    def test_a_bad_series_is_reported_and_stops_nothing(self):
        table = self.shops(2, 0).assign(new=np.nan, note="closed")
        result = forecast(table, 3)
        assert list(result) == ["shop 0", "shop 1"] and "too short" in result.failed["new"]
        assert "note has no forecast" in repr(result) and len(result.total().problems) == 2
        with pytest.raises(KeyError, match="too short"):
            result["new"]
        with pytest.raises(ValueError, match="No series could be forecast"):
            forecast(table[["new"]], 3)

    def test_other_processes_give_the_same_paths(self, monkeypatch):
        alone = forecast(self.shops(4, 0.5), 3).total().draws
        monkeypatch.setattr("timeseries_course.forecasting.table.WORTH_SHARING", 0)
        assert_allclose(forecast(self.shops(4, 0.5), 3).total().draws, alone)

    def test_a_table_in_per_cent_has_limits(self):
        table = self.shops(2, 0) / 2
        table.attrs["name"] = "share (%)"
        assert "per cent" in forecast(table, 3)["shop 1"].choices["limits"]
