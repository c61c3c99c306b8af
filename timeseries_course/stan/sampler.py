"""`sample`: from a Stan program and its data to a fit. Lesson 06 introduces it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from timeseries_course.plots.progress_bar import progress_bar
from timeseries_course.series.checking import whole_number
from timeseries_course.stan import pystan_engine, stanli_engine
from timeseries_course.stan.data import prepare_data
from timeseries_course.stan.errors import (
    Killed,
    SetupError,
    StanError,
    Unconfirmed,
    stopping_calmly,
)
from timeseries_course.stan.fit import Fit
from timeseries_course.stan.program import Program, load_program
from timeseries_course.stan.pystan_cache import require_pystan
from timeseries_course.stan.settings import Settings, available_cores
from timeseries_course.stan.worker import allowance_for, in_worker

ENGINES = ["stanli", "pystan"]
Starts = Mapping[str, Any] | Sequence[Mapping[str, Any]]


@stopping_calmly()
def sample(
    program: str | Path,
    data: Mapping[str, Any],
    seed: int = 1,
    chains: int = 4,
    warmup: int = 1000,
    draws: int = 1000,
    *,
    adapt_delta: float = 0.8,
    max_depth: int = 10,
    init: Starts | None = None,
    engine: str | None = None,
) -> Fit:
    """Draw from the posterior of a Stan program. Display the result to see its diagnostics.

    Parameters
    ----------
    program
        The name of a program in the stan folder, a file's path, or the text of a program.
    data
        A number, list, array or Series for each variable in the program's data block.
    seed
        The same seed gives the same draws, on the same engine and machine.
    chains
        The number of separate runs of the sampler.
    warmup, draws
        How many iterations each chain spends on tuning itself, and how many it then keeps.
    adapt_delta
        Between 0 and 1. Nearer 1, the sampler takes shorter steps and diverges less.
    max_depth
        One move of the sampler takes at most 2 ** max_depth steps.
    init
        Starting values for some or all parameters: a dict, or a list with one for each chain.
    engine
        "stanli", which starts at once, or "pystan", which compiles first and knows all of Stan.
        By default it is stanli if a second calculation confirms its answer, and PyStan if not.

    Examples
    --------
    >>> program = "data { vector[3] y; } parameters { real mu; } model { y ~ normal(mu, 1); }"
    >>> fit = sample(program, {"y": [4, 5, 6]})
    >>> print(fit["mu"].shape, round(fit["mu"].mean()), fit.problems)
    (4000,) 5 []
    """
    if not (isinstance(adapt_delta, Real) and 0 < adapt_delta < 1):
        raise ValueError(f"adapt_delta must lie between 0 and 1, not {adapt_delta!r}.")
    engine = chosen_engine(engine)
    loaded = load_program(program)
    chains = whole_number("chains", chains, 1, 1000)
    settings = Settings(
        seed=whole_number("seed", seed, 0, 2**31 - 1),
        chains=chains,
        warmup=whole_number("warmup", warmup, 1, 10**9),
        draws=whole_number("draws", draws, 4, 10**6),
        adapt_delta=float(adapt_delta),
        max_depth=whole_number("max_depth", max_depth, 1, 20),
        cores=available_cores(),
        starts=_starts(loaded, init or {}, chains),
    )
    return _run(loaded, prepare_data(loaded, data), settings, engine)


def chosen_engine(engine: str | None = None) -> str | None:
    """The engine that the argument or else the environment asks for, if either does."""
    source = "engine" if engine else "TIMESERIES_COURSE_ENGINE"
    wanted = str(engine or os.environ.get(source, "")).strip().lower()
    if wanted and wanted not in ENGINES:
        raise ValueError(f'{source} must be "stanli", "pystan" or left unset, not {wanted!r}.')
    return wanted or None


def log_densities(
    program: Program, data: Mapping[str, Any], draws: dict[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Each draw of the parameters on the sampler's own scale, and the confirmed log density there."""
    return _on_stanli(stanli_engine.log_densities, program, prepare_data(program, data), draws)


def _run(
    program: Program, data: dict[str, np.ndarray], settings: Settings, engine: str | None
) -> Fit:
    if engine != "pystan":
        try:
            steps = settings.chains * (settings.warmup + settings.draws)
            draws = _on_stanli(stanli_engine.run, program, data, settings, steps)
            return Fit(program, "stanli", draws, settings.max_depth)
        except Unconfirmed as reason:
            another_way = f"{reason}. Write that part of the program in another way, or use PyStan"
            if engine:
                raise StanError(f'{another_way}, with engine="pystan".') from None
            try:
                require_pystan()
            except SetupError as absent:
                raise SetupError(f"{another_way} on a machine that has it. {absent}") from None
            print(f"{reason}, so PyStan will run it.")
    return Fit(program, "pystan", pystan_engine.run(program, data, settings), settings.max_depth)


def _on_stanli(
    job: Callable[..., Any],
    program: Program,
    data: dict[str, np.ndarray],
    task: Any,
    steps: int | None = None,
) -> Any:
    with progress_bar("Sampling", steps) as bar:
        options = {"on_progress": lambda n: bar.update(n - bar.n), "allowance": allowance_for(data)}
        try:
            return in_worker(job, program, data, task, **options)
        except Killed:  # stanli crashes on a few valid programs
            raise Unconfirmed(f"stanli's process ended while it ran {program.name}") from None


def _starts(program: Program, init: Starts, chains: int) -> list[dict[str, np.ndarray]]:
    starts = [init] * chains if isinstance(init, Mapping) else init
    if len(starts) != chains:
        raise ValueError(f"init has {len(starts)} sets of starting values for {chains} chains.")
    if unknown := {name for start in starts for name in start} - {*program.declared["parameters"]}:
        raise ValueError(f"init names {', '.join(sorted(unknown))}: not in the parameters block.")
    return [{name: np.asarray(start[name], dtype=float) for name in start} for start in starts]
