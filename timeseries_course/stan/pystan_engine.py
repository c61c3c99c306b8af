"""Run a program on PyStan, which compiles it to C++ first."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from timeseries_course.stan.control_flow import with_loops_limited
from timeseries_course.stan.data import prepare_data
from timeseries_course.stan.errors import Killed, SetupError, stopping_calmly
from timeseries_course.stan.explaining import cannot_run
from timeseries_course.stan.program import Program, load_program
from timeseries_course.stan.pystan_cache import compiled
from timeseries_course.stan.pystan_process import in_pystan, scratch_folder
from timeseries_course.stan.settings import Settings
from timeseries_course.stan.worker import allowance_for

SAMPLE = """
import stan
fit = stan.build(program, data=data, random_seed=seed).sample(**options)
result = {name: fit[name] for name in fit.sample_and_sampler_param_names + fit.param_names}
"""


def run(program: Program, data: dict[str, np.ndarray], settings: Settings) -> dict[str, np.ndarray]:
    """The draws of each variable and of the sampler's records, as (chain, draw, ...)."""
    options = {
        "num_chains": settings.chains,
        "num_warmup": settings.warmup,
        "num_samples": settings.draws,
        "delta": settings.adapt_delta,
        "max_depth": settings.max_depth,
        "init": settings.starts,
    }
    result = _run(SAMPLE, program, {"data": data, "seed": settings.seed, "options": options})
    declared = {name: kind for block in program.declared.values() for name, kind in block.items()}
    variables = {}
    for name, draws in result.items():
        if draws.size == 0:
            continue
        # PyStan puts the draws last with the chains taking turns, and gives a scalar a length of 1.
        is_scalar = name not in declared or declared[name].dimensions == 0
        shape = () if is_scalar else draws.shape[:-1]
        by_chain = draws.reshape(*shape, settings.draws, settings.chains)
        variables[name] = np.moveaxis(by_chain, (-1, -2), (0, 1))
    return variables


@stopping_calmly()
def run_pystan(script: str, program: str | Path, data: Mapping[str, Any]) -> Any:
    """Run a script that uses PyStan, in a process of its own, and return its variable `result`.

    If this machine cannot run PyStan, say why and return None.

    Parameters
    ----------
    script
        The text of a Python script. It can use the variables `program` and `data`.
    program
        A name in the stan folder, a path or a program's text. The script gets the text.
    data
        A value for each variable in the program's data block.
    """
    loaded = load_program(program)
    try:
        return _run(script, loaded, {"data": prepare_data(loaded, data)})
    except SetupError as error:
        print(f"{error}\nYou can go on without PyStan.")


def _run(script: str, program: Program, variables: dict[str, Any]) -> Any:
    limited = with_loops_limited(program.text, variables["data"], "fatal_error({0});")
    library = compiled(replace(program, text=limited))
    variables, allowance = variables | {"program": limited}, allowance_for(variables["data"])
    try:
        with scratch_folder() as folder:
            return in_pystan("PyStan is sampling", folder, script, variables, library, allowance)
    except ChildProcessError as error:
        failure = str(error)
    if "BrokenProcessPool" in failure:
        raise Killed
    cause = re.sub(r".*Exception: ", "", failure, flags=re.DOTALL)
    cause = re.sub(r"model_\w+_namespace::\w+: ", "", cause)
    place = re.search(r" \(in \\?'[^']*', line (\d+),", cause)
    cause = cause[: place.start()] if place else cause
    raise cannot_run(program.name, program.text, cause, int(place[1]) if place else None)
