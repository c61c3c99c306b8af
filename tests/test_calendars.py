import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import acf, backtest, periods_of, sma
from timeseries_course.series.checking import as_history, future_index
from timeseries_course.series.set_aside import set_aside, set_aside_in


def on(dates):
    return pd.Series(np.random.default_rng(0).normal(size=len(dates)), dates)


def open_hours(first, last, step="h", weekdays=range(7), zone=None):
    clock = pd.date_range("2023-02-20", "2023-04-24", freq=step, tz=zone)
    clock = clock[clock.indexer_between_time(first, last)]
    return clock[clock.day_of_week.isin(weekdays)]


def days_of_month(*days):
    dates = pd.date_range("2019", "2023")
    return dates[dates.day.isin(days) | (dates.is_month_end & (31 in days))]


SHORT_SATURDAYS = open_hours("9:00", "17:00", weekdays=range(5)).union(
    open_hours("9:00", "12:00", weekdays=[5])
)
SIX_HOURLY = pd.date_range("2023-03-01", "2023-04-30", freq="6h").tz_localize("Europe/Berlin")
CALENDARS = {
    "shop": (open_hours("7:00", "19:00"), [13, 91]),
    "shop in Berlin": (open_hours("7:00", "19:00", zone="Europe/Berlin"), [13, 91]),
    "office": (open_hours("9:00", "17:00", weekdays=range(5)), [9, 45]),
    "office until four": (open_hours("9:00", "16:00", weekdays=range(5)), [8, 40]),
    "half hours": (open_hours("9:00", "16:30", "30min", range(5), "America/New_York"), [16, 80]),
    "bar": (open_hours("18:00", "1:00"), [8, 56]),
    "short Saturdays": (SHORT_SATURDAYS, [49]),
    "all hours in Berlin": (open_hours("0:00", "23:00", zone="Europe/Berlin"), [24, 168]),
    "six-hourly by the clock": (SIX_HOURLY, [4, 28]),
    "three days a week": (open_hours("0:00", "0:00", "D", [0, 2, 4]), [3, 156.54]),
    "1st and 15th": (days_of_month(1, 15), [24]),
    "5th and 20th": (days_of_month(5, 20), [24]),
    "15th and last": (days_of_month(15, 31), [24]),
}


@pytest.mark.parametrize("name", CALENDARS)
def test_a_calendar_is_filled_and_continued(name):
    dates, periods = CALENDARS[name]
    cut = len(dates) * 2 // 3
    history = as_history(on(dates[:cut].delete([7])))
    assert list(history.index) == list(dates[:cut]) and history.isna().sum() == 1
    assert history.attrs["set aside"] == {} and periods_of(history.index) == periods
    for end in (cut, cut - 1, cut * 2 // 3):
        future = future_index(history.index[:end], len(dates) - end)
        assert list(future) == list(dates[end:]) and future.tz == dates.tz


@pytest.mark.parametrize("frequency, period", [("SMS", 24), ("SME", 24), ("14D", 26.09)])
def test_twice_a_month_is_not_every_two_weeks(frequency, period):
    assert periods_of(pd.date_range("2020", periods=80, freq=frequency)) == [period]


def test_a_backtest_hands_on_the_calendar():
    dates, futures = CALENDARS["half hours"][0], []

    def method(past, horizon):
        futures.extend(future_index(as_history(past).index, horizon))
        return np.zeros(horizon)

    backtest(on(dates), method, 20, origins=3, step=20)
    assert futures == list(dates[-60:])


def test_a_stray_saturday_is_named():
    days, saturday = pd.bdate_range("2021", "2024"), pd.Timestamp("2022-03-05")
    y = on(days.union([saturday]))
    history = as_history(y)
    assert history.equals(y[days]) and periods_of(y.index) == [5, 260.89]
    assert list(as_history(history).attrs["set aside"]) == [saturday]
    for method in (sma, acf):
        with pytest.raises(ValueError, match="2022-03-05.*as_history"):
            method(y, 3)
        assert np.isfinite(np.asarray(method(history, 3))[-1])


@pytest.mark.parametrize("row", [0, 20, 59])
def test_a_holiday_thursday_stands_for_its_friday(row):
    fridays = pd.date_range("2022-01-07", periods=60, freq="7D")
    thursday = fridays[row] - pd.Timedelta(days=1)
    y = on(fridays.delete(row).union([thursday]))
    history = as_history(y)
    assert list(history.index) == list(fridays) and history.tolist() == y.tolist()
    assert history.attrs["set aside"] == {thursday: f"moved to {fridays[row].date()}"}
    assert periods_of(history.index) == [52.18]


def test_the_hour_that_spring_skips_is_a_gap():
    clock = open_hours("0:00", "23:00", zone="Europe/Berlin").tz_localize(None)
    history = as_history(on(clock))
    assert list(history.index[history.isna()]) == [pd.Timestamp("2023-03-26 02:00")]


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.floats(0.05, 0.75), st.sampled_from(["D", "B"]))
def test_gaps_long_or_many_lose_nothing(seed, share, frequency):
    y = on(pd.date_range("2018", periods=1200, freq=frequency))
    y[np.random.default_rng(seed).random(1200) < share] = np.nan
    y.iloc[400:900] = np.nan
    history = as_history(y.dropna())
    assert history.equals(y[y.first_valid_index() : y.last_valid_index()])


