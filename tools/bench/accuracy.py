"""`forecast` beside its rivals on the M3 and Tourism competitions.

`python -m tools.bench.accuracy` scores the development sample, and leaves the docs alone.
"""

from tools.bench.cases import competitions
from tools.bench.report import Table
from tools.bench.rivals import available
from tools.bench.scoring import OURS, scores

METHODS = [OURS, "baseline", "AutoETS", "AutoTheta", "AutoARIMA", "Chronos-2", "Prophet"]


def measure(reported: bool = True, methods: list[str] = METHODS) -> Table:
    cases = competitions(reported)
    table = scores(cases, available(methods, cases))
    scaled = table[["loss", "error"]].div(table.yardstick, axis=0).join(table.coverage)
    rows = []
    for method, results in scaled.groupby("method", sort=False):
        means = results.groupby("kind").mean()
        row = {"Method": str(method)}
        row |= {f"{kind}, loss": f"{loss:.3f}" for kind, loss in means.loss.items()}
        row["M3 monthly, MASE"] = f"{means.error['M3 monthly']:.3f}"
        rows.append(row | {"90% coverage": f"{results.coverage.mean():.0%}"})
    return rows


if __name__ == "__main__":
    print(*measure(reported=False), sep="\n")
