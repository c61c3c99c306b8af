"""The kind of question whose answer is a Stan program that is marked by its posterior.

The student's own kernel runs the program on some data sets, and records a few numbers about each
posterior. `grade` compares those with the numbers that the model answer gave, and runs nothing.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from timeseries_course.classroom.marking.questions import (
    LARGEST_NUMBER,
    Mark,
    Stan,
    Target,
    to_figures,
)
from timeseries_course.exercises.kinds import Mistake
from timeseries_course.exercises.posteriors import LEAST_ESS, features_of
from timeseries_course.stan.program import load_program
from timeseries_course.stan.sampler import sample

# For each variable, the mean, sd and effective sample size of each of its features.
Summary = dict[str, dict[str, Sequence[float]]]
# The later ones are for a program whose chains mix slowly, which may be right all the same.
RUNS: list[dict[str, Any]] = [
    {"warmup": 400, "draws": 500, "max_depth": 8},
    {"warmup": 1000, "draws": 1500, "adapt_delta": 0.9},
    {"warmup": 1000, "draws": 5000, "adapt_delta": 0.95, "max_depth": 8},
]
ENOUGH_ESS = 100
MONTE_CARLO_ERRORS = 3


@dataclass
class Model(Stan):
    """Each stage earns an equal share of the points, if it and those before it are right."""

    stages: Mapping[str, Sequence[str]] = field(default_factory=dict)  # each with its variables
    # For other sensible priors: how far a mean may move, in posterior sds. An sd may move half as far.
    allowance: float = 0.5

    @property
    def variables(self) -> list[str]:
        return [name for names in self.stages.values() for name in names]

    def summaries(self, program: str, data_sets: list[dict[str, Any]]) -> list[Summary]:
        """Run the program on each data set. Raises Mistake or StanError if it cannot be marked."""
        loaded = load_program(program)
        if unknown := loaded.data_not_in(data_sets[0]):
            raise Mistake(
                f"There is no data called {unknown[0]}, only {', '.join(data_sets[0])}. Compute "
                "anything else that you need in the transformed data block."
            )
        if absent := loaded.does_not_draw(self.variables):
            raise Mistake(
                f"It has no variable called {absent[0]}. Declare that in parameters, transformed "
                "parameters or generated quantities."
            )
        return [self._summary(program, data) for data in data_sets]

    def _summary(self, program: str, data: dict[str, Any]) -> Summary:
        for settings in RUNS:
            fit = sample(program, data, **settings)
            summary: Summary = {name: dict(features_of(fit, name)) for name in self.variables}
            if _least_ess([summary]) >= ENOUGH_ESS:
                break
        return summary

    def tidy(self, answer: Any) -> Any:
        match answer:
            case {"program": program, "summaries": None | list() as found}:
                if all(map(_is_summary, found or [])):
                    return {"program": super().tidy(program), "summaries": found}
        return {"program": super().tidy(answer), "summaries": []}

    def text_of(self, answer: Any) -> str:
        return answer["program"] if answer else ""

    def mark(self, answer: Any, target: Target) -> Mark:
        given, wanted = answer["summaries"], target["summaries"]
        if given is None:
            return Mark(None, "For a person to mark.", "Stan was not working on this computer.")
        if len(given) != len(wanted):
            return Mark(
                0, "The program could not be run.", "The notebook says why, under its cell."
            )
        if _least_ess(given) < LEAST_ESS:  # a right program can have stuck chains
            return Mark(None, "For a person to mark.", "The chains disagree too much to judge it.")
        for earned, (stage, names) in enumerate(self.stages.items()):
            for number, pair in enumerate(zip(given, wanted), 1):
                if difference := self._difference(names, *pair):
                    finding = f"The program is wrong about {stage}."
                    detail = f"On data set {number}, {difference}"
                    return Mark(earned / len(self.stages), finding, detail)
        return Mark(1, "Right.", "On every data set, its posterior agrees with the model answer's.")

    def _difference(self, names: Sequence[str], given: Summary, wanted: Summary) -> str | None:
        for name in names:
            if given.get(name, {}).keys() != wanted[name].keys():
                return f"your {name} does not have the size that the question asks for."
            for label, (right_mean, right_sd, right_ess) in wanted[name].items():
                mean, sd, ess = given[name][label]
                right_sd = max(right_sd, 1e-9 * (1 + abs(right_mean)))  # it may be a constant
                chance = MONTE_CARLO_ERRORS * math.sqrt(1 / ess + 1 / right_ess)
                if abs(mean - right_mean) > (self.allowance + chance) * right_sd:
                    how = f"{abs(mean - right_mean) / right_sd:.1f} posterior sds too "
                    how += "high" if mean > right_mean else "low"
                    return _comparison(f"mean of {label}", mean, right_mean, how)
                if abs(sd - right_sd) > (self.allowance + chance) / 2 * right_sd:
                    how = (
                        f"{abs(sd / right_sd - 1):.0%} too {'large' if sd > right_sd else 'small'}"
                    )
                    return _comparison(f"sd of {label}", sd, right_sd, how)
        return None


def _comparison(what: str, given: float, right: float, how: str) -> str:
    return (
        f"your posterior {what} is {to_figures(given, 4)}, and the model answer's is "
        f"{to_figures(right, 4)}. Yours is {how}."
    )


def _least_ess(summaries: list[Summary]) -> float:
    features = [
        feature for one in summaries for found in one.values() for feature in found.values()
    ]
    return min((ess for _, _, ess in features), default=math.inf)


def _is_summary(summary: Any) -> bool:
    """A hand-in can hold anything."""
    try:
        return all(
            abs(number) < LARGEST_NUMBER
            for features in summary.values()
            for mean, sd, ess in features.values()
            for number in (mean, sd, ess)
        )
    except (AttributeError, TypeError, ValueError):
        return False
