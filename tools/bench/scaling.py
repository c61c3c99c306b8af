"""How the cost of a fit, a forecast and the components grows with the length of the series."""

import secrets
import subprocess
import sys

from tools.bench.meter import metered
from tools.bench.report import Table

CASES = [(144, 12), (1440, 12), (14400, 12), (520, 52)]
RESULTS = ["Fit, seconds", "Forecast, seconds", "Components, seconds", "Problems"]
SCRIPT = """
import time
import numpy as np
from helpers import fit_structural, state_space
from timeseries_course.statespace.models import simulate
model = state_space(
    "linear", {period}, sigma_obs=1, sigma_level=0.5, sigma_slope=0.01, sigma_seasonal=0.1
)
_, y = simulate(model, {n}, (), np.random.default_rng({seed}))
start = time.perf_counter()
fit = fit_structural(y, period={period}, seed={seed})
fitted = time.perf_counter()
fit.forecast({period})
forecasted = time.perf_counter()
fit.components()
seconds = np.diff([start, fitted, forecasted, time.perf_counter()])
print(*seconds.round(1), len(fit.problems))
"""


def measure() -> Table:
    rows = []
    for n, period in CASES:
        # A process for each, so that none inherits another's memory.
        script = SCRIPT.format(n=n, period=period, seed=secrets.randbits(31))
        with metered(include_root=False) as usage:
            results = subprocess.check_output([sys.executable, "-c", script], text=True).split()
        row = {"Values": f"{n:,}", "Period": str(period)}
        row |= dict(zip(RESULTS, results))
        rows.append(row | {"Peak GB": f"{usage.gigabytes:.2f}"})
    return rows
