"""Which Stan interface this machine has."""

import os
from importlib.util import find_spec
from types import ModuleType

from helpers.sampling import cmdstan_engine, pystan_engine
from helpers.sampling.errors import SetupError

USE_CONDA = "run `conda env create -f environment.yml`, then `conda activate timeseries-course`"


def find_engine() -> ModuleType:
    """A module with `NAME`, `stanc`, `identity`, `missing_tools`, `build` and `run`."""
    wanted = os.environ.get("TIMESERIES_COURSE_ENGINE", "").lower()
    if wanted not in ("", "cmdstan"):
        raise SetupError(f"TIMESERIES_COURSE_ENGINE must be cmdstan or unset, not {wanted!r}.")
    # Not "stan": the course's stan/ folder would pass for it.
    if not wanted and find_spec("httpstan"):
        return pystan_engine
    if find_spec("cmdstanpy") and os.environ.get("CMDSTAN") and cmdstan_engine.stanc().is_file():
        return cmdstan_engine
    raise SetupError(
        "Stan is not installed. On macOS or x86 Linux, run `pip install -r requirements.txt` in "
        f"the course folder. On Windows or any other machine, {USE_CONDA}, and start Jupyter from "
        "there. Lessons 01 to 05 run without Stan."
    )
