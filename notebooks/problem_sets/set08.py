"""ARMA models and dynamic regression."""

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from helpers import (
    acf,
)
from timeseries_course.classroom.marking.questions import Choice, Number, Quantiles, Stan
from timeseries_course.classroom.marking.recipes import (
    Draw,
    arma,
    continued,
    log_uniform,
    near,
    one_of,
    regress,
    spread_like,
    table,
)

TITLE = "Set 8 · The waterworks"
INTRO = """**How much does a dose do, and when?** For after lessons 18 and 19. About two hours.

`works` has 400 hours of the `dose` of lime added to a tank, and of the `hardness` of the water that
leaves it. A dose takes effect all at once, after a delay. Other influences add an ARMA error.
`plan` has the doses for the next 12 hours, which are already fixed."""
QUESTIONS = [
    Number(
        "delay",
        "After how many hours does a dose take effect? The doses are themselves autocorrelated.",
        whole=True,
        between=(0, 8),
    ),
    Choice(
        "errors", "Which model suits the regression's errors?", options=["AR(1)", "AR(2)", "MA(1)"]
    ),
    Number("effect", "By how much does one more unit of dose change the hardness?"),
    Number(
        "standard_error",
        """What is the standard error, or posterior sd, of that effect? It must allow for the
        autocorrelation of the errors. Take it from a regression with ARMA errors or, if you used
        ordinary least squares, give the Newey-West standard error with 4 to 20 lags.""",
    ),
    Stan(
        "program",
        """Write your regression, with its errors, in Stan. The likelihood may leave out the first few
        hours. In a comment, compare its effect with the one that statsmodels finds.""",
        points=4,
        guide="""A point each for: the delay, with the right rows; ARMA terms that act on the errors,
        and not on the hardness; priors and bounds that suit the data (an AR(2)'s first coefficient
        can pass 1); the comparison with statsmodels.""",
    ),
    Quantiles("hardness", "Forecast the hardness over the 12 planned hours.", points=4, steps=12),
]


def draw(rng: np.random.Generator) -> Draw | None:
    n, delay, unit = 400, int(rng.integers(0, 9)), log_uniform(rng, 0.5, 10)
    models = {
        "AR(1)": ([rng.uniform(0.82, 0.9)], []),
        "AR(2)": ([rng.uniform(1.1, 1.3), -rng.uniform(0.4, 0.55)], []),
        "MA(1)": ([], [rng.uniform(0.65, 0.85)]),
    }
    errors = rng.choice(list(models), p=[0.2, 0.2, 0.6])  # MA(1) is the most often redrawn
    ar, ma = models[errors]
    doses = 20 + arma(rng.normal(size=8 + n + 12), [rng.uniform(0.2, 0.7)])
    acting = doses[8 - delay :][: n + 12]
    effect, base = unit * rng.uniform(0.5, 1.5), unit * rng.uniform(20, 40)
    innovations = rng.normal(0, unit, n)
    hardness = base + effect * acting[:n] + arma(innovations, ar, ma)

    # Running the ARMA model backwards leaves independent errors, and so least squares.
    columns = np.array([hardness, np.ones(n), acting[:n]])
    white = arma(columns, np.negative(ma), np.negative(ar))[:, 20:]
    (intercept, estimate), (_, error), _ = regress(*white)
    # A student has no doses from before the first hour.
    plain = OLS(hardness[delay:], columns[1:, delay:].T).fit()
    plain_estimate, plain_error = plain.params[1], plain.bse[1]
    newey_west = [plain.get_robustcov_results("HAC", maxlags=k).bse[1] for k in range(4, 21)]
    low, high = 0.98 * min(newey_west), 1.02 * max(newey_west)
    if 0.7 <= plain_error / error <= 1.3 or low - plain_error < 0.15 * error:
        return None  # ignoring the autocorrelation must not come near either sound answer
    left = hardness - intercept - estimate * acting[:n]
    surprises = arma(left, np.negative(ma), np.negative(ar))
    if abs(acf(surprises, 3)[1:]).max() > 1.5 / np.sqrt(n):  # and no other may fit better
        return None
    paths = intercept + estimate * acting[n:] + continued(rng, surprises, 12, ar=ar, ma=ma)

    targets = {
        "delay": near(delay),
        "errors": one_of(errors, "Read the ACF and PACF of the residuals, then compare AICc."),
        "effect": near(
            estimate, error, also=[(plain_estimate - error / 4, plain_estimate + error / 4)]
        ),
        "standard_error": near(
            error,
            0.15 * error,
            {"That takes the errors as independent.": plain_error},
            [(low, high)],
        ),
        "hardness": spread_like(paths, 0.1),
    }
    tables = {
        "works": table("hour", dose=doses[8:-12], hardness=hardness),
        "plan": table(pd.RangeIndex(n + 1, n + 13, name="hour"), dose=doses[-12:]),
    }
    truth = f"The effect is {effect:.3g}, at lag {delay}, and the errors are {errors}."
    return Draw(tables, targets, truth)
