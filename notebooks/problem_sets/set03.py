"""A first model in Stan, and the local level."""

import numpy as np

from helpers import (
    kalman_filter,
    state_space,
)
from timeseries_course.classroom.marking.questions import Choice, Number, Quantiles, Stan
from timeseries_course.classroom.marking.recipes import (
    PATHS,
    Draw,
    log_uniform,
    near,
    one_of,
    scales_given,
    spread_like,
    table,
)

TITLE = "Set 3 · Two gauges, one reservoir"
INTRO = r"""**What is the level, when the instruments disagree?** For after lessons 06 and 07. About
two hours.

Two gauges, `a` and `b`, have read a reservoir's depth in centimetres for 120 days. Gauge `a` is
right on average, and `b` may not be. The table `gauges` also has a `limit`, which never changes.

$$\begin{aligned}
\text{level}_t &\sim \text{normal}(\text{level}_{t-1},\ \sigma_\text{level}) \\
a_t &\sim \text{normal}(\text{level}_t,\ \sigma_a) \\
b_t &\sim \text{normal}(\text{level}_t + \text{bias},\ \sigma_b)
\end{aligned}$$"""
QUESTIONS = [
    Stan(
        "program",
        """Write the model in Stan, with a forecast of gauge `a` in `generated quantities`. Choose
        priors that suit your data's units, and say why in comments. Sample it, and read the
        diagnostics before you go on.""",
        points=4,
        guide="""A point each for: the level's random walk; both gauges, with the bias in one only;
        priors on the data's scale, with reasons; a forecast that has both kinds of noise.""",
    ),
    Number("bias", "What is the posterior mean of the bias?"),
    Choice("steadier", "Only one gauge can be kept. Which has less noise?", options=["a", "b"]),
    Number("sigma_level", r"What is the posterior mean of $\sigma_\text{level}$?"),
    Quantiles("readings", "Forecast what gauge `a` will read on the next 14 days.", 4, steps=14),
    Number(
        "risk",
        """A new rule starts tomorrow: a hosepipe ban begins as soon as gauge `a` reads below
        `limit`. What is the probability of a ban within the 14 days?""",
        between=(0, 1),
    ),
]


def draw(rng: np.random.Generator) -> Draw | None:
    n, step = 120, log_uniform(rng, 0.3, 8)
    noise = rng.permutation([1, 2]) * step * rng.uniform(1.1, 1.6)
    bias = step * rng.uniform(-6, 6)
    level = step * (rng.uniform(80, 150) + rng.normal(size=n).cumsum())
    a, b = rng.normal(level, noise[0]), rng.normal(level + bias, noise[1])

    # Weighed by their precisions, the two gauges are as one, which follows the plain local level.
    gap, precisions = np.mean(b - a), noise**-2.0
    both = np.average([a, b - gap], axis=0, weights=precisions)
    scales = scales_given(both, "level", sigma_level=step, sigma_obs=precisions.sum() ** -0.5)
    sigma_level, sigma_level_sd = scales["sigma_level"]
    model = state_space("level", sigma_level=sigma_level, sigma_obs=precisions.sum() ** -0.5)
    now = kalman_filter(both, model)
    last = rng.normal(now.means[-1, 0], np.sqrt(now.covs[-1, 0, 0]), (PATHS, 1))
    levels = last + rng.normal(0, sigma_level, (PATHS, 14)).cumsum(axis=1)
    paths = rng.normal(levels, np.std(a - level))
    limit = np.quantile(paths.min(axis=1), rng.uniform(0.1, 0.9))
    risk = np.mean(paths.min(axis=1) < limit)

    steadier = "a" if noise[0] < noise[1] else "b"
    mistakes = {
        "That is the chance on day 14 alone.": np.mean(paths[:, -1] < limit),
        "That is for the level, without the gauge's noise.": np.mean(levels.min(axis=1) < limit),
    }
    if any(abs(wrong - risk) < 0.1 for wrong in mistakes.values()):
        return None
    targets = {
        "bias": near(gap, np.std(b - a) / np.sqrt(n), {"The sign is reversed.": -gap}),
        "steadier": one_of(steadier, "Compare the posteriors of the two gauges' scales."),
        "sigma_level": near(
            sigma_level,
            1.5 * sigma_level_sd,
            {"That counts the gauge's noise as movement.": np.diff(a).std()},
        ),
        "readings": spread_like(paths, 0.1),
        "risk": near(risk, 0.08, mistakes),
    }
    truth = (
        f"The bias is {bias:.3g}, sigma_level {step:.3g}, sigma_a {noise[0]:.3g} and sigma_b "
        f"{noise[1]:.3g}."
    )
    return Draw({"gauges": table("day", a=a, b=b, limit=limit)}, targets, truth)
