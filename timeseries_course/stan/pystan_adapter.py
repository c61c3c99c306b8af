"""The job that runs a script with PyStan, in a worker that is used once.

PyStan cannot share Jupyter's event loop, and it leaves a server and processes running.
"""

import os
import subprocess
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from timeseries_course.stan.errors import SetupError
from timeseries_course.stan.serving import ask_for_memory

JSON_BYTES_A_NUMBER = 200  # httpstan passes each draw on as JSON, with every variable's name


def run_script(script: str, variables: dict[str, Any], library: Path | None, cores: int) -> Any:
    """The script's variable `result`. Any compiled `library` is that of its variable `program`."""
    # httpstan would keep every seeded fit for ever, under the home folder.
    os.environ["HOME"] = os.environ["XDG_CACHE_HOME"] = os.getcwd()
    try:
        adapt_pystan(cores)
        if library:
            lend_library(variables["program"], library)
        exec(script, variables)
    except SetupError:
        raise
    except Exception as error:
        raise ChildProcessError(str(error)) from None  # the kernel need not know PyStan's classes
    return variables.get("result")


def adapt_pystan(cores: int) -> None:
    """The four changes that we make to PyStan and to its server, httpstan."""
    import aiohttp.web
    import httpstan.compile
    import httpstan.services_stub
    import stan.model

    # The server has no password. A socket in our private folder keeps other accounts out.
    session = aiohttp.ClientSession
    aiohttp.web.TCPSite = lambda runner, *_: aiohttp.web.UnixSite(runner, "socket")
    aiohttp.ClientSession = lambda: session(connector=aiohttp.UnixConnector("socket"))

    # httpstan gives Stan's parser one second, which a busy machine overruns.
    def run_patiently(*arguments: Any, timeout: float, **options: Any) -> Any:
        return subprocess.run(*arguments, **options)

    httpstan.compile.subprocess = SimpleNamespace(run=run_patiently)

    # It would start a process for each core of the machine, whatever our share of them.
    httpstan.services_stub.executor = ProcessPoolExecutor(cores, get_context("fork"))

    # Only a compiled program knows how many numbers a draw has.
    create_fit = stan.model.Model._create_fit

    def create_fit_with_room(model: Any, **options: Any) -> Any:
        draws = options["num_chains"] * options.get("num_samples", 1000)
        ask_for_memory(JSON_BYTES_A_NUMBER * draws * len(model.constrained_param_names))
        return create_fit(model, **options)

    stan.model.Model._create_fit = create_fit_with_room


def lend_library(program: str, library: Path) -> None:
    """Put an earlier build where `stan.build` will look for it."""
    from httpstan import cache, models

    name = models.calculate_model_name(program)
    cache.dump_services_extension_module_compiler_output("", name)
    cache.dump_stanc_warnings("", name)
    (cache.model_directory(name) / library.name).symlink_to(library)
