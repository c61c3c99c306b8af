"""The draws from a Stan program, and their summaries."""

from functools import cached_property

import numpy as np
import pandas as pd

from timeseries_course.series.result import describe
from timeseries_course.stan.diagnostics import Finding, judge_mixing, judge_moves, mixing
from timeseries_course.stan.errors import stopping_calmly
from timeseries_course.stan.program import Program


class Fit:
    """`fit["level"]` is an array with one row a draw. Displaying the fit gives its verdict."""

    def __init__(
        self, program: Program, engine: str, variables: dict[str, np.ndarray], max_depth: int
    ) -> None:
        self.program = program
        self.engine = engine  # "stanli" or "pystan"
        # The variables whose R-hat and ESS count, and any other names to show for their entries.
        self.watched = [
            *program.declared["parameters"],
            *program.declared["transformed parameters"],
        ]
        self.labels: dict[str, str] = {}
        self._variables = variables
        self._max_depth = max_depth

    def by_chain(self, name: str) -> np.ndarray:
        """The draws of one variable as (chain, draw, ...)."""
        if name not in self._variables:
            raise ValueError(f"The fit has no draws of {name!r}. It has {', '.join(self._names)}.")
        return self._variables[name].copy()

    def __getitem__(self, name: str) -> np.ndarray:
        draws = self.by_chain(name)
        return draws.reshape(-1, *draws.shape[2:])

    def __contains__(self, name: str) -> bool:
        return name in self._variables

    @stopping_calmly()
    def summary(self, *names: str) -> pd.DataFrame:
        """A row for each number in the named variables, or in all. Rows count from 1, like Stan."""
        labels, draws = self._scalars(names or self._names)
        table = describe(draws.reshape(len(labels), -1).T).set_axis(labels)
        return pd.concat([table, mixing(labels, draws)], axis=1)

    @cached_property
    @stopping_calmly()
    def findings(self) -> list[Finding]:
        """The five diagnostics, and a finding for any draws that are NaN."""
        parameters = self.program.declared["parameters"]
        moves = judge_moves(self._variables, self._max_depth)
        undefined = [name for name in self._names if np.isnan(self._variables[name]).any()]
        if set(undefined) & set(parameters):
            return [self._undefined(undefined), *moves]  # R-hat and ESS need every draw

        table = mixing(*self._scalars(tuple(name for name in self.watched if name in self)))
        # An entry may be constant by design, as a correlation matrix's diagonal is. If all are,
        # the chains never moved.
        if table.notna().any(axis=None):
            table = table.dropna(how="all")
        findings = [*judge_mixing(table.rename(self.labels)), *moves]
        return [self._undefined(undefined), *findings] if undefined else findings

    @property
    def problems(self) -> list[str]:
        """A sentence for each diagnostic that failed. Empty when all pass."""
        return [finding.problem for finding in self.findings if not finding.passed]

    def __repr__(self) -> str:
        chains, draws = self._variables["lp__"].shape
        verdict = "do not trust this fit" if self.problems else "the diagnostics pass"
        run = f"{self.program.name} on {self.engine}, {chains} chains of {draws} draws"
        return "\n".join([f"{run}: {verdict}.", *map(str, self.findings)])

    @property
    def _names(self) -> tuple[str, ...]:
        return tuple(name for name in self._variables if not name.endswith("__"))

    def _undefined(self, names: list[str]) -> Finding:
        spoilt = np.any(np.isnan(self._scalars(tuple(names))[1]), axis=0)
        # After an error in generated quantities, stanli blanks every variable of that draw.
        culprits = [name for name in names if name not in self.program.declared["parameters"]]
        return Finding(
            "NaN draws",
            False,
            f"{spoilt.sum()} of {spoilt.size}, in {', '.join(culprits)}",
            "A variable got no value, or a function in generated quantities got an impossible "
            "one, such as a negative sd.",
        )

    def _scalars(self, names: tuple[str, ...]) -> tuple[list[str], np.ndarray]:
        """A label for each number in the named variables, and draws as (number, chain, draw)."""
        labels, rows = [], []
        for name in names:
            draws = self.by_chain(name)
            for position in np.ndindex(draws.shape[2:]):
                subscript = ",".join(str(i + 1) for i in position)
                labels.append(f"{name}[{subscript}]" if position else name)
                rows.append(draws[:, :, *position])
        return labels, np.array(rows)
