"""The course's series. data/README.md gives the origin of the real ones."""

from __future__ import annotations

import numpy as np
import pandas as pd

from timeseries_course.locations import DATA
from timeseries_course.series.checking import whole_number


def surface_truth(weeks: int = 104) -> pd.DataFrame:
    """The trend and season from which `surface_sales` is made.

    Parameters
    ----------
    weeks
        How many weeks to make.
    """
    week = pd.RangeIndex(whole_number("weeks", weeks, 1), name="week")
    t = week.to_numpy()
    season = 200 * np.sin(2 * np.pi * t / 52 - np.pi / 2)
    return pd.DataFrame({"trend": 500.0 + 10 * t, "seasonal": season}, index=week)


def surface_sales(weeks: int = 104) -> pd.DataFrame:
    """Synthetic weekly `sales` (units) and `price` (dollars), from week 0.

    Parameters
    ----------
    weeks
        How many weeks to make.

    Examples
    --------
    >>> surface_sales().sales.head(3).round().tolist()
    [340.0, 300.0, 378.0]
    """
    truth = surface_truth(weeks)
    t = truth.index.to_numpy()
    random = np.random.RandomState(42)
    sales = truth.trend + truth.seasonal + random.normal(0, 80, len(t))
    price = 864 - 0.5 * t + 40 * np.sin(2 * np.pi * t / 26) + random.normal(0, 20, len(t))
    return pd.DataFrame({"sales": sales.clip(lower=50), "price": price})


def random_walk() -> pd.Series:
    """A start at 10, then 99 standard normal steps."""
    steps = np.random.RandomState(59).normal(size=99)
    return pd.Series(np.cumsum([10, *steps]), pd.RangeIndex(100, name="time"), name="position")


def air_passengers() -> pd.Series:
    """Monthly international airline passengers in thousands, 1949 to 1960."""
    return _read("AirPassengers.csv", "MS")["#Passengers"].rename("passengers (thousands)")


def nile() -> pd.Series:
    """Yearly flow of the Nile at Aswan, 1871 to 1970."""
    return _read("nile.csv", "YS")["flow"].rename("flow (10⁸ m³)")


def sunspots() -> pd.Series:
    """Yearly sunspot number, 1700 to 2008."""
    return _read("sunspots.csv", "YS")["sunspots"].rename("sunspot number")


def co2() -> pd.Series:
    """Weekly CO2 at Mauna Loa, 1958 to 2001, with NaN in the 59 weeks not measured."""
    return _read("co2.csv", "W-SAT")["co2"].rename("CO₂ (ppm)")


def seatbelts() -> pd.DataFrame:
    """British road casualties by month: drivers, van_drivers_killed, petrol_price and law."""
    return _read("seatbelts.csv", "MS")


def _read(file: str, frequency: str) -> pd.DataFrame:
    table = pd.read_csv(DATA / file, index_col=0, parse_dates=True, date_format="ISO8601")
    return table.astype(float).asfreq(frequency).rename_axis(table.index.name.lower())
