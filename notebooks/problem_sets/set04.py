"""Trend models, sampler diagnostics and the Kalman filter."""

from typing import Any

import numpy as np

from helpers import (
    kalman_filter,
    kalman_smoother,
    state_space,
)
from timeseries_course.classroom.marking.questions import Choice, Number, Quantiles, Stan
from timeseries_course.classroom.marking.recipes import (
    Draw,
    arma,
    filtered_paths,
    log_uniform,
    near,
    one_of,
    scales_given,
    spread_like,
    table,
)
from timeseries_course.statespace.models import simulate

TITLE = "Set 4 · The leaning tower"
INTRO = """**Has it a direction, and can you trust the fit that says so?** For after lessons 08 to 10.
About two hours.

Surveyors have measured a tower's `lean` for 100 weeks, in the table `tower`, in units of their own.
Each measurement has an error. `chains` holds a colleague's four chains for another model."""
FAULTS = {
    "sound": "All four chains cover the same ground, from start to end.",
    "apart": "One chain has a mean of its own.",
    "drifting": "The chains agree with each other, but their halves don't: split them.",
    "narrow": "The means agree, but one chain never reaches the tails.",
}
QUESTIONS = [
    Choice(
        "fault",
        """Judge the colleague's chains. Is one `apart` from the others, are all `drifting`, is one
        too `narrow`, or are they `sound`?""",
        options=list(FAULTS),
    ),
    Choice(
        "trend",
        """The true lean follows the local level or the smooth trend. Which? Think what each implies
        for the differences over one week, and over ten.""",
        options=["level", "smooth"],
    ),
    Stan(
        "program",
        """Write that model in a form that samples well, with priors on your data's scale. In
        comments, report R-hat, ESS and divergences, and what you had to change.""",
        points=4,
        guide="""A point each for: the model that they chose; priors on the data's scale; a form that
        suits it (non-centred, rescaled or filtered); the diagnostics, reported honestly.""",
    ),
    Number("sigma_obs", "What is the posterior mean of the sd of the measurement error?"),
    Number(
        "hindsight",
        """A tunnel was dug nearby in week 60, and an insurer asks what the true lean was in that
        week. Give your best estimate, from all that you know today.""",
    ),
    Quantiles("leans", "Forecast the next 8 measurements.", points=4, steps=8),
]


def draw(rng: np.random.Generator) -> Draw | None:
    trend, unit = rng.choice(["level", "smooth"]), log_uniform(rng, 0.01, 300)
    scales: dict[str, Any] = {"sigma_obs": unit, "sigma_level": unit * rng.uniform(0.4, 0.7)}
    if trend == "smooth":
        scales = {"sigma_obs": unit, "sigma_slope": unit * rng.uniform(0.12, 0.25)}
    lean = simulate(state_space(trend, **scales), 100, (), rng)[1]
    lean += unit * rng.uniform(20, 60) - lean.min()
    posterior = scales_given(lean, trend, **scales)
    fitted: dict[str, Any] = {name: mean for name, (mean, _) in posterior.items()}
    model = state_space(trend, **fitted)
    means, covs = kalman_smoother(lean, model)
    then, tolerance = kalman_filter(lean, model).means[59, 0], 0.5 * np.sqrt(covs[59, 0, 0])
    # Hindsight must matter, and a slope, or the lack of one, must show.
    if min(abs(means[59, 0] - other) for other in (then, lean[59])) < 1.3 * tolerance:
        return None
    growth = np.var(lean[10:] - lean[:-10]) / np.var(np.diff(lean))
    if (trend == "level" and growth > 2.5) or (trend == "smooth" and growth < 8):
        return None

    fault, odd = rng.choice(list(FAULTS)), rng.integers(4)
    chains = arma(rng.normal(size=(4, 500)), [0.3])
    if fault == "apart":
        chains[odd] += 0.8
    elif fault == "drifting":
        chains += np.linspace(-0.8, 0.8, 500)
    elif fault == "narrow":
        chains[odd] *= 0.45

    mistakes = {"That is the filter's estimate, which ignores later weeks.": then}
    mistakes["That is the measurement, which includes its error."] = lean[59]
    targets = {
        "fault": one_of(fault, FAULTS[fault]),
        "trend": one_of(trend, "A slope makes the differences persist. A level's cancel in part."),
        "sigma_obs": near(
            posterior["sigma_obs"][0],
            1.5 * posterior["sigma_obs"][1],
            {"That is the sd of the differences.": np.diff(lean).std()},
        ),
        "hindsight": near(means[59, 0], tolerance, mistakes),
        "leans": spread_like(filtered_paths(rng, lean, model, 8), 0.1),
    }
    tables = {
        "tower": table("week", lean=lean),
        "chains": table("draw", **{f"chain_{i + 1}": 5 + chains[i] for i in range(4)}),
    }
    sizes = " and ".join(f"{name} {value:.3g}" for name, value in scales.items())
    return Draw(tables, targets, f'The trend is "{trend}", with {sizes}.')
