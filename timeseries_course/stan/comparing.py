"""Whether stanli's graph of a program agrees with the program's twin."""

from functools import cache

import numpy as np

from timeseries_course.stan.stanli_model import LARGEST_LOG_DENSITY, Model
from timeseries_course.stan.twin import TOTAL, twin_of

# Relative, then absolute. Far above what rounding gives, and far below what changes a posterior.
ALIKE_DENSITIES, ALIKE_VALUES = (1e-8, 1e-4), (1e-6, 1e-8)
# stanli gets the log density of the first wrong, and the generated quantities of the second.
KNOWN_FAULTS = [
    """data { vector[8] y; } parameters { vector[8] m; }
    model { for (t in 1:8) y ~ normal(m[t], 1); }""",
    """parameters { real x; } model { x ~ normal(0, 1); }
    generated quantities {
      vector[12] over = rep_vector(0, 12);
      real count = 0;
      for (h in 1:12) if (normal_rng(0, 1) > 0) over[h] = 1;
      for (h in 1:12) count += over[h];
    }""",
]


def disagreement(models: list[Model], twin: Model, points: np.ndarray) -> str | None:
    """What a model and the twin compute differently at these points on the sampler's own scale."""
    total = twin.columns.index(TOTAL)
    columns = twin.columns[:total] + twin.columns[total + 1 :]
    rows, densities = [], np.full(len(points), np.nan)
    for seed, point in enumerate(points):
        row = twin.row(point, seed)
        rows.append(row if row is None else np.delete(row, total))
        if row is not None and abs(row[total]) < LARGEST_LOG_DENSITY:
            # The twin has no model block, so its own log density is only the Jacobian.
            densities[seed] = row[total] + twin.log_density(point)
    for model in models:
        if model.columns != columns:
            return "the sizes of the variables"
        if difference := _difference(model, points, rows, densities):
            return difference
    return None


def _difference(model: Model, points: np.ndarray, rows: list, densities: np.ndarray) -> str | None:
    own = np.full(len(points), np.nan)
    for seed, point in enumerate(points):
        if (row := model.row(point, seed)) is not None:
            own[seed] = model.log_density(point)
        if np.isnan(own[seed]) != np.isnan(densities[seed]):
            return "the values that the parameters can take"
        if row is not None and rows[seed] is not None and not np.isnan(own[seed]):
            alike = np.isclose(row, rows[seed], *ALIKE_VALUES, equal_nan=True)
            if not alike.all():
                return model.columns[alike.argmin()]
    # `~` leaves out constants. The smallest density gives their sum with the least rounding.
    least = np.argsort(np.abs(own))[0]
    alike = np.isclose(own - own[least], densities - densities[least], *ALIKE_DENSITIES, True)
    return None if alike.all() else "the log density"


@cache
def catches_known_faults() -> bool:
    """The comparison relies on parts of stanli that are not documented, so try it on this machine."""
    data = {"y": np.arange(0.0, 80, 10)}
    for text in KNOWN_FAULTS:
        model, twin = Model(text, data, 1), Model(twin_of(text), data, 1)
        points = np.random.default_rng(0).normal(size=(3, model.stanli.n_unconstrained))
        if not (twin.generates_on_the_interpreter and disagreement([model], twin, points)):
            return False
    return True
