"""From a column of text to numbers. The decimal mark is decided from the whole table."""

import re

import numpy as np
import pandas as pd

from timeseries_course.reading.refusal import Refusal
from timeseries_course.reading.report import Report

MISSING = ["", ".", "..", "...", "-", "--", "---", "–", "—", "?", ":", "na", "n/a", "n.a.", "#n/a"]
MISSING += ["nan", "null", "none", "missing"]
NUMBER_REWRITES = {
    r"[$€£¥₹%]|(?<=\d)[*#]$": "",  # units, and the flags of footnotes
    r"^\s+|\s+$": "",
    "−": "-",
    r"^\((.*)\)$|^(.*\d)-$": r"-\1\2",  # an accountant's negatives
    r"(?<=\d)[\s'’](?=\d{3}(?!\d))": "",
}


def as_numbers(text: pd.Series) -> pd.DataFrame:
    """The numbers under each decimal mark, with NaN where a cell doesn't fit."""
    codes, distinct = text.factorize()
    cells = pd.Series(distinct, dtype=object)
    dressed = cells.str.contains(r"[^\d.,]")
    for spelling, plain in NUMBER_REWRITES.items():
        cells[dressed] = cells[dressed].str.replace(spelling, plain, regex=True)
    found = {}
    for decimal, thousands in [(".", ","), (",", ".")]:
        grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
        pattern = rf"[+-]?(?=[{decimal}]?\d)(?:{grouped}|\d*)(?:[{decimal}]\d*)?(?:[eE][+-]?\d\d?)?"
        fitting = cells[cells.str.fullmatch(pattern)]
        found[decimal] = fitting.str.replace(thousands, "").str.replace(decimal, ".").astype(float)
    return pd.DataFrame(found, cells.index).iloc[codes].set_axis(text.index)


def is_missing(text: pd.Series) -> pd.Series:
    return text.str.lower().isin(MISSING)


def holds_numbers(text: pd.Series) -> bool:
    present = text[~is_missing(text)].head(200)
    return as_numbers(present).count().max() > len(present) / 2


def presumed_mark(table: pd.DataFrame, date: str, separator: str) -> str | None:
    """The decimal mark for a column such as 1.234. Another cell, such as 8,73M, may show it."""
    cells = pd.Series(table.head(200).to_numpy().ravel(), dtype=object).str.rstrip("KMB")
    options = as_numbers(cells)
    shown = options[options.count(axis=1) == 1].dropna(axis=1, how="all").columns
    if len(shown) == 1 and separator:
        return shown[0]
    is_continental = separator not in ("", ",", " ") or date.count(".") == 2
    return None if is_continental else "."


def settle_numbers(
    text: pd.Series, decimal: str | None, presumed: str | None, missing: list | None, report: Report
) -> pd.DataFrame:
    """Each `cell`, its `value` under the mark that fits most cells, and whether it `is_odd`."""
    codes = pd.Series([str(code) for code in missing or []], dtype=object)
    options = as_numbers(text.mask(text.isin(codes), ""))[[decimal] if decimal else [".", ","]]
    present = options[options.count().idxmax()].notna()
    fitting = list(options[present].dropna(axis=1))
    mark = presumed if presumed in fitting else fitting[0]
    values = options[mark]
    report.decimal = mark if len(fitting) == 1 else presumed
    in_doubt = present & (options[fitting[0]] != options[fitting[-1]])
    # 950 and then 1.020 is more likely a mark for thousands than a thousandfold fall.
    collapses = values[~in_doubt].abs().median() > 50 * values[in_doubt].abs().median()
    if in_doubt.any() and (collapses or not presumed):
        raise Refusal(
            f"Line {in_doubt.idxmax()}: the mark in {text[in_doubt].iloc[0]!r} could separate "
            "decimals or thousands.",
            {f"If it is {options[m][in_doubt].iloc[0]:.12g}": {"decimal": m} for m in fitting},
        )
    is_odd = values.isna() & ~(is_missing(text) | text.isin(codes))
    values = values.mask(values.isin(pd.to_numeric(codes, errors="coerce")))
    marked = values.notna() & (in_doubt | text.str.contains(r"[^-\d.]"))
    for cell, value in zip(text[marked].head(1), values[marked]):
        report.notes.append(f"Read {cell!r} as {value:.12g}, and others likewise.")
    return pd.DataFrame({"cell": text, "value": values, "is_odd": is_odd})


def require_numbers(rows: pd.DataFrame, missing: list | None) -> None:
    """Each cell of one series must be a number, or be known to stand for no value."""
    odd = rows.cell[rows.is_odd]
    if len(odd):
        raise Refusal(
            f"Line {odd.index[0]}: {odd.iloc[0]!r} is not a number like the others. Replace it, and "
            "any like it, with a number.",
            {"To take them as gaps": {"missing": odd.unique().tolist()[:20]}},
        )
    if not rows.value.count():
        raise ValueError("The column has no values in these rows. Choose another with column=.")
    if missing != []:
        _require_no_code(rows.value.dropna())


def _require_no_code(values: pd.Series) -> None:
    """A code for a missing value, such as -999, is far from the real ones or far more common."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3:
        return
    for place in sorted({0, len(distinct) - 1, int(counts.argmax())}):
        code = distinct[place]
        is_well_known = re.fullmatch(r"(-99|-?999+)(\.9+)?|-9\.9+|-200", f"{code:.12g}")
        recurs = code < 0 and code % 1 == 0 and counts[place] > 2
        if not (is_well_known or recurs):
            continue
        rest = values[values != code]
        distance = max(rest.min() - code, code - rest.max())
        is_far = distance > 1.5 * (rest.quantile(0.95) - rest.quantile(0.05))
        is_lone_negative = code < 0 <= rest.min() and (code <= -99 or rest.nunique() > 20)
        is_common = (
            is_well_known and code < 0 and counts[place] > 5 * np.delete(counts, place).max()
        )
        if is_far or is_lone_negative or is_common:
            number = int(code) if code % 1 == 0 else float(code)
            raise Refusal(
                f"Line {(values == code).idxmax()}: {number} looks like a code for a missing value.",
                {"If it is": {"missing": [number]}, "If it is a real value": {"missing": []}},
            )
