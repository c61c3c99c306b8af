import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.tsa.seasonal import seasonal_decompose
from statsmodels.tsa.stattools import acovf

from helpers import (
    acf,
    adf,
    centred_average,
    datasets,
    decompose,
    ema,
    fit_ar,
    pacf,
    periods_of,
    seasonal_naive,
    sma,
)
from timeseries_course.series.checking import as_history, as_values, generator_for

AIR = datasets.air_passengers()
ALLOW_HOLIDAYS = {
    "sma": lambda y: sma(y, 4),
    "ema": lambda y: ema(y, 0.3),
    "pacf": lambda y: pacf(y, 3),
    "adf": lambda y: adf(y).statistic,
    "fit_ar": lambda y: fit_ar(y, 2).forecast(3),
}
NEED_EVERY_ROW = ALLOW_HOLIDAYS | {
    "centred_average": lambda y: centred_average(y, 4),
    "decompose": lambda y: decompose(y, 12).seasonal,
    "as_values": lambda y: as_values(y, allow_gaps=True),
}
METHODS = NEED_EVERY_ROW | {"acf": lambda y: acf(y, 3), "naive": lambda y: seasonal_naive(y, 3)}
# The air passengers on each kind of index, and how the sixth label is written.
INDEXED = [
    (AIR, "1949-06-01"),
    (AIR.to_period(), "1949-06"),
    (AIR.set_axis(AIR.index.date), "1949-06-01"),
    (AIR.set_axis(AIR.index.strftime("%Y-%m-%d")), "1949-06-01"),
    (AIR.set_axis(np.arange(1000, 1720, 5)), "1025"),
    (AIR.set_axis(1949 + np.arange(144) / 4), "1950.25"),
    (AIR.set_axis(pd.to_timedelta(np.arange(144), "h")), "05:00:00"),
]


def on(dates):
    return pd.Series(np.random.default_rng(0).normal(size=len(dates)).cumsum(), dates)


@pytest.mark.parametrize("name", NEED_EVERY_ROW)
def test_an_absent_row_is_named(name):
    for y, sixth in INDEXED:
        with pytest.raises(ValueError, match=f"no row for .*{sixth} "):
            NEED_EVERY_ROW[name](y.drop(y.index[5]))


@pytest.mark.parametrize("name", METHODS)
def test_a_repeated_or_misplaced_row_is_named(name):
    for y, sixth in INDEXED:
        with pytest.raises(ValueError, match=f"repeats .*{sixth}"):
            METHODS[name](y.iloc[[*range(6), *range(5, 144)]])
        with pytest.raises(ValueError, match=f"{sixth} comes after"):
            METHODS[name](y.iloc[[*range(5), 6, 5, *range(7, 144)]])


def test_the_remedies_work():
    co2 = datasets.co2()
    with pytest.raises(ValueError, match=r"1958-05-10 \(59 absent.*as_history\(y\).interpolate"):
        decompose(co2.dropna(), 52)
    ours = decompose(as_history(co2.dropna()).interpolate(), 52).residual
    assert_allclose(ours, seasonal_decompose(co2.interpolate(), period=52).resid, atol=1e-9)
    for y, _ in INDEXED:
        assert_allclose(sma(y[::-1].sort_index(), 3), sma(AIR, 3))
        assert_allclose(sma(pd.concat([y, y]).groupby(level=0).mean(), 3), sma(AIR, 3))
    for y, _ in INDEXED[:-1]:
        assert np.flatnonzero(as_history(y.drop(y.index[5])).isna()).tolist() == [5]


def test_autocorrelations_skip_absent_rows_by_the_calendar():
    changes = datasets.co2().diff().iloc[1:]
    sums = acovf(changes, missing="conservative", fft=False, nlag=60) * changes.count()
    pairs = np.array([(changes * changes.shift(lag)).count() for lag in range(61)])
    covariances = sums / (pairs + np.arange(61))
    assert_allclose(acf(changes.dropna(), 60), covariances / covariances[0])


