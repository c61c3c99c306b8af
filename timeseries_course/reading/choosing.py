"""Which rows and which column of a table make the series."""

from fnmatch import fnmatchcase

import pandas as pd

from timeseries_course.reading import numbers
from timeseries_course.reading.layout import Table
from timeseries_course.reading.refusal import Arguments, Refusal
from timeseries_course.reading.spellings import YYYY


def match_rows(table: Table, where: Arguments) -> pd.DataFrame:
    """For each heading in `where`, which rows match. If none does, * and ? are wildcards."""
    matches = pd.DataFrame(index=table.rows.index)
    for name, wanted in where.items():
        cells = _labels(table, name)
        labels = pd.Series(cells[matches.all(axis=1)].unique())
        found = labels[(labels == str(wanted)) | (pd.to_numeric(labels, errors="coerce") == wanted)]
        if found.empty:
            found = labels[[fnmatchcase(label, str(wanted)) for label in labels]]
        if found.empty:
            raise Refusal(
                f"No row has {wanted!r} under {name!r}, which holds {labels.tolist()[:20]}.",
                {"To read the first": {"where": {name: labels[0]}}},
            )
        matches[name] = cells.isin(found)
    return matches


def dates_covered(dates: pd.Series, matches: pd.DataFrame) -> pd.Series:
    """All the file's dates, unless `where` chose a stretch of time, as {"Year": 2024} does."""
    covered = dates.notna()
    for _, match in matches.items():
        others_within = dates[~match].between(dates[match].min(), dates[match].max())
        if match.sum() > 2 and not others_within.any():
            covered &= match
    return dates[covered]


def series_names(table: Table, by: list[str]) -> pd.Series:
    """The series to which each row belongs, such as "Leeds" or "Leeds / tea"."""
    labels = pd.DataFrame({name: _labels(table, name) for name in by}, table.rows.index).to_numpy()
    return pd.Series([" / ".join(row) for row in labels], table.rows.index, object)


def pick_column(
    table: Table, rows: pd.DataFrame, name: str, labels: list[str], can_count: bool
) -> str | None:
    """The heading of the values, or None if the rows are to be counted."""
    if name or table.was_wide:
        heading = table.column(name or "value")
        return None if can_count and heading in table.date_columns else heading
    spare = rows.drop(columns=[*table.date_columns, *map(table.column, labels)])
    numeric = [heading for heading in spare if numbers.holds_numbers(spare[heading].head(5000))]
    if can_count:  # a short run of values could go up by one by chance
        numeric = [h for h in numeric if spare[h].nunique() < 20 or not _numbers_the_rows(spare[h])]
    elif len(numeric) > 1 and numeric[0] == table.rows.columns[0]:
        numeric = numeric[1:] if _numbers_the_rows(spare[numeric[0]]) else numeric
    if len(numeric) == 1:
        return numeric[0]
    if numeric:
        ways_out: dict[str, Arguments] = {f"For {numeric[0]!r}": {"column": numeric[0]}}
        if can_count:
            ways_out["To count the rows"] = {"column": table.date_columns[0]}
        choices = ", ".join(map(repr, numeric[:30]))
        raise Refusal(f"Several columns hold numbers. Choose one, from {choices}.", ways_out)
    if can_count:
        return None
    raise Refusal(
        "No column beside the dates holds plain numbers. Remove any units from them.",
        {"To count the rows of each day": {"total": "D", "how": None}},
    )


def require_one_kind_of_date(table: Table, text: pd.Series) -> None:
    years = text.str.fullmatch(YYYY)
    if years.any() and not text.str.fullmatch(YYYY + r"([.,]\d+)?").all():
        finer = text[~years].iloc[-1]
        pattern = "".join("?" if letter.isdigit() else letter for letter in finer)
        if "Q" not in finer.upper():
            pattern = "?" * len(finer)
        heading = table.date_columns[0]
        raise Refusal(
            f"The dates mix frequencies: {text[years].iloc[0]!r} is a year and {finer!r} is not.",
            {
                f"For dates like {finer!r}": {"where": {heading: pattern}},
                "For the years": {"where": {heading: "????"}},
            },
        )


def repeated_dates(table: Table, own: pd.DataFrame, by: list[str]) -> Refusal:
    """Why the dates of these rows repeat: they are many series, or they are a log."""
    dates, cells = own.date, table.rows.iloc[own.place]
    repeats = dates[dates == dates[dates.duplicated()].iloc[0]]
    cause = f"The date of line {repeats.index[0]} is repeated, on line {repeats.index[1]}."
    rows, kept, where = cells, dates, {}
    for heading in rows.columns.difference(table.date_columns, sort=False):
        same = rows[heading] == rows[heading].iloc[0]
        is_label = cells[heading].nunique() <= len(dates) / 3
        if is_label and not same.all() and not kept.is_unique:
            where[heading] = rows[heading].iloc[0]
            rows, kept = rows[same], kept[same]
    if not kept.is_unique or len(kept) < max(3, dates.nunique() / 2):
        cause += " Keep one row for each date, or list all the parts of the date in date_column=."
        return Refusal(cause, ways_to_combine(dates))
    by = [*by, *where]
    cause += f" The file holds many series, told apart by {' and '.join(map(repr, by))}."
    ways_out: dict[str, Arguments] = {
        "To read them all, with a column for each": {"by": by if len(by) > 1 else by[0]},
        "To read the first": {"where": where},
        "To add them up": {"total": _period_for(dates)},
    }
    return Refusal(cause, ways_out)


def ways_to_combine(dates: pd.Series) -> dict[str, Arguments]:
    """The ways to make one value of each period's rows. Only the user knows which is right."""
    total = {"total": _period_for(dates)}
    return {
        "For amounts such as sales, to add up each period's rows": total,
        "For measurements such as temperatures, to take their mean": total | {"how": "mean"},
        "For a level such as a balance, to take the last row": total | {"how": "last"},
    }


def _labels(table: Table, name: str) -> pd.Series:
    """A column's cells, with a rare slip such as "leeds" or "Leeds." in its usual spelling."""
    cells = table.rows[table.column(name)]
    counts = cells.value_counts()
    plain = counts.index.str.normalize("NFKC").str.casefold().str.rstrip(".")
    usual = counts.index.to_series().groupby(plain).transform("first")
    slips = usual[counts < counts.groupby(plain).transform("max") / 4]
    return cells.mask(cells.isin(slips.index), cells.map(slips))


def _period_for(dates: pd.Series) -> str:
    """A `total` that suits these dates."""
    steps = dates.drop_duplicates().sort_values().diff().dropna() / pd.Timedelta(hours=1)
    if (steps == 1).mean() > 0.9:
        return "h"
    lengths = {"Y": 24 * 365, "Q": 24 * 89, "M": 24 * 28, "W": 24 * 7}
    return next((period for period, hours in lengths.items() if steps.median() >= hours), "D")


def _numbers_the_rows(text: pd.Series) -> bool:
    """Row numbers and receipt numbers go up by one, or stay."""
    values = pd.to_numeric(text, errors="coerce")
    steps = values.diff().abs()
    in_order = values.is_monotonic_increasing or values.is_monotonic_decreasing
    return in_order and steps.any() and steps.dropna().isin([0, 1]).mean() > 0.9
