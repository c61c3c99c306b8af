"""A first model in Stan, and the local level."""

import numpy as np

from helpers import kalman_filter, state_space
from timeseries_course.classroom.marking.models import Model
from timeseries_course.classroom.marking.questions import Choice, Number, Quantiles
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

Two gauges, `a` and `b`, have measured the water in a reservoir for 120 days, in centimetres above its
usual height. A negative reading means that the water is below that height. Both readings have
noise. Gauge `a` is right on average, but gauge `b` may be too high or too low by a fixed amount, its
bias. The table `gauges` also has a `limit`, which never changes. The data are simulated from this model:

$$\begin{aligned}
\text{level}_t &\sim \text{normal}(\text{level}_{t-1},\ \sigma_\text{level}) \\
a_t &\sim \text{normal}(\text{level}_t,\ \sigma_a) \\
b_t &\sim \text{normal}(\text{level}_t + \text{bias},\ \sigma_b)
\end{aligned}$$"""
PROGRAM = """
data {
  int n;
  vector[n] a;
  vector[n] b;
}
transformed data {
  real unit = sd(a[2:n] - a[1:(n - 1)]);  // a typical change, for the priors
}
parameters {
  // offset and multiplier do not change the model. They only help the sampler to start.
  vector<offset=a[1], multiplier=unit>[n] level;
  real<multiplier=unit> bias;
  real<lower=0> sigma_level, sigma_a, sigma_b;
}
model {
  bias ~ normal(0, 10 * unit);
  sigma_level ~ normal(0, 2 * unit);
  sigma_a ~ normal(0, 2 * unit);
  sigma_b ~ normal(0, 2 * unit);
  level[1] ~ normal(a[1], 10 * unit);
  level[2:n] ~ normal(level[1:(n - 1)], sigma_level);
  a ~ normal(level, sigma_a);
  b ~ normal(level + bias, sigma_b);
}
generated quantities {
  vector[14] future_level;
  vector[14] future;
  real now = level[n];
  for (h in 1:14) {
    now = normal_rng(now, sigma_level);
    future_level[h] = now;
    future[h] = normal_rng(now, sigma_a);
  }
}"""
QUESTIONS = [
    Model(
        "program",
        """Write the model in Stan. Its data are the number of days `n`, and the vectors `a` and `b`.
        It must have variables called `bias`, `sigma_level`, `sigma_a` and `sigma_b`. It must also
        draw `future`, a vector with gauge `a`'s readings on the next 14 days. Choose priors that suit
        your data's units. Sample it, and read the diagnostics before you go on.""",
        points=8,
        stages={
            "the bias or a scale": ["bias", "sigma_level", "sigma_a", "sigma_b"],
            "the forecast": ["future"],
        },
        method="""Start from the local level. Add a second line of likelihood for gauge `b`, with its
        own scale, and with `level + bias` as its mean. For each future day, first draw the next level
        from the level before it, and then draw a reading around that level.""",
        reread="07: The model in Stan",
        model_answer=PROGRAM,
    ),
    Number(
        "bias",
        "What is the posterior mean of the bias?",
        points=1,
        method="""Take `fit["bias"].mean()`. As a check, it should be close to the mean of `b - a`,
        because the level cancels in that difference.""",
        reread="06: Answering questions with draws",
    ),
    Choice(
        "steadier",
        "Only one gauge can be kept. Which has less noise?",
        points=1,
        options=["a", "b"],
        method="""Find the share of the draws in which `sigma_a` is below `sigma_b`. A bias is not
        noise, because we can estimate it and subtract it.""",
        reread="06: Answering questions with draws",
    ),
    Number(
        "sigma_level",
        r"What is the posterior mean of $\sigma_\text{level}$?",
        method="""Take `fit["sigma_level"].mean()`. The sd of a gauge's daily changes is larger than
        this, because each change also contains the noise of two readings.""",
        reread="07: The model",
    ),
    Quantiles(
        "readings",
        "Forecast what gauge `a` will read on the next 14 days.",
        steps=14,
        method="""Give `fit["future"]`, which has one path for each draw. A path needs both the changes
        of the level and the noise of the gauge.""",
        reread="07: Simulating the future",
    ),
    Number(
        "risk",
        """From tomorrow, a ferry will cross the reservoir every day. It cannot sail if the true level
        is below `limit`, whatever the gauges read. What is the probability that this happens on at
        least one of the 14 days?""",
        between=(0, 1),
        method="""Save the future levels in your program too, as `future_level`. Find the lowest level
        of each path, with `.min(axis=1)`. The answer is the share of the paths in which that level is
        below the limit.""",
        reread="07: Exercise 6: will the alarm ring?",
    ),
]


def draw(rng: np.random.Generator) -> Draw | None:
    # Stan starts each level near zero, so a plain program fails if the levels are far from there.
    n, step = 120, log_uniform(rng, 0.1, 1.5)
    noise = rng.permutation([1, 2]) * step * rng.uniform(1.1, 1.6)
    bias = step * rng.uniform(-6, 6)
    level = step * rng.normal(size=n).cumsum()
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
    limit = np.quantile(levels.min(axis=1), rng.uniform(0.1, 0.9))
    risk = np.mean(levels.min(axis=1) < limit)

    steadier = "a" if noise[0] < noise[1] else "b"
    mistakes = {
        "That is the chance on day 14 alone.": np.mean(levels[:, -1] < limit),
        "That is for the readings, which include noise.": np.mean(paths.min(axis=1) < limit),
    }
    if any(abs(wrong - risk) < 0.1 for wrong in mistakes.values()):
        return None
    targets = {
        "bias": near(gap, np.std(b - a) / np.sqrt(n), {"The sign is reversed.": -gap}),
        "steadier": one_of(steadier, "Compare the posteriors of the two gauges' scales."),
        "sigma_level": near(
            sigma_level,
            0.8 * sigma_level_sd,
            {"That counts the gauge's noise as movement.": np.diff(a).std()},
        ),
        "readings": spread_like(paths, 0.1),
        "risk": near(risk, 0.08, mistakes),
    }
    truth = (
        f"The bias is {bias:.3g}, sigma_level {step:.3g}, sigma_a {noise[0]:.3g} and sigma_b "
        f"{noise[1]:.3g}."
    )
    gauges = table("day", a=a, b=b, limit=limit)
    # The same reservoir with other gauges, so that a program must learn each number from its data.
    other_a, other_b = rng.normal(level[:80], noise[1]), rng.normal(level[:80] - bias / 2, noise[0])
    data_sets = [{"n": n, "a": gauges.a, "b": gauges.b}, {"n": 80, "a": other_a, "b": other_b}]
    return Draw({"gauges": gauges}, targets, truth, {"program": data_sets})