@pytest.mark.parametrize("name", ALLOW_HOLIDAYS)
def test_trading_days_count_as_consecutive_but_a_long_break_does_not(name):
    y = on(pd.bdate_range("2023-01-02", "2023-12-29"))
    traded = y.drop(pd.to_datetime(["2023-04-07", "2023-04-10", "2023-07-04", "2023-12-25"]))
    assert_allclose(METHODS[name](traded), METHODS[name](traded.to_numpy()))
    with pytest.raises(ValueError, match="no row for 2023-08-01"):
        METHODS[name](y[y.index.month != 8])


def test_holidays_would_shift_a_weekly_season_but_not_a_forecast():
    traded = on(pd.bdate_range("2023-01-02", "2023-12-29").drop("2023-07-04"))
    with pytest.raises(ValueError, match="no row for 2023-07-04"):
        decompose(traded, 5)
    assert fit_ar(traded, 1).forecast(1).index[0] == pd.Timestamp("2024-01-01")


def test_uneven_dates_are_named_and_other_labels_are_left_alone():
    y = on(pd.to_datetime(["2020-01-06", "2020-01-13", "2020-01-20", "2020-01-28"]))
    with pytest.raises(ValueError, match="from 2020-01-20 to 2020-01-28.*to_numpy"):
        sma(y, 2)
    assert sma(pd.Series([1, 3, 5], ["Jan", "Feb", "Mar"]), 2).tolist()[1:] == [2, 4]


CALENDARS = {"D": 7, "B": 5, "W": 52.18, "2W": 26.09, "MS": 12, "ME": 12, "QS": 4, "YS": None}


def assert_nothing_is_lost(dates, absent, period):
    """Returns the furthest that any date was moved."""
    y = pd.Series(np.arange(len(dates), dtype=float), dates)
    y.iloc[absent] = np.nan
    history = as_history(y.dropna())
    assert_allclose(history, y)
    assert next(iter(periods_of(history.index)), None) == period
    shift = history.index.tz_localize(None) - dates.tz_localize(None)
    return abs(shift).max()


@pytest.mark.parametrize("frequency", CALENDARS)
@pytest.mark.parametrize(
    "zone", ["America/New_York", "Europe/London", "Europe/Berlin", "Pacific/Auckland"]
)
def test_no_value_is_lost_across_clock_changes(frequency, zone):
    for hour, absent in [(0, []), (0, [3, 17]), (9, [4])]:
        local = pd.date_range(f"1990-03-01 {hour}:00", periods=48, freq=frequency, tz=zone)
        for dates in (local, local.tz_convert("UTC")):
            shift = assert_nothing_is_lost(dates, absent, CALENDARS[frequency])
            assert shift < pd.Timedelta(days=31 if CALENDARS[frequency] in (12, 4, None) else 1)


@given(
    st.sampled_from(list(CALENDARS)), st.integers(0, 10**6), st.sets(st.integers(1, 34), max_size=3)
)
def test_no_value_is_lost_when_the_hour_varies(frequency, seed, absent):
    days = pd.date_range("1990-01-01", periods=36, freq=frequency)
    hours = pd.to_timedelta(np.random.default_rng(seed).integers(0, 24, 36), "h")
    shift = assert_nothing_is_lost(days + hours, list(absent), CALENDARS[frequency])
    assert shift < pd.Timedelta(days=1)


@pytest.mark.parametrize("frequency", ["h", "36h", "500ms", "24h"])
def test_steps_of_fixed_length_keep_their_times(frequency):
    y = on(pd.date_range("2020-10-24", periods=60, freq=frequency, tz="UTC"))
    assert as_history(y.drop(y.index[7])).index.equals(y.index)


def test_hours_keep_their_times_when_the_clocks_go_back():
    y = on(pd.date_range("2020-10-24", periods=60, freq="h", tz="Europe/Berlin"))
    assert as_history(y.drop(y.index[7])).index.equals(y.index)


def test_a_generator_depends_on_the_values_and_the_seed_alone():
    def first(y, seed=1):
        return generator_for(y, seed).random()

    y = [0.3, np.nan, 0.0]
    assert first(y) == first(pd.Series([0.1 + 0.2, -np.nan, -0.0]))
    assert len({first(y), first(y, 2), first(y[::-1]), first([0.31, np.nan, 0])}) == 4
