"""What every method asks of its input, and how its answer gets its dates."""

from __future__ import annotations

import hashlib
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from timeseries_course.series.dates import on_regular_dates, require_one_frequency, slots_of, spell
from timeseries_course.series.set_aside import set_aside, set_aside_in

Values = Any  # an array, or a Series when a Series came in
MAX_HORIZON = 10_000
BY_POSITION = "To ignore the index and treat the rows as evenly spaced, pass y.to_numpy()."


def as_values(y: ArrayLike, allow_gaps: bool = False, allow_holidays: bool = False) -> np.ndarray:
    """A series as a new array of floats, one for each row, provided that no row is absent.

    NaN is refused unless `allow_gaps`. With `allow_holidays`, trading days count as consecutive.
    """
    rows = as_rows(y, allow_gaps)
    regular = with_gaps(rows)
    if len(regular) > len(rows):
        absent = with_gaps(rows.fillna(0)).isna()
        if not (allow_holidays and _are_holidays(absent)):
            fill = "" if allow_gaps else ".interpolate()"
            raise ValueError(
                f"The series has no row for {spell(absent.idxmax())} ({absent.sum()} absent in all), "
                "which would shift every later value. To put the rows back, import "
                f"as_history from helpers, and pass as_history(y){fill}. {BY_POSITION}"
            )
    return rows.to_numpy(copy=True)


def as_history(y: ArrayLike) -> pd.Series:
    """A series with a row for every date, and NaN where it had none.

    A row that does not fit the spacing of the others is moved or left out. `attrs["set aside"]`
    lists such rows.

    Parameters
    ----------
    y
        The series, oldest first.
    """
    history = with_gaps(as_rows(y, allow_gaps=True), allow_strays=True)
    future_index(history.index, 1)
    set_aside(history, set_aside_in(y))
    return history


def as_rows(y: ArrayLike, allow_gaps: bool = False) -> pd.Series:
    """`y` as a new Series of finite floats, oldest first. NaN is refused unless `allow_gaps`."""
    if np.ndim(y) != 1 or np.size(y) == 0:
        raise ValueError(
            f"A series is one column of numbers, but this has shape {np.shape(y)}. "
            "From a table, pick a column: table['sales']."
        )
    series = pd.Series(y)
    if series.dtype.kind in "cmM":
        raise ValueError(f"A series holds real numbers, but this one holds {series.dtype}.")
    try:
        values = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
    except (TypeError, ValueError) as error:
        raise ValueError(f"A series holds only numbers: {error}.") from None
    times = _read_dates(series.index)
    _require_order(times)
    if np.isinf(values).any():
        first = spell(times[np.isinf(values)][0])
        raise ValueError(f"The series is infinite at {first}. Correct it.")
    if not allow_gaps and np.isnan(values).any():
        gaps = times[np.isnan(values)]
        raise ValueError(
            f"The series has missing values (NaN): {len(gaps)} in all, the first at {spell(gaps[0])}. "
            "Trim them from the ends with y.dropna(). Fill any in the middle, as with "
            "y.interpolate(), since dropping those would shift every later value."
        )
    return pd.Series(values, times, name=series.name)


def with_gaps(rows: pd.Series, allow_strays: bool = False) -> pd.Series:
    """Rows that are in order, with NaN for each date or number that their index skips."""
    index = rows.index
    if isinstance(index, pd.PeriodIndex):
        return rows.reindex(pd.period_range(index[0], index[-1], name=index.name))
    if len(index) < 3 or isinstance(index, pd.RangeIndex):
        return rows
    try:
        if isinstance(index, pd.DatetimeIndex):
            regular = on_regular_dates(rows)
            if set_aside_in(regular) and not allow_strays:
                raise ValueError(
                    f"The row for {spell(min(set_aside_in(regular)))} does not fit the spacing of the "
                    "other dates. `as_history(y)`, from helpers, moves such rows or leaves them out."
                )
            return regular
        if index.dtype.kind in "iu":
            step = int(pd.Series(np.diff(index)).mode().min())
            require_one_frequency(np.diff(index) / step, index)
            return rows.reindex(pd.RangeIndex(index[0], index[-1] + 1, step, name=index.name))
        if index.dtype.kind in "fm":
            # Rounded, since 1949.08 and 1949.17 are a month apart.
            steps = np.round(np.diff(index) / np.median(np.diff(index))).astype(int)
            require_one_frequency(steps, index)
            positions = np.cumsum([0, *steps])
            filled = pd.Series(index, positions).reindex(range(positions[-1] + 1)).interpolate()
            return rows.reindex(pd.Index(filled, name=index.name))
    except ValueError as error:
        raise ValueError(f"{error} {BY_POSITION}") from None
    return rows


