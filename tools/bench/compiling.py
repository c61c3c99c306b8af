"""What compiling costs, and how soon a mistake in a program comes back."""

import contextlib
import os
import tempfile
from unittest.mock import patch

from helpers import StanError, sample
from helpers.sampling.cache import compiled
from helpers.sampling.program import load_program
from tools.bench.meter import metered
from tools.bench.report import Table

PROGRAMS = ["local_level", "structural"]  # a typical one, and the largest


def measure() -> Table:
    usages = {}
    with (
        tempfile.TemporaryDirectory() as empty,
        patch.dict(os.environ, TIMESERIES_COURSE_CACHE=empty),
    ):
        for name in PROGRAMS:
            with metered(include_root=False) as usages[f"Compile `{name}.stan`"]:
                compiled(load_program(name))
    with (
        metered(include_root=False) as usages["Report a misspelt variable"],
        contextlib.suppress(StanError),
    ):
        sample(load_program("local_level").text.replace("y ~", "z ~"), {})
    return [
        {"Task": task, "Seconds": f"{usage.seconds:.1f}", "Peak GB": f"{usage.gigabytes:.2f}"}
        for task, usage in usages.items()
    ]
