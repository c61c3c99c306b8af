"""From a column of text to dates: the one reading that fits every row."""

import contextlib
import re

import numpy as np
import pandas as pd

from timeseries_course.reading.refusal import Refusal
from timeseries_course.reading.spellings import ORDERS, YYYY, as_dates, format_of
from timeseries_course.series.dates import DAY, on_regular_dates
from timeseries_course.series.set_aside import set_aside_in

DAY_AND_CLOCK = [
    re.compile(r"(.*?),?[Tt ]\s*(\d\d?:\d\d.*)"),
    re.compile(r"(\w+\W\w+\W\d+) (\d\d?(?: \d\d?)?)"),  # from columns of hours and minutes
    re.compile(r"((?:19|20)\d{6})(\d\d(?:\d\d){0,2})"),  # 2024013123
]
CLOCK = (
    r"^(?P<hour>2[0-4]|[01]?\d)(?:(?:[: ]|(?=\d\d))(?P<minute>[0-5]?\d))?"
    r"(?::?(?P<second>[0-5]\d(?:\.\d+)?))?"
    r"\s*(?P<half>[ap]m)?\s*[a-z]{0,4}\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$"
)


def split_clock(text: pd.Series, date_format: str | None) -> pd.DataFrame:
    """Each cell's day and its time of day, unless `date_format` covers both."""

    def split(cell: str) -> tuple:
        for pattern in DAY_AND_CLOCK:
            if match := pattern.fullmatch(cell):
                return match.groups()
        return cell, "0:00"

    if re.search("%[HI]", date_format or ""):
        return pd.DataFrame({"day": text, "clock": "0:00"})
    return pd.DataFrame([split(cell) for cell in text], text.index, ["day", "clock"], object)


def is_date(text: pd.Series, date_format: str | None) -> pd.Series:
    return as_dates(split_clock(text, date_format).day, date_format).notna().any(axis=1)


def spell_serials(text: pd.Series) -> pd.Series:
    """Excel's day numbers, and Unix's seconds or milliseconds, written out as dates."""
    for pattern, seconds, origin in [
        (r"\d{5}(\.\d+)?", 86400, "1899-12-30"),
        (r"(1[0-8]|[3-9])\d{8}(\.\d+)?", 1, "1970"),
        (r"(1[0-8]|[3-9])\d{11}", 0.001, "1970"),
    ]:
        elapsed = (text[text.str.fullmatch(pattern)].astype(float) * seconds).round()
        if len(elapsed) > len(text) / 2:
            moments = pd.Timestamp(origin) + pd.to_timedelta(elapsed, "s")
            return moments.astype(str).reindex(text.index).fillna(text)
    return text


def settle_dates(
    text: pd.Series, date_format: str | None, local: bool
) -> tuple[pd.Series, str, bool]:
    """The dates, how they were read, and whether times with a zone became UTC, unless `local`.

    A cell that does not fit the way in which most are written is NaT.
    """
    parts = split_clock(text, date_format)
    options = as_dates(parts.day, date_format)
    fits = options[options.count().idxmax()].notna()
    way, how = date_format or options.columns[0], ""
    if fits.any() and not date_format:
        complete = options[fits].dropna(axis=1).set_axis(parts.day[fits])
        way = _likeliest(complete[~complete.index.duplicated()])
        if not all(complete[way].equals(complete.get(order)) for order in ORDERS):
            how = f" ({way})"
    dates = options[way]
    if parts.clock[fits].nunique() > 1:
        since_midnight, zone = _clock_times(parts.clock)
        dates = dates + since_midnight
        if zone.any() and not local and dates.drop_duplicates().diff().abs().median() < 0.9 * DAY:
            return dates - pd.to_timedelta(zone, "min"), f"{how} in UTC", True
    return dates, how, False


def require_dates(rows: pd.DataFrame) -> None:
    odd = rows.written[rows.date.isna()]
    if len(odd):
        raise Refusal(
            f"Line {odd.index[0]}: {odd.iloc[0]!r} is not a date like the others. Correct it, or say "
            "how all the dates are written, as in date_format='%d/%m/%Y'.",
            {"To leave out such rows": {"missing": odd.unique().tolist()[:20]}},
        )


def _likeliest(options: pd.DataFrame) -> str:
    """The name of the reading that makes the best calendar. `options` is indexed by the text."""
    ways: list[pd.Series] = []
    for _, days in options.items():
        if not any(days.equals(other) for other in ways):
            ways.append(days)
    if len(ways) > 1:
        merits = [_merit(days) for days in ways]
        ways = [days for days, merit in zip(ways, merits) if merit == max(merits)]
    days, written = ways[0], options.index
    example = str((days != ways[-1]).idxmax())
    choices = {
        f"If it is {way[example]:%d %B %Y}": {"date_format": format_of(example, way[example])}
        for way in ways
    }
    if len(ways) > 1:
        doubt = "could be " + " or ".join(str(way.name) for way in ways)
    elif written.str.fullmatch(r"\D+\d\d").all() and not _could_be_months(days):
        doubt = "seem to have no full year. If so, add the year"
    elif written.str.fullmatch(YYYY + r"\W0?[1-4]").all() and days.dt.month.max() == 4 < len(days):
        doubt = "could be quarters or months"
        choices = {"If they are quarters": {"date_format": f"%Y{example[4]}%q"}} | choices
    else:
        return str(days.name)
    raise Refusal(f"The dates, such as {example!r}, {doubt}.", choices)


def _could_be_months(days: pd.Series) -> bool:
    """Jan-20, Feb-20 are months, but Jan-20, Jan-21 may be days."""
    return days.dt.month.nunique() > 1 and _merit(days)[0]


def _merit(days: pd.Series) -> tuple[bool, bool, bool]:
    """Whether a reading fills most of a regular calendar, is in order, and needs no mending."""
    in_order = days.is_monotonic_increasing or days.is_monotonic_decreasing
    with contextlib.suppress(ValueError):
        regular = on_regular_dates(pd.Series(0.0, np.unique(days)))
        return regular.notna().mean() >= 0.5, in_order, not set_aside_in(regular)
    return False, in_order, False


def _clock_times(clocks: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The time since midnight, and the minutes by which its zone is ahead of UTC."""
    distinct = pd.Series(clocks.unique(), clocks.unique())
    parts = distinct.str.lower().str.extract(CLOCK)
    number = parts.drop(columns=["half", "sign"]).astype(float).fillna(0)
    hour = number.hour.where(parts.half.isna(), number.hour % 12 + 12 * (parts.half == "pm"))
    seconds = (3600 * hour + 60 * number.minute + number.second).where(parts.hour.notna())
    zone = (60 * number.hours + number.minutes) * np.where(parts.sign == "-", -1, 1)
    return pd.to_timedelta(clocks.map(seconds), "s").dt.round("us"), clocks.map(zone)