def future_index(index: pd.Index, steps: int) -> pd.Index:
    """The `steps` dates, or numbers, that follow an index."""
    index = with_gaps(pd.Series(0.0, _read_dates(index)), allow_strays=True).index
    if isinstance(index, pd.DatetimeIndex) and (index.freq is not None or len(index) >= 3):
        slots = slots_of(index, ahead=steps)
        return slots[slots.searchsorted(index[-1], "right") :][:steps]
    if isinstance(index, pd.PeriodIndex):
        return pd.period_range(index[-1], periods=steps + 1, name=index.name)[1:]
    if index.dtype.kind in "iuf":
        gaps = np.diff(index.to_numpy()) if len(index) > 1 else np.array([1])
        if gaps[0] > 0 and np.allclose(gaps, gaps[0], atol=0):
            return pd.Index(index[-1] + gaps[0] * np.arange(1, steps + 1), name=index.name)
    raise ValueError(
        "The index is not evenly spaced dates or numbers, so what follows it is unknown. "
        f"Give it at least 3 dates, as with pd.to_datetime. {BY_POSITION}"
    )


def is_dated(index: pd.Index) -> bool:
    return isinstance(index, pd.DatetimeIndex | pd.PeriodIndex)


def like(y: ArrayLike, values: np.ndarray) -> Values:
    """`values` on the last dates of `y`, if `y` is a Series."""
    if isinstance(y, pd.Series):
        return pd.Series(values, y.index[len(y) - len(values) :], name=y.name)
    return values


def standardise(values: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Values within [-1, 1], then their centre and scale. Squares of these cannot overflow."""
    centre = float(np.nanmean(values))
    if np.nanmax(values) - np.nanmin(values) <= 4 * np.spacing(abs(centre)):
        raise ValueError(
            f"The series is constant (always {centre:g}), so it has no variation to explain."
        )
    scale = float(np.nanmax(np.abs(values - centre)))
    return (values - centre) / scale, centre, scale


def whole_number(name: str, value: Any, low: int, high: float = np.inf, why: str = "") -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    is_whole = isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0
    if is_whole and low <= value <= high:
        return int(value)
    if high < low:
        raise ValueError(f"The series is too short for any {name}{why}.")
    allowed = f"of at least {low}" if high == np.inf else f"from {low} to {high}"
    raise ValueError(f"{name} must be a whole number {allowed}{why}, not {value!r}.")


def generator_for(y: ArrayLike, seed: int) -> np.random.Generator:
    """Random numbers that repeat for one series and seed, and are independent between series."""
    # Ten digits, because the last few of a computed value differ between machines.
    text = " ".join(f"{value:z.10g}" for value in np.asarray(y, dtype=float).ravel())
    fingerprint = int.from_bytes(hashlib.sha256(text.encode()).digest())
    return np.random.default_rng([fingerprint, whole_number("seed", seed, 0)])


def _read_dates(index: pd.Index) -> pd.Index:
    """Python's dates, and labels such as "2024-01-31" or 202401, as pandas' dates. Others stay."""
    is_number = index.inferred_type in ("integer", "floating", "string")
    if is_number and not isinstance(index, pd.RangeIndex):
        digits = index.astype(str).str.removesuffix(".0")
        if digits.str.fullmatch(r"(18|19|20)\d\d(\d\d?|\d{4})").all():
            return _from_digits(digits, index)
    if index.inferred_type in ("date", "datetime", "string"):
        try:
            return pd.to_datetime(index, format="ISO8601")
        except ValueError:
            return index
    return index


def _from_digits(digits: pd.Index, index: pd.Index) -> pd.Index:
    """202401 is a month and 20240131 a day. Weeks or quarters, written so, must not pass for counts."""
    if layout := {6: "%Y%m", 8: "%Y%m%d"}.get(len(digits[0])):
        dates = pd.to_datetime(digits, format=layout, errors="coerce")
        if not dates.hasnans:
            return dates
    steps, is_new_year = np.diff(digits.astype(int)), np.diff(digits.str[:4].astype(int)) > 0
    if is_new_year.any() and (steps[is_new_year] > 5).all() and np.median(steps) == 1:
        raise ValueError(
            f"The index, with labels such as {digits[0]}, seems to hold a year and then a week or a "
            f"quarter. Give the series dates, as with pd.date_range. {BY_POSITION}"
        )
    return index


def _require_order(times: pd.Index) -> None:
    if not (is_dated(times) or times.dtype.kind in "iufm"):
        return
    if times.hasnans:
        raise ValueError(f"Row {times.isna().argmax()}, counting from 0, has no date. Give it one.")
    if not times.is_unique:
        raise ValueError(
            f"The index repeats {spell(times[times.duplicated()][0])}. Keep one row for each, "
            f"as with y.groupby(level=0).mean(). {BY_POSITION}"
        )
    if not times.is_monotonic_increasing:
        row = np.argmax(times[1:] < times[:-1])
        raise ValueError(
            f"The rows must run from oldest to newest, but {spell(times[row + 1])} comes after "
            f"{spell(times[row])}. Sort them with y.sort_index(). {BY_POSITION}"
        )


def _are_holidays(absent: pd.Series) -> bool:
    """Whether these are working days with a few absent, and no break much over a week."""
    if getattr(absent.index, "freqstr", None) not in ("B", "C"):
        return False
    longest_break = absent.groupby((~absent).cumsum()).sum().max()
    return longest_break <= 7 and absent.sum() <= 3 + 0.1 * len(absent)
