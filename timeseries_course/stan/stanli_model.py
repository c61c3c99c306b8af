"""The few calls that we make to stanli. They are made only in the worker's process."""

import contextlib
import ctypes
import re
import warnings
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from timeseries_course.stan.errors import SetupError

PREAMBLE = re.compile(r".*(first error|chain \d+|stanli \w+|MIR check|control region): ", re.DOTALL)
BLOCK_LOST = re.compile(r"failed at every probe point \((.*)\), so transformed", re.DOTALL)
LARGEST_LOG_DENSITY = 1e100  # past it, rounding decides whether the number overflows
_listeners: list[Callable[[str], object]] = []


@ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)
def _on_print(address: int, length: int) -> None:
    if _listeners:
        _listeners[-1](ctypes.string_at(address, length).decode(errors="replace"))


@contextlib.contextmanager
def listening(listener: Callable[[str], object]) -> Iterator[None]:
    """Give `listener` each line that a Stan program prints. At other times nothing is shown."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()


@cache
def library() -> Any:
    try:
        import stanli
    except (ImportError, OSError) as error:
        raise SetupError(
            f"Stan is not installed ({error}). Run `pip install -r requirements.txt` in the "
            "course folder, then restart the kernel."
        ) from None
    stanli._lib.bs_set_print_callback(_on_print, None)
    return stanli


@lru_cache(32)
def parsed(text: str) -> str:
    return library().stan_to_mir(text)


def syntax_error(text: str, folders: list[Path]) -> str | None:
    try:
        library().stan_to_mir(text, folders) if "#include" in text else parsed(text)
    except RuntimeError as error:
        return str(error).strip()
    return None


def cause_of(error: Exception) -> str:
    return PREAMBLE.sub("", str(error)).replace("incompatible logical views", "the sizes differ")


class Model:
    """A program with its data. stanli raises RuntimeError if it cannot make one."""

    def __init__(self, text: str, data: dict[str, np.ndarray], seed: int) -> None:
        with warnings.catch_warnings(record=True, action="always") as notes:
            self.stanli = library().Model(mir=parsed(text), data=data, seed=seed)
        self.text = text
        said = " ".join(str(note.message) for note in notes)
        if lost := BLOCK_LOST.search(said):  # stanli would only warn, and leave the block out
            raise RuntimeError(lost[1])
        self.generates_on_the_interpreter = "slower: generated quantities" in said
        self.columns: list[str] = self.stanli._column_names()[0]

    def log_density(self, point: np.ndarray) -> float:
        """NaN where Stan would reject the point."""
        try:
            value = self.stanli.log_prob_grad(point)[0]
        except RuntimeError:
            return np.nan
        return value if abs(value) < LARGEST_LOG_DENSITY else np.nan

    def row(self, point: np.ndarray, seed: int) -> np.ndarray | None:
        """A value for each column, with random numbers from `seed`. None if Stan meets an error."""
        # stanli's Python has no call for this, but its C interface has.
        stanli, handle = library(), ctypes.c_void_p(self.stanli._m)
        values = np.empty(len(self.columns))
        stanli._lib.stanli_wa_seed(handle, seed)
        failed = stanli._lib.stanli_wa_row(handle, stanli._dptr(point.copy()), stanli._dptr(values))
        return None if failed else values

    def unconstrain(self, values: dict[str, np.ndarray]) -> np.ndarray:
        # stanli reads a flat list with the first index running fastest.
        return self.stanli.unconstrain({name: np.ravel(values[name], "F") for name in values})
