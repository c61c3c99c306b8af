"""The two ways in which a call to Stan fails."""


class _Explained(Exception):
    def _render_traceback_(self) -> list[str]:
        # In a notebook, show the message alone: the Python frames are not where the fault is.
        return [f"{type(self).__name__}: {self}"]


class StanError(_Explained, ValueError):
    """Stan rejected the program or its data."""


class SetupError(_Explained, RuntimeError):
    """This machine cannot run Stan until something is installed or freed."""
