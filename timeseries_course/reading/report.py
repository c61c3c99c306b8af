"""What the reader decided and left out, and the text that tells the user so."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from timeseries_course.series.dates import spell
from timeseries_course.series.set_aside import set_aside_in


@dataclass
class Report:
    left_out: list[int]  # lines of the file
    notes: list[str] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)  # why each bad series was left out
    in_utc: bool = False
    decimal: str | None = None  # None if no cell shows the mark

    def sound(self, rows: pd.DataFrame, check: Callable[[pd.DataFrame], None]) -> pd.DataFrame:
        """The rows of the series that pass a check. If most fail, the first error is raised."""
        errors, each = [], rows.groupby("series", sort=False)
        for name, own in each:
            try:
                check(own)
            except ValueError as error:
                self.faults[name] = str(error)
                errors.append(error)
                if len(errors) > each.ngroups / 2:
                    raise errors[0] from None
        return rows[~rows.series.isin(list(self.faults))]

    def describe(self, y: pd.Series | pd.DataFrame, name: str, cells: pd.DataFrame) -> str:
        gaps = pd.DataFrame(y).isna()
        values = f"{y.size - gaps.sum().sum():,} values of {name!r}"
        if y.ndim == 2:
            values += f" in {y.shape[1]:,} series"
        frequency = f"at frequency {y.index.freqstr}" if y.index.freq else "at the usual times only"
        lines = [f"Read {values}, from {spell(y.index[0])} to {spell(y.index[-1])}, {frequency}."]
        lines += [f"Left out the series {bad!r}. {why}" for bad, why in self.faults.items()]
        lines += [*self.notes, f"Periods with no value: {gaps.sum().sum():,}."]
        if gaps.iloc[-1].any():
            which = "" if y.ndim == 1 else f" in {gaps.iloc[-1].sum():,} of the series"
            lines.append(
                f"The last rows have no value{which}, and a forecast will start after them."
            )
        lines += [f"Set aside {spell(date)}: {why}." for date, why in set_aside_in(y).items()]
        left_out = sorted(set(self.left_out))
        for line, row in cells.loc[left_out[:20]].iterrows():
            lines.append(f"Left out line {line}: {' '.join(row).strip()[:70]}")
        if len(left_out) > 20:
            lines.append(f"Left out {len(left_out) - 20:,} more lines.")
        return "\n".join(lines)
