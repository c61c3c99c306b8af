"""Check a program's data, and convert it to the types that Stan takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from timeseries_course.stan.errors import StanError
from timeseries_course.stan.outline import Variable
from timeseries_course.stan.program import Program


def prepare_data(program: Program, data: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """The entries of `data` that the program declares. Any others are left out."""
    if not isinstance(data, Mapping):
        raise StanError("The data must be a dict, such as {'n': len(y), 'y': y}.")
    inputs = program.declared["data"]
    if missing := [name for name in inputs if name not in data]:
        raise StanError(
            f"The data is missing {', '.join(missing)}. "
            f"The data block of {program.name} declares {', '.join(inputs)}."
        )
    return {name: _convert(name, data[name], declared) for name, declared in inputs.items()}


def _convert(name: str, value: Any, declared: Variable) -> np.ndarray:
    try:
        values = np.asarray(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise StanError(f"{name} must hold only numbers, with none missing: {error}.") from None
    if values.ndim != declared.dimensions and values.shape != (0,):
        raise StanError(
            f"{name} is declared with {declared.dimensions} dimension(s), "
            f"but the value given has shape {values.shape}."
        )
    if not np.isfinite(values).all():
        where = f", first at position {np.argmin(np.isfinite(values))}" if values.ndim == 1 else ""
        raise StanError(f"{name} has missing (NaN) or infinite values{where}. Remove them first.")
    if not declared.is_int:
        return values
    if (values % 1 != 0).any() or (np.abs(values) >= 2**31).any():
        raise StanError(f"{name} is declared int, so it must hold whole numbers below 2**31.")
    return values.astype(int)
