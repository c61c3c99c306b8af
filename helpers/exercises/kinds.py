"""The kinds of exercise: a choice, a value and a function."""

import copy
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np


class NotAttempted(Exception):
    """The starter is untouched."""


class Mistake(Exception):
    """The answer is wrong, and the message tells the learner how."""


@dataclass(kw_only=True)
class Exercise:
    takeaway: str  # said after a right answer
    hints: Sequence[str]
    mistakes: Mapping[str, Any] = field(default_factory=dict)  # what to say, and what sets it off

    def judge(self, answer: Any) -> None:
        raise NotImplementedError


@dataclass(kw_only=True)
class Choice(Exercise):
    """One of a few words. Each wrong word is a mistake."""

    right: str

    def judge(self, answer: Any) -> None:
        word = str(answer).strip().lower()
        for message, wrong in self.mistakes.items():
            if word == wrong:
                raise Mistake(message)
        if word != self.right:
            options = ", ".join(
                f'"{word}"' for word in sorted([self.right, *self.mistakes.values()])
            )
            raise Mistake(f"Answer with one of {options}.")


@dataclass(kw_only=True)
class Value(Exercise):
    """A number or a few, right to within `tolerance`. Each mistake is a wrong value."""

    right: Any
    tolerance: float = 1e-6

    def judge(self, answer: Any) -> None:
        given = as_numbers(answer)
        if _matches(given, self.right, atol=self.tolerance):
            return
        for message, wrong in self.mistakes.items():
            if _matches(given, wrong, atol=self.tolerance):
                raise Mistake(message)
        if given.size != np.size(self.right):
            raise Mistake(f"I expected {np.size(self.right)} number(s), and got {given.size}.")
        raise Mistake(f"{_brief(given)} is not the answer.")


@dataclass(kw_only=True)
class Function(Exercise):
    """A function, tried on every case. Each mistake is a wrong function.

    The first case should be small enough to work by hand, as the learner may be shown it.
    """

    right: Callable[..., Any]
    cases: Sequence[tuple]
    tolerance: float = 1e-6  # relative
    measure: Callable[[np.ndarray], Any] = np.asarray  # what to compare, of a random result

    def judge(self, answer: Any) -> None:
        if not callable(answer):
            raise Mistake("Pass the function itself, with no brackets after its name.")
        results = [_call(answer, case) for case in self.cases]
        failed = self._first_failure(results, self.right)
        if failed is None:
            return
        for message, wrong in self.mistakes.items():
            if self._first_failure(results, wrong) is None:
                raise Mistake(message)
        case, given = self.cases[failed], results[failed]
        expected = _call(self.right, case)
        if given.squeeze().shape != expected.squeeze().shape:
            raise Mistake(
                f"Given {_arguments(case)}, I expected a result of shape {expected.shape}, "
                f"and yours has shape {given.shape}."
            )
        if self.measure is not np.asarray:
            raise Mistake(f"Given {_arguments(case)}, your draws have the wrong mean or spread.")
        raise Mistake(
            f"Given {_arguments(case)}, I expected {_brief(expected)} and got {_brief(given)}."
        )

    def _first_failure(self, results: list[np.ndarray], model: Callable[..., Any]) -> int | None:
        for number, (case, given) in enumerate(zip(self.cases, results)):
            expected = _call(model, case)
            if given.squeeze().shape != expected.squeeze().shape:
                return number
            given, expected = self.measure(given), self.measure(expected)
            size = np.max(np.abs(expected), initial=1e-6, where=np.isfinite(expected))
            if not _matches(given, expected, atol=self.tolerance * size):
                return number
        return None


def as_numbers(answer: Any) -> np.ndarray:
    if answer is ... or (isinstance(answer, tuple | list) and any(a is ... for a in answer)):
        raise NotAttempted
    if answer is None:
        raise Mistake("I got None. Is a `return` missing?")
    try:
        return np.asarray(answer, dtype=float)
    except (TypeError, ValueError):
        raise Mistake(f"I expected numbers of one shape, and got {answer!r:.80}.") from None


def _call(function: Callable[..., Any], case: tuple) -> np.ndarray:
    try:
        with warnings.catch_warnings(action="ignore"):
            result = function(*copy.deepcopy(case))
    except Exception as error:
        if "ellipsis" in str(error):
            raise NotAttempted from None
        raise Mistake(
            f"Given {_arguments(case)}, your function raised {type(error).__name__}: {error}"
        ) from None
    return as_numbers(result)


def _matches(given: Any, expected: Any, atol: float) -> bool:
    given, expected = np.squeeze(given), np.squeeze(expected)
    return given.shape == expected.shape and np.allclose(given, expected, 0, atol, equal_nan=True)


def _brief(value: Any) -> str:
    if isinstance(value, np.random.Generator):
        return "rng"
    if callable(value):
        return value.__name__
    text = np.array2string(np.asarray(value), precision=4, separator=", ", threshold=12)
    return " ".join(text.split())


def _arguments(case: tuple) -> str:
    return f"({', '.join(map(_brief, case))})"


def example(n: int, seed: int = 0) -> np.ndarray:
    """A wandering, positive series for trying answers on."""
    return 50 + np.random.default_rng(seed).normal(size=n).cumsum()
