"""The ways in which a date can be written. Each is tried on a whole column."""

import re
from datetime import date
from functools import cache

import numpy as np
import pandas as pd

LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "fi", "pl", "cs"]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
YYYY = r"(?:1[5-9]|2[01])\d\d"
MONTH_13 = YYYY + r"(?: |\W?[Mm])?13"  # how statistical offices date the figure for a whole year
# Formats are matched after every separator has become one space. %q is a quarter.
PLAIN = ["%Y %m %d", "%Y %m", "%Y", "%Y %b", "%b %Y", "%m %Y", "%b %y", "%d %b %Y", "%b %d %Y"]
PLAIN += ["%Y %b %d", "%d %b %y", "%b %d %y", "%Y q%q"]
ORDERS = {
    "day first": ["%d %m %Y", "%d %m %y"],
    "month first": ["%m %d %Y", "%m %d %y"],
    "year first": ["%y %m %d"],
}
DATE_REWRITES = {
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|(?<=\d)(?:st|nd|rd|th|er)\b|\bde\b": "",
    f"({'|'.join(MONTHS)})": r" \1 ",
    r"^(\d{4})\W*m?(\d\d)$|^(\d{4})\W*m(\d)$": r"\1\3 \2\4",  # 202001, 2020M01
    r"^(\d{4})(\d\d)(\d\d)$": r"\1 \2 \3",
    r"^([qw]\d+)\W*(\d{4})$": r"\2 \1",
    r"^(\d{4})\W*([qw])(?:eek)? ?": r"\1 \2",
    r"[-/., ]+": " ",
}


def as_dates(days: pd.Series, date_format: str | None) -> pd.DataFrame:
    """A column for each way to read the days, with NaT where a cell doesn't fit."""
    codes, distinct = days.factorize()
    text = in_english(pd.Series(distinct, dtype=object))
    if date_format:
        found = {date_format: by_formats(text, [date_format.replace("%B", "%b")])}
    else:
        found = _usual_readings(text)
    return pd.DataFrame(found, text.index).iloc[codes].set_axis(days.index)


def in_english(text: pd.Series) -> pd.Series:
    """In lower case, with each month's name as its first three letters in English."""
    names = _month_names()
    return text.str.lower().str.replace(r"[^\W\d]{3,}", lambda w: names.get(w[0], w[0]), regex=True)


def by_formats(words: pd.Series, formats: list[str]) -> pd.Series:
    dates = pd.Series(pd.NaT, words.index, "datetime64[us]")
    for layout in formats:
        unread = words[dates.isna()]
        found = pd.to_datetime(unread, format=layout.replace("%q", "%m"), errors="coerce", utc=True)
        found = found.dt.tz_localize(None)[found.dt.year.between(1500, 2199)]
        if found.empty:
            continue
        if "%q" in layout:
            found = found[found.dt.month <= 4].map(lambda day: day.replace(month=3 * day.month - 2))
        if "%y" in layout:
            # Follow the file's order across a century, and end no later than five years from now.
            years = np.unwrap(found.dt.year.to_numpy() % 100, period=100)
            years += (date.today().year + 5 - years.max()) // 100 * 100
            shifts = years - found.dt.year
            for shift in shifts.unique():
                found[shifts == shift] += pd.DateOffset(years=int(shift))
        dates[found.index] = found
    return dates


def format_of(day: str, meaning: pd.Timestamp) -> str:
    """The `date_format` that reads this text as that day."""
    written = in_english(pd.Series([day]))
    template = re.sub(r"[^\W\d]+|\d+", "{}", written[0])
    for layout in [*PLAIN, *ORDERS["day first"], *ORDERS["month first"], *ORDERS["year first"]]:
        if template.count("{}") == len(layout.split()):
            attempt = template.format(*layout.split())
            if by_formats(written, [attempt]).dt.strftime("%y%m%d")[0] == f"{meaning:%y%m%d}":
                return attempt
    return "%Y-%m-%d"


def _usual_readings(text: pd.Series) -> dict[str, pd.Series]:
    words = text
    for spelling, plain in DATE_REWRITES.items():
        words = words.str.replace(spelling, plain, regex=True)
    words = words.str.strip()
    plain_dates = by_formats(words, PLAIN).fillna(_weeks(words))
    found = {
        name: plain_dates.fillna(by_formats(words[plain_dates.isna()], formats))
        for name, formats in ORDERS.items()
    }
    years = text[text.str.fullmatch(YYYY + r"([.,]\d+)?")].str.replace(",", ".").astype(float)
    months = np.floor(12 * years + 0.25).astype(int)  # 1949.08 is February
    found["decimal years"] = by_formats(
        (months // 12 * 100 + months % 12 + 1).astype(str), ["%Y%m"]
    )
    spans = text.str.extract(rf"^({YYYY})[-/–](?:\d\d)?(\d\d)$").dropna().astype(int)
    starts = spans[0][(spans[0] + 1) % 100 == spans[1]]
    found["fiscal years, by their first"] = by_formats(starts.astype(str), ["%Y"])
    return found


def _weeks(words: pd.Series) -> pd.Series:
    """Week 1 holds 4 January. ISO's weeks start on Monday, and the CDC's on Sunday."""
    weeks = words.str.extract(rf"^({YYYY}) w([0-4]?\d|5[0-3])$").dropna()
    fourth = pd.to_datetime(weeks[0] + "-01-04", format="%Y-%m-%d")
    later = 7 * (weeks[1].astype(int) - 1)
    iso = fourth + pd.to_timedelta(later - fourth.dt.day_of_week, "D")
    cdc = fourth + pd.to_timedelta(later - (fourth.dt.day_of_week + 1) % 7, "D")
    return min(iso, cdc, key=lambda starts: (starts.sort_values().diff().dt.days != 7).sum())


@cache
def _month_names() -> dict[str, str]:
    from babel.dates import get_month_names

    names = {"sept": "sep", "mrz": "mar", "fév": "feb"}  # short forms that spreadsheets write
    for language in LANGUAGES:
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for month, name in get_month_names(width, context, language).items():
                    names.setdefault(name.lower().rstrip("."), MONTHS[month - 1])
    return names
