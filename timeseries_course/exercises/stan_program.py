"""The kind of exercise whose answer is a Stan program."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from timeseries_course.exercises.kinds import Exercise, Mistake, NotAttempted
from timeseries_course.exercises.posteriors import (
    EXACT,
    Posterior,
    difference_in_draws,
    same_density,
)
from timeseries_course.exercises.stan_faults import missing_bound, other_bounds, wrong_terms
from timeseries_course.stan.errors import StanError
from timeseries_course.stan.outline import code_only
from timeseries_course.stan.program import Program, load_program

# The shallow depth bounds the time that a wrong program can take.
SAMPLING = {"warmup": 400, "draws": 1000, "adapt_delta": 0.9, "max_depth": 8}
OTHER_DENSITY = "Your program is valid Stan, but its posterior is not that of the model."
WHERE_TO_LOOK = "Compare each prior with the exercise's text, and then the likelihood."


@dataclass(kw_only=True)
class StanProgram(Exercise):
    """Right if, on each case's data, it gives the solution's posterior of the `compared` variables.

    Each mistake, and each entry of `also_right`, is an edit of the solution: {old text: new text}.
    """

    cases: Sequence[dict[str, Any]]
    compared: Sequence[str]
    sampling: Mapping[str, Any] = field(default_factory=dict)  # arguments of `sample`
    must_mix: bool = False  # for a repair, where the right posterior is not enough

    def edited(self, edits: Mapping[str, str]) -> str:
        program = self.right
        for old, new in edits.items():
            if old not in program:
                raise LookupError(f"The solution of {self.name} has no {old!r}.")
            program = program.replace(old, new)
        return program

    def judge(self, answer: Any) -> None:
        if not isinstance(answer, str):
            raise Mistake("Pass the text of the program.")
        if "..." in code_only(answer) or not code_only(answer).strip():
            raise NotAttempted
        if "{" not in answer:
            raise Mistake("A program is made of blocks, such as parameters { } and model { }.")
        try:
            given = self._posteriors(answer)
            self._require_names(given[0].program)
            if unbounded := missing_bound(given[0].program, self._right[0].program):
                raise Mistake(unbounded)
            if difference := self._difference(given, self._right):
                raise Mistake(self._same_program(given) or self._explained(given, difference))
            if struggle := self._poor_mixing(given):
                raise Mistake(self._same_program(given) or struggle)
        except StanError as error:
            raise Mistake(str(error)) from None

    @cached_property
    def _right(self) -> list[Posterior]:
        program, sampling = load_program(self.right), SAMPLING | dict(self.sampling)
        return [Posterior(program, data, sampling, self.compared) for data in self.cases]

    @cached_property
    def _wrong(self) -> dict[str, list[Posterior]]:
        return {said: self._posteriors(self.edited(edits)) for said, edits in self.mistakes.items()}

    def _posteriors(self, text: str) -> list[Posterior]:
        program = load_program(text)
        return [replace(right, program=program, reference=right) for right in self._right]

    def _require_names(self, program: Program) -> None:
        if unknown := program.data_not_in(self.cases[0]):
            raise Mistake(f"I have no data called {unknown[0]}, only {', '.join(self.cases[0])}.")
        if absent := program.does_not_draw(self.compared):
            raise Mistake(
                f"I need the draws of {absent[0]}. Declare it in parameters, transformed "
                "parameters or generated quantities."
            )

    def _difference(self, given: list[Posterior], wanted: list[Posterior]) -> str | None:
        for ours, theirs in zip(given, wanted):
            if ours.fault:  # sampling it would need PyStan, and half a minute
                raise Mistake(self._same_program(given) or str(ours.fault))
            same = same_density(ours, theirs)
            # The exercise fixes the meaning of the compared names, and of no others.
            if same is False and ours.parameters <= set(self.compared):
                return OTHER_DENSITY
            unsettled = [name for name in self.compared if not (same and name in ours.parameters)]
            if unsettled and (found := difference_in_draws(ours.fit, theirs.fit, unsettled)):
                return found
        return None

    def _poor_mixing(self, given: list[Posterior]) -> str | None:
        """More lenient than a fit's own verdict, which a sound program now and then fails."""
        for posterior in given if self.must_mix else []:
            table = posterior.fit.summary(*self.compared)
            diverged = posterior.fit["divergent__"].mean()
            if diverged > 0.005 or table.r_hat.max() > 1.03 or table.ess_bulk.min() < 300:
                problems = " ".join(posterior.fit.problems)
                return f"The model is right, but it is still hard to sample. {problems}"
        return None

    def _same_program(self, given: list[Posterior]) -> str | None:
        """The mistake whose program has the same text, or exactly the same wrong density."""
        words = code_only(given[0].program.text).split()
        for message, wrong in self._wrong.items():
            if code_only(wrong[0].program.text).split() == words:
                return message
        if all(map(same_density, given, self._right)):
            return None
        for message, wrong in self._wrong.items():
            if all(same_density(*pair, within=EXACT) for pair in zip(given, wrong)):
                return message
        return None

    def _explained(self, given: list[Posterior], difference: str) -> str:
        """The difference, and the lines that cause it or may do so."""
        differing = [one for one, right in zip(given, self._right) if not same_density(one, right)]
        if differing:
            bounds_agree = same_density(given[0], self._right[0]) is not None
            causes = [] if bounds_agree else other_bounds(given[0].program, self._right[0].program)
            return "\n".join([difference, *(causes + wrong_terms(differing[0]) or [WHERE_TO_LOOK])])
        said = f"{difference}\nYour priors and likelihood are right, so look at the lines that compute it."
        for message, wrong in self._wrong.items():
            if all(map(same_density, given, wrong)) and not self._difference(given, wrong):
                return f"{said} This mistake gives similar draws, so it may be yours:\n{message}"
        return said
