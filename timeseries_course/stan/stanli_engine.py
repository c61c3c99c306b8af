"""The jobs that a worker does with stanli, which interprets a program and so needs no compiler."""

import contextlib
import io
import re
from typing import Any

import numpy as np

from timeseries_course.stan import outline
from timeseries_course.stan.confirmed import Trial
from timeseries_course.stan.control_flow import branches_on_a_draw
from timeseries_course.stan.errors import StanError, Unconfirmed
from timeseries_course.stan.program import Program
from timeseries_course.stan.serving import ask_for_memory, tell
from timeseries_course.stan.settings import Settings
from timeseries_course.stan.stanli_model import Model, cause_of, library, listening
from timeseries_course.stan.twin import generating_on_the_interpreter

Arrays = dict[str, np.ndarray]
ONE_STILL_STEP: dict[str, Any] = {"warmup": 0, "samples": 1, "max_depth": 1, "step_size": 1e-12}
ONE_STILL_STEP |= {"adapt_engaged": False, "refresh": 0, "parallel_chains": 1}
REPORT_EVERY = 100  # iterations
BYTES_A_NUMBER = 32  # for a draw's copies in stanli, in its variable, and in the kernel
# How many draws are compared with the twin. A fault in a branch shows only in draws that take it.
DRAWS_COMPARED, DRAWS_COMPARED_WITH_BRANCHES = 16, 200
BLOCKS_WITH_DRAWS = ["transformed parameters", "model", "generated quantities"]


def run(program: Program, data: Arrays, settings: Settings) -> Arrays:
    """The draws of each variable and of the sampler's records, as (chain, draw, ...)."""
    trial = Trial(program, data, settings.seed)
    branching = [block for block in BLOCKS_WITH_DRAWS if branches_on_a_draw(program.text, block)]

    def sample_and_confirm(model: Model) -> Arrays:
        numbers = settings.chains * settings.draws * len(model.columns)
        ask_for_memory(BYTES_A_NUMBER * numbers)
        models = [model]
        trial.confirm(models, _points_like_starts(model))  # most faults show before any sampling
        if set(branching) - {"model"}:  # no comparison can be sure to meet a rare branch
            models.append(trial.model(generating_on_the_interpreter(model.text)))
        draws = _sample(models[-1], trial, settings)
        count = DRAWS_COMPARED_WITH_BRANCHES if branching else DRAWS_COMPARED
        trial.confirm(models, _points_from_the_posterior(model, program, draws, count))
        return draws

    return trial.confirmed(sample_and_confirm)


def log_densities(program: Program, data: Arrays, draws: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """Each draw of the parameters on the sampler's own scale, and the log density there."""
    trial = Trial(program, data, 1)

    def evaluate_and_confirm(model: Model) -> tuple[np.ndarray, np.ndarray]:
        points = np.array(
            [model.unconstrain(dict(zip(draws, one))) for one in zip(*draws.values())]
        )
        trial.confirm([model], points)
        return points, np.array([model.stanli.log_prob_grad(point)[0] for point in points])

    return trial.confirmed(evaluate_and_confirm)


def _points_like_starts(model: Model) -> np.ndarray:
    return np.random.default_rng(0).uniform(-2, 2, (4, model.stanli.n_unconstrained))


def _points_from_the_posterior(
    model: Model, program: Program, draws: Arrays, count: int
) -> np.ndarray:
    """Evenly spaced draws, each parameter's most extreme ones, and points that lie beyond those."""
    names = [name for name in program.declared["parameters"] if name in draws]
    flat = {name: draws[name].reshape(-1, *draws[name].shape[2:]) for name in names}
    rows = list(np.linspace(0, draws["lp__"].size - 1, count, dtype=int))
    for values in flat.values():
        table = np.nan_to_num(values.reshape(len(values), -1))
        rows += [table.min(axis=1).argmin(), table.max(axis=1).argmax()]
    empty = {name: np.empty(0) for name in program.declared["parameters"]}
    found = []
    for row in dict.fromkeys(rows):
        with contextlib.suppress(ValueError):  # the draw is NaN, or has been rounded onto a bound
            found.append(model.unconstrain(empty | {name: flat[name][row] for name in names}))
    points = np.array([point for point in found if np.isfinite(point).all()])
    if not len(points):
        raise Unconfirmed(f"stanli gave no draws of {program.name} that could be checked")
    # A fault that makes part of the posterior look impossible leaves no draws there.
    return np.vstack([points, 2 * points[-4:] - points.mean(axis=0)])


def _sample(model: Model, trial: Trial, settings: Settings) -> Arrays:
    starts = _starts(model, trial, settings)
    if "print" in outline.contents(trial.program.text, "transformed data"):
        with listening(trial.show):
            _without_its_model(trial)
    with contextlib.redirect_stdout(_Console()), listening(trial.show):
        fit = model.stanli.sample(
            chains=settings.chains,
            seed=settings.seed,
            warmup=settings.warmup,
            samples=settings.draws,
            delta=settings.adapt_delta,
            max_depth=settings.max_depth,
            inits=starts,
            parallel_chains=min(settings.chains, settings.cores),
            refresh=REPORT_EVERY,
        )
    records = dict(zip(library().SAMPLER_COLUMNS, np.moveaxis(fit.sampler_stats, -1, 0)))
    return records | {name: fit.draws(name) for name in fit.variables}


def _starts(model: Model, trial: Trial, settings: Settings) -> list[np.ndarray] | None:
    """Each chain's starting point on the sampler's own scale, if any values were given."""
    program, starts = trial.program, settings.starts
    if not any(starts):
        return None
    if any(set(start) != set(program.declared["parameters"]) for start in starts):
        # stanli wants every parameter, so draw the others from the program without its model.
        bare = _without_its_model(trial).stanli
        drawn = bare.sample(chains=settings.chains, seed=settings.seed, **ONE_STILL_STEP)
        empty = {name: np.empty(0) for name in program.declared["parameters"]}
        starts = [
            empty | {name: drawn.draws(name)[chain, 0] for name in drawn.variables} | start
            for chain, start in enumerate(starts)
        ]
    try:
        return [model.unconstrain(start) for start in starts]
    except ValueError as error:
        raise StanError(f"init does not suit {program.name}: {cause_of(error)}") from None


def _without_its_model(trial: Trial) -> Model:
    return trial.model(trial.text[: outline.blocks(trial.text)["parameters"].stop + 1])


class _Console(io.TextIOBase):
    """Takes stanli's printed lines, and tells the kernel how many iterations are done in all."""

    def __init__(self) -> None:
        self.done: dict[str, int] = {}

    def write(self, text: str) -> int:
        if progress := re.match(r"Chain \[(\d+)\] Iteration:\s+(\d+)", text):
            self.done[progress[1]] = int(progress[2])
            tell("progress", sum(self.done.values()))
        return len(text)
