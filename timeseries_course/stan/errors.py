"""The ways in which a call to Stan ends without a fit."""

import contextlib
from collections.abc import Iterator


class _Explained(BaseException):
    def _render_traceback_(self) -> list[str]:
        # In a notebook, show the message alone: the Python frames are not where the fault is.
        return [f"{type(self).__name__}: {self}"]


class StanError(_Explained, ValueError):
    """Stan rejected the program or its data."""


class Unconfirmed(StanError):
    """The program may be right, but stanli has no answer to it that we could confirm."""

    def __init__(self, reason: str, fault: StanError | None = None) -> None:
        super().__init__(reason)
        self.fault = fault  # the error that only some values of the parameters give, if any


class SetupError(_Explained, RuntimeError):
    """This machine cannot run Stan until something is installed or freed."""


class Killed(SetupError):
    """Stan's process ended in the middle of a job."""

    def __str__(self) -> str:
        return (
            "Stan's process ended unexpectedly. The usual cause is a lack of memory, so shut down "
            "other kernels, and run the cell again."
        )


class Stopped(_Explained, KeyboardInterrupt):
    """The learner pressed Stop."""

    def __str__(self) -> str:
        return "Stan was interrupted. Run the cell again when you are ready."


@contextlib.contextmanager
def stopping_calmly() -> Iterator[None]:
    """Show Stop as one line, and not as a traceback through the libraries that were at work."""
    try:
        yield
    except KeyboardInterrupt:
        raise Stopped from None


def runaway(allowance: float) -> StanError:
    return StanError(
        f"Stan was stopped, because the program had used more than {allowance / 1e9:.1f} GB of "
        "memory. Is a loop much longer than you meant it to be, or is a variable much larger?"
    )