def test_a_mistyped_year_is_not_a_gap():
    with pytest.raises(ValueError, match="2020-12-31 to 2031-01-01"):
        as_history(on(pd.date_range("2020", "2020-12-31").union([pd.Timestamp("2031")])))


@pytest.mark.parametrize("kind", [int, float, str])
@pytest.mark.parametrize(("layout", "frequency"), [("%Y%m", "MS"), ("%Y%m%d", "D")])
def test_dates_written_as_whole_numbers_are_dates(kind, layout, frequency):
    dates = pd.date_range("2012", periods=97, freq=frequency)
    history = as_history(on(dates[:-1].strftime(layout).astype(kind)))
    assert list(history.index) == list(dates[:-1])
    assert future_index(history.index, 1)[0] == dates[-1]


def test_weeks_and_quarters_written_as_whole_numbers_are_not_counts():
    for scale, count in [(100, 52), (10, 4)]:
        labels = [scale * year + n for year in (2018, 2019) for n in range(1, count + 1)]
        with pytest.raises(ValueError, match="a year and then a week or a quarter"):
            as_history(on(labels))
    assert future_index(pd.Index(np.arange(201_890, 201_914)), 1)[0] == 201_914
    assert future_index(pd.RangeIndex(201_901, 201_913), 1)[0] == 201_913


@pytest.mark.parametrize(
    ("zone", "change"),
    [
        ("America/Santiago", "2025-09-07"),  # midnight is skipped
        ("America/Havana", "2025-11-02"),  # midnight is repeated
        ("Europe/Berlin", "2025-03-30 02:30"),
    ],
)
@pytest.mark.parametrize("frequency", ["D", "W"])
def test_days_continue_across_a_time_that_the_clocks_skip_or_repeat(zone, change, frequency):
    before = pd.date_range(end=change, periods=21, freq=frequency)[:-1]
    clock = pd.date_range(before[0], periods=60, freq=frequency)
    dates = clock.tz_localize(zone, np.ones(60, bool), "shift_forward")
    with_frequency = pd.date_range(dates[0], periods=20, freq=frequency)
    for past in (with_frequency, dates[:20], dates[:20].delete(9), dates[:21], dates[:30]):
        history = as_history(on(past))
        whole = [*history.index, *future_index(history.index, 60 - len(history))]
        assert [time.date() for time in whole] == list(clock.date)
        assert periods_of(history.index)[0] == {"D": 7, "W": 52.18}[frequency]


@pytest.mark.parametrize("pattern", [(4, 4, 5), (4, 5, 4), (5, 4, 4)])
@pytest.mark.parametrize(
    ("variation", "shift"), [("nearest", 0), ("last", 0), ("nearest", 1), (None, 0)]
)
def test_the_months_of_a_retail_year_continue(pattern, variation, shift):
    year = pd.offsets.FY5253(weekday=5, startingMonth=1, variation=variation or "last")
    year_ends = pd.date_range("2010-01-20", periods=17, freq=year if variation else "52W-SAT")
    weeks = np.cumsum([0, *pattern * 4])[:12].tolist()
    dates = pd.DatetimeIndex([end + pd.Timedelta(weeks=n) for end in year_ends for n in weeks])[1:]
    dates += pd.Timedelta(days=shift)  # the months' first days
    history = as_history(on(dates[:130].delete(7)))
    assert list(history.index) == list(dates[:130]) and periods_of(history.index) == [12]
    assert list(future_index(history.index, 60)) == list(dates[130:190])


def test_a_few_last_fridays_are_ordinary_months():
    history = as_history(on(list(pd.date_range("2023-01", periods=6, freq="LWOM-FRI"))))
    assert list(history.index) == list(pd.date_range("2023-01", periods=6, freq="MS"))


def test_a_row_that_was_set_aside_keeps_its_first_reason():
    y = pd.Series([1.0])
    set_aside(y, {0: "first"})
    set_aside(y, {0: "second", 1: "other"})
    assert set_aside_in(y) == {0: "first", 1: "other"}
