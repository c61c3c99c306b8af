"""Which Stan interface this machine has."""

from importlib.util import find_spec
from types import ModuleType

from helpers.sampling import pystan_engine
from helpers.sampling.errors import SetupError


def find_engine() -> ModuleType:
    """A module with `NAME`, `stanc`, `identity`, `missing_tools`, `build` and `run`."""
    # Not "stan": the course's stan/ folder would pass for it.
    if find_spec("httpstan"):
        return pystan_engine
    raise SetupError(
        "PyStan is not installed. Run `pip install -r requirements.txt` in the course folder. "
        "PyStan has no build for Windows or for Linux on Arm; lessons 01 to 05 run without it."
    )
