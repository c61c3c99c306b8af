"""How the reader stops: with the cause, and the calls that would settle it."""

from typing import Any

Arguments = dict[str, Any]


class Refusal(ValueError):
    """A cause, and for each way out the arguments of `read_series` to add or change."""

    def __init__(self, cause: str, ways_out: dict[str, Arguments]) -> None:
        super().__init__(cause)
        self.ways_out = ways_out

    def explain(self, path: object, **given: Any) -> str:
        lines = [str(self)]
        for purpose, changes in self.ways_out.items():
            arguments = given | changes
            if changes.get("missing") and given["missing"]:
                arguments["missing"] = given["missing"] + changes["missing"]
            if changes.get("where") and given["where"]:
                arguments["where"] = given["where"] | changes["where"]
            named = [f"{name}={value!r}" for name, value in arguments.items() if value is not None]
            lines.append(f"{purpose}:\n    read_series({', '.join([repr(str(path)), *named])})")
        return "\n".join(lines)
