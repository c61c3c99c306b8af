"""`forecast` beside its rivals on seven kinds of hard series.

`python -m tools.bench.hard` scores the development half, and leaves the docs alone.
"""

import numpy as np

from tools.bench.cases import hard_cases
from tools.bench.report import Table
from tools.bench.rivals import available
from tools.bench.scoring import OURS, scores

# AutoARIMA is too slow on long series.
METHODS = [
    OURS,
    "baseline",
    "AutoETS",
    "AutoTheta",
    "Chronos-2",
    "Chronos-2 with holidays",
    "Prophet",
]
WORST = 10  # times a case's yardstick, so that one absurd forecast does not decide a kind


def measure(reported: bool = True, methods: list[str] = METHODS) -> Table:
    cases = hard_cases(reported)
    table = scores(cases, available(methods, cases))
    losses = table.loss.unstack("method")
    yardsticks = losses.filter(["baseline", "Chronos-2"]).mean(axis=1)
    means = losses.div(yardsticks, axis=0).clip(upper=WORST).groupby("kind").mean()
    rows = []
    for method, results in table.groupby("method", sort=False):
        ratios = means[method] / means.baseline
        ratios["all"] = np.exp(np.log(ratios).mean())
        row = {"Method": str(method)} | {kind: f"{ratio:.2f}" for kind, ratio in ratios.items()}
        rows.append(row | {"90% coverage": f"{results.coverage.mean():.0%}"})
    return rows


if __name__ == "__main__":
    print(*measure(reported=False), sep="\n")
