"""The draws from a Stan program, and their summaries."""

from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd

from helpers.sampling.diagnostics import Finding, diagnose, mixing
from helpers.sampling.program import Program


class Fit:
    """`fit["level"]` is an array with one row a draw. Displaying the fit gives its verdict."""

    def __init__(
        self, program: Program, columns: list[str], values: np.ndarray, max_depth: int
    ) -> None:
        self.program = program
        self.watched = [
            *program.declared["parameters"],
            *program.declared["transformed parameters"],
        ]
        self._max_depth = max_depth
        self._variables = _gather(columns, values)

    def by_chain(self, name: str) -> np.ndarray:
        """The draws of one variable as (chain, draw, ...)."""
        if name not in self._variables:
            known = ", ".join(name for name in self._variables if not name.endswith("__"))
            raise ValueError(f"The fit has no draws of {name!r}. It has {known}.")
        return self._variables[name].copy()

    def __getitem__(self, name: str) -> np.ndarray:
        return np.concatenate(self.by_chain(name))

    def __contains__(self, name: str) -> bool:
        return name in self._variables

    def summary(self, *names: str) -> pd.DataFrame:
        """A row for each number in the named variables, or in all. Rows count from 1, like Stan."""
        names = names or tuple(name for name in self._variables if not name.endswith("__"))
        labels, draws = self._scalars(names)
        table = describe(draws.reshape(len(labels), -1).T).set_axis(labels)
        return table.join(mixing(labels, draws))

    @cached_property
    def findings(self) -> list[Finding]:
        """The five diagnostics, with R-hat and ESS taken over the `watched` variables."""
        tables = []
        for name in filter(self.__contains__, self.watched):
            table = mixing(*self._scalars((name,)))
            # Anything but a parameter may be constant by design, and then it has no R-hat.
            tables.append(table if name in self.program.declared["parameters"] else table.dropna())
        return diagnose(pd.concat(tables), self._variables, self._max_depth)

    @property
    def problems(self) -> list[str]:
        """A sentence for each diagnostic that failed. Empty when all pass."""
        return [finding.problem for finding in self.findings if not finding.passed]

    def __repr__(self) -> str:
        chains, draws = self._variables["lp__"].shape
        verdict = "do not trust this fit" if self.problems else "the diagnostics pass"
        heading = f"{self.program.name}, {chains} chains of {draws} draws: {verdict}."
        return "\n".join([heading, *map(str, self.findings)])

    def _scalars(self, names: tuple[str, ...]) -> tuple[list[str], np.ndarray]:
        labels, rows = [], []
        for name in names:
            draws = self.by_chain(name)
            for position in np.ndindex(draws.shape[2:]):
                subscript = ",".join(str(i + 1) for i in position)
                labels.append(f"{name}[{subscript}]" if position else name)
                rows.append(draws[:, :, *position])
        return labels, np.array(rows)


def describe(draws: np.ndarray) -> pd.DataFrame:
    """The mean, sd and 5%, 50% and 95% points of each column of draws."""
    q5, q50, q95 = np.quantile(draws, [0.05, 0.5, 0.95], axis=0)
    spread = draws.std(axis=0, ddof=1)
    return pd.DataFrame(
        {"mean": draws.mean(axis=0), "sd": spread, "q5": q5, "q50": q50, "q95": q95}
    )


def _gather(columns: list[str], values: np.ndarray) -> dict[str, np.ndarray]:
    """Stan's columns level.1, level.2, ... as one array called level."""
    places = defaultdict(list)
    for column, label in enumerate(columns):
        name, *subscripts = label.split(".")
        places[name].append((column, tuple(int(i) - 1 for i in subscripts)))
    variables = {}
    for name, entries in places.items():
        shape = tuple(i + 1 for i in max(position for _, position in entries))
        variables[name] = np.empty(values.shape[:2] + shape)
        for column, position in entries:
            np.moveaxis(variables[name], (0, 1), (-2, -1))[position] = values[:, :, column]
    return variables
