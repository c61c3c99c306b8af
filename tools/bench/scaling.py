"""How the cost of a fit and a forecast grows with the length of the series."""

import secrets
import subprocess
import sys

from helpers.sampling.cache import compiled
from helpers.sampling.program import load_program
from tools.bench.meter import metered
from tools.bench.report import Table

CASES = [(144, 12), (1440, 12), (14400, 12), (520, 52)]
SCRIPT = """
import time
import numpy as np
from helpers import fit_structural, state_space
from helpers.kalman import simulate
model = state_space(
    "linear", {period}, sigma_obs=1, sigma_level=0.5, sigma_slope=0.01, sigma_seasonal=0.1
)
model.start_cov[:] = np.eye(len(model.loading))
_, y = simulate(model, {n}, (), np.random.default_rng({seed}))
start = time.perf_counter()
fit = fit_structural(y, period={period}, seed={seed})
fitted = time.perf_counter()
fit.forecast({period})
print(f"{{fitted - start:.1f}} {{time.perf_counter() - fitted:.1f}}", len(fit.problems))
"""


def measure() -> Table:
    compiled(load_program("structural"))
    rows = []
    for n, period in CASES:
        # A process for each, so that none inherits another's memory.
        script = SCRIPT.format(n=n, period=period, seed=secrets.randbits(31))
        with metered(include_root=False) as usage:
            results = subprocess.check_output([sys.executable, "-c", script], text=True).split()
        row = {"Values": f"{n:,}", "Period": str(period)}
        row |= dict(zip(["Fit, seconds", "Forecast, seconds", "Problems"], results))
        rows.append(row | {"Peak GB": f"{usage.gigabytes:.2f}"})
    return rows
