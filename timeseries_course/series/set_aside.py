"""The record of rows that were not taken as they stood. It travels with a Series, in its attrs."""

from typing import Any

import pandas as pd

Reasons = dict[Any, str]  # by the row's date or number
ATTRIBUTE = "set aside"


def set_aside_in(y: object) -> Reasons:
    """A copy of the record, which is empty for a list or an array."""
    return dict(getattr(y, "attrs", {}).get(ATTRIBUTE, {}))


def set_aside(y: pd.Series | pd.DataFrame, reasons: Reasons) -> None:
    """Add to the record. A row that is in it already keeps its reason."""
    y.attrs[ATTRIBUTE] = reasons | set_aside_in(y)
