"""`forecast` beside its rivals on simulated processes, where the best possible loss is known.

`python -m tools.bench.known` scores the development half, and leaves the docs alone.
"""

import numpy as np
import pandas as pd

from helpers import periods_of
from tools.bench.cases import Case
from tools.bench.processes import DEVELOPMENT, REPORTED
from tools.bench.report import Table
from tools.bench.rivals import LEVELS, available
from tools.bench.scoring import OURS, coverage, loss, quantiles_by

METHODS = [OURS, "AutoETS", "Chronos-2", "Chronos-2 with holidays"]
PASTS = 6  # of each process


def known_cases(reported: bool) -> list[tuple[Case, np.ndarray]]:
    """Each case, with many futures that could follow its past."""
    cases = []
    for kind, process in (REPORTED if reported else DEVELOPMENT).items():
        for seed in range(PASTS):
            past, futures = process.simulate(np.random.default_rng([seed, *kind.encode()]))
            period = round([*periods_of(past.index), 1][0])
            case = Case(kind, f"known {kind} {seed}", past, futures[0], period, process.holidays)
            cases.append((case, futures))
    return cases


def measure(reported: bool = True, methods: list[str] = METHODS) -> Table:
    cases, results = known_cases(reported), []
    methods = available(methods, [case for case, _ in cases])
    for case, futures in cases:
        best = loss(np.quantile(futures, LEVELS, axis=0), futures)
        for method in methods:
            quantiles = quantiles_by(method, case)
            ratio = loss(quantiles, futures) / best
            results.append((case.kind, method, ratio, coverage(quantiles, futures)))
    table = pd.DataFrame(results, columns=["kind", "method", "loss", "coverage"])
    means = table.groupby(["kind", "method"]).mean().unstack().loc[table.kind.unique()]
    losses, coverages = means.loss.copy(), means.coverage.copy()
    losses.loc["all"], coverages.loc["all"] = np.exp(np.log(losses).mean()), coverages.mean()
    return [
        {"Process": kind}
        | {name: f"{losses[name][kind]:.2f} ({coverages[name][kind]:.0%})" for name in methods}
        for kind in losses.index
    ]


if __name__ == "__main__":
    print(*measure(reported=False), sep="\n")
