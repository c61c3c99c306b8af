"""From an edited Stan program to its verdict, on each engine, with an empty cache."""

import os
import secrets
import tempfile
from functools import partial
from unittest.mock import patch

from helpers import datasets, sample
from timeseries_course.stan.program import load_program
from tools.bench.meter import Usage, metered
from tools.bench.report import Table

NILE = {"y": datasets.nile(), "n": 100, "horizon": 10}
SALES = {"y": datasets.surface_sales().sales, "n": 104, "p": 2, "horizon": 14}
PROGRAMS = {
    "ar": SALES | {"prior_scale": 200, "coefficient_scale": 0.5},
    "local_level_kalman": NILE,
    "local_level": NILE,
}


def verdict(text: str, data: dict, engine: str) -> Usage:
    edited = f"{text}// {secrets.token_hex()}"
    with metered() as usage:
        repr(sample(edited, data, secrets.randbits(31), engine=engine))
    return usage


def measure() -> Table:
    tasks = {f"`{name}.stan`": (load_program(name).text, data) for name, data in PROGRAMS.items()}
    verdict(*tasks["`ar.stan`"], "stanli")  # a learner who edits has run it once already
    rows = []
    with (
        tempfile.TemporaryDirectory() as empty,
        patch.dict(os.environ, TIMESERIES_COURSE_CACHE=empty),
    ):
        for task, arguments in tasks.items():
            ours, theirs = map(partial(verdict, *arguments), ["stanli", "pystan"])
            rows.append(
                {
                    "Program": task,
                    "stanli, seconds": f"{ours.seconds:.2f}",
                    "PyStan, seconds": f"{theirs.seconds:.2f}",
                    "Times sooner": f"{theirs.seconds / ours.seconds:.0f}",
                    "PyStan, peak GB": f"{theirs.gigabytes:.2f}",
                }
            )
    return rows
