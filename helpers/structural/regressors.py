"""The known columns of a structural model: the learner's own, and any harmonics."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from helpers.series import Values, as_values, is_dated, standardise


@dataclass(frozen=True)
class Waves:
    """A fixed season: a cosine and a sine for each of the first `count` harmonics."""

    period: float
    count: int
    size: float | None = None  # the first harmonic's prior sd, in typical steps; None is weak

    @property
    def orders(self) -> np.ndarray:
        cosines = np.arange(1, self.count + 1)
        return np.r_[cosines, cosines[2 * cosines != self.period]]  # that sine is always zero

    def columns(self, times: np.ndarray) -> np.ndarray:
        angles = 2 * np.pi * np.outer(times, self.orders) / self.period
        return np.column_stack([np.cos(angles[:, : self.count]), np.sin(angles[:, self.count :])])


def as_table(regressors: Values, index: pd.Index) -> pd.DataFrame:
    """The learner's regressors as a table of floats, with a row for each entry of `index`."""
    if regressors is None:
        return pd.DataFrame(index=index)
    table = pd.DataFrame(regressors)
    if is_dated(index) and is_dated(table.index):
        if not (table.index.is_unique and index.isin(table.index).all()):
            raise ValueError(
                f"The regressors need one row for each date from {index[0]} to {index[-1]}."
            )
        table = table.loc[index]
    if len(table) != len(index):
        raise ValueError(f"The regressors have {len(table)} rows, and {len(index)} are needed.")
    names = [name if isinstance(name, str) else f"x{name}" for name in table]
    if len(set(names)) < len(names) or any(name.startswith("sigma_") for name in names):
        raise ValueError("Give each regressor its own name, and none that begins with sigma_.")
    columns = {}
    for name, (_, column) in zip(names, table.items()):
        try:
            columns[name] = as_values(column)
        except ValueError as error:
            raise ValueError(f"In the regressor {name!r}: {error}") from None
    return pd.DataFrame(columns, index)


@dataclass(frozen=True)
class Regressors:
    given: pd.DataFrame
    waves: list[Waves]
    sizes: np.ndarray = field(init=False)  # of the given columns, which are divided by them

    def __post_init__(self) -> None:
        if constant := [name for name in self.given if self.given[name].nunique() == 1]:
            raise ValueError(f"The regressor {constant[0]!r} is constant, so it explains nothing.")
        sizes = [standardise(self.given[name].to_numpy())[2] for name in self.given]
        object.__setattr__(self, "sizes", np.array(sizes))

    @property
    def columns(self) -> np.ndarray:
        return self._columns(self.given, start=0)

    def prior_sd(self, weak: float) -> np.ndarray:
        sds = [np.full(len(self.sizes), weak)]
        for season in self.waves:
            # Higher harmonics are smaller, and more so in a long season, which is usually smooth.
            fading = season.orders ** (0.5 if season.period <= 24 else 1)
            sds.append(season.size / fading if season.size else np.full(len(fading), weak))
        return np.concatenate(sds)

    def future_columns(self, regressors: Values, index: pd.Index) -> np.ndarray:
        table = as_table(regressors, index)
        if set(table) != set(self.given):
            raise ValueError(
                f"The forecast needs the future values of the regressors {list(self.given)}, and "
                f"got {list(table)}. Pass them as forecast(horizon, regressors)."
            )
        return self._columns(table[list(self.given)], start=len(self.given))

    def _columns(self, table: pd.DataFrame, start: int) -> np.ndarray:
        """The given columns, centred and scaled, then the harmonics."""
        waves = [season.columns(start + np.arange(len(table))) for season in self.waves]
        return np.column_stack([(table - self.given.mean()).to_numpy(float) / self.sizes, *waves])
