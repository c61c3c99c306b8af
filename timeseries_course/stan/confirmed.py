"""Give a piece of work a model from stanli, and refuse its result unless the twin confirms it."""

import contextlib
import os
import re
from collections.abc import Callable
from typing import NoReturn, TypeVar

import numpy as np

from timeseries_course.stan import outline
from timeseries_course.stan.comparing import catches_known_faults, disagreement
from timeseries_course.stan.control_flow import ENDLESS, with_loops_limited
from timeseries_course.stan.errors import SetupError, StanError, Unconfirmed
from timeseries_course.stan.explaining import cannot_run
from timeseries_course.stan.program import Program
from timeseries_course.stan.serving import tell
from timeseries_course.stan.stanli_model import Model, cause_of, listening, syntax_error
from timeseries_course.stan.twin import LINE_MARK, twin_of, with_shapes

Confirmed = TypeVar("Confirmed")
# stanli raises RuntimeError for everything, so its words are all that tell the kinds apart.
LACKS = re.compile(r"unsupported|not supported|not implemented|op holds|compile.time|no compiled")
ALWAYS_A_FAULT = re.compile(r"index|size|shape|dimension|bounds")
OPTIMISATIONS = "PARTITION REROLL CSE INPLACE CONSTFOLD FILL_SINK ISLAND COLLAPSE COPY_PROP"
OPTIMISER_OFF = {f"STANLI_NO_{name}": "1" for name in OPTIMISATIONS.split()}
# The ways to build a model, in the order in which they are tried: how a loop that has run too long
# is ended, and stanli's switches. A `reject` inside a loop brings out more of stanli's faults.
ANNOUNCE = "print({0}); reject({0});"
BUILDS = [
    (ANNOUNCE, {}),
    ("break;", OPTIMISER_OFF),
    ("break;", OPTIMISER_OFF | {"STANLI_STRUCTURED_LOOPS": "1"}),
]
MOST_PRINTED = 200  # lines from a program's own print statements


class Trial:
    """One program on one data set. Raises StanError if the twin shows that the program is faulty."""

    def __init__(self, program: Program, data: dict[str, np.ndarray], seed: int) -> None:
        self.program, self.data, self.seed = program, with_shapes(program.text, data), seed
        self.text = with_loops_limited(program.text, data, ANNOUNCE)
        self.lines_printed = 0
        if not catches_known_faults():
            self._cannot_check("the check does not work on this machine")
        if syntax_error(twin_text := twin_of(self.text), []):
            self._cannot_check("it uses a rare part of Stan, such as an _lp function or target()")
        try:
            with listening(self.stop_if_endless):
                self.twin = self.model(twin_text)
        except RuntimeError as error:
            cause = cause_of(error)
            if LACKS.search(str(error)):
                raise Unconfirmed(f"stanli cannot run {program.name} ({cause})") from None
            # stanli tries the twin at three fixed points, which a sound program may rule out.
            if not ALWAYS_A_FAULT.search(cause) and self._runs_unconfirmed():
                self._cannot_check(f"at its test points, {cause}", self.fault())
            raise self.fault() or cannot_run(program.name, program.text, cause, None) from None
        if not self.twin.generates_on_the_interpreter:
            self._cannot_check("the check does not work on this machine")

    def confirmed(self, work: Callable[[Model], Confirmed]) -> Confirmed:
        """`work` must call `confirm`. It is tried again with stanli's optimiser off if it fails."""
        for ending, switches in BUILDS:
            os.environ.update(switches)
            try:
                return work(self.model(with_loops_limited(self.program.text, self.data, ending)))
            except Unconfirmed as error:
                refusal = error
            except SetupError:  # which is a RuntimeError too, but no other engine would help
                raise
            except RuntimeError as error:
                if fault := self.fault():
                    raise fault from None
                refusal = Unconfirmed(f"stanli cannot run {self.program.name} ({cause_of(error)})")
            finally:
                for name in switches:
                    del os.environ[name]
        raise refusal

    def model(self, text: str) -> Model:
        return Model(text, self.data, self.seed)

    def confirm(self, models: list[Model], points: np.ndarray) -> None:
        """The first model must come from stanli's graph, or the twin would be no second opinion."""
        if models[0].generates_on_the_interpreter:
            self._cannot_check("stanli has only one way to compute its generated quantities")
        if difference := disagreement(models, self.twin, points):
            raise Unconfirmed(
                f"stanli's answer to {self.program.name} failed its check (two calculations of "
                f"{difference} disagree)"
            )

    def show(self, printed: str) -> None:
        """Pass on a line that the program has printed."""
        self.stop_if_endless(printed)
        self.lines_printed += 1
        if self.lines_printed <= MOST_PRINTED:
            tell("print", printed)
        elif self.lines_printed == MOST_PRINTED + 1:
            tell("print", f"Only the first {MOST_PRINTED} lines that Stan printed are shown.\n")

    def stop_if_endless(self, printed: str) -> None:
        # Stan would take the loop's `reject` for an impossible point, and go on to the next.
        if loop := ENDLESS.search(printed):
            tell("abandon", cannot_run(self.program.name, self.program.text, loop[0], int(loop[1])))

    def fault(self) -> StanError | None:
        """stanli's errors give no line, so run a twin that prints each line as it reaches it."""
        line = in_function = 0
        functions = outline.blocks(self.text).get("functions", slice(0, -1))
        last_of_functions = len(self.text[: functions.stop + 1].splitlines())

        def follow(printed: str) -> None:
            nonlocal line, in_function
            if not printed.startswith(LINE_MARK):
                self.show(printed)
            elif 0 < (reached := int(printed.removeprefix(LINE_MARK))) <= last_of_functions:
                in_function = reached  # the function may have returned since
            else:
                line, in_function = reached, 0

        try:
            with listening(follow):
                self.model(twin_of(self.text, traced=True))
        except RuntimeError as error:
            cause = cause_of(error)
            line = line or _declaring_line(self.program, cause)
            return cannot_run(self.program.name, self.program.text, cause, line, in_function)
        return None

    def _runs_unconfirmed(self) -> bool:
        with contextlib.suppress(RuntimeError), listening(self.stop_if_endless):
            short = {"chains": 1, "seed": self.seed, "warmup": 100, "samples": 10, "refresh": 0}
            draws = self.model(self.text).stanli.sample(**short).draws()
            return bool(np.isfinite(draws[:, :, 0]).any())  # an error makes a whole draw NaN
        return False

    def _cannot_check(self, reason: str, fault: StanError | None = None) -> NoReturn:
        name = self.program.name
        raise Unconfirmed(f"stanli's answer to {name} cannot be checked ({reason})", fault)


def _declaring_line(program: Program, cause: str) -> int:
    """For an error outside any statement, which is about a variable's size or its bounds."""
    if named := re.search(r"name=(\w+)|^(\w+)\S* is ", cause):
        for number, line in enumerate(outline.code_only(program.text).splitlines(), 1):
            if (named[1] or named[2]) in outline.declarations(line.rpartition("{")[2]):
                return number
    return 0
