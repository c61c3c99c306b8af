"""Rewrite the statements of a program that Stan's parser has accepted."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from timeseries_course.stan import outline

ELSE = re.compile(r"\s*else\b")
CONTROL = re.compile(r"(?:for|while|if|profile)\s*(?=\()")
FUNCTION = re.compile(r"[^;{}]*\)\s*(?=\{)")
ARRAY_GOES_ON = re.compile(r"\s*(?:~|\[[^;~]*~)")  # after `{a, b}` in `{a, b} ~ normal(0, 1);`


@dataclass(frozen=True)
class Statement:
    line: int
    text: str  # all of a simple statement, or only the head of a loop, a branch or a function
    body: str = ""  # what follows such a head, already rewritten


def rewrite(text: str, block: str, change: Callable[[Statement], str]) -> str:
    """The contents of a block, without comments and with `change` applied to each statement."""
    code = outline.code_only(text)

    def source(start: int, stop: int) -> str:
        return outline.COMMENT_OR_STRING.sub(_blank_comment, text[start:stop])

    def several(at: int, stop: int) -> str:
        written = ""
        while code[at:stop].strip():
            rewritten, at = one(at)
            written += rewritten
        return written + code[at:stop]

    def one(at: int) -> tuple[str, int]:
        start = len(code) - len(code[at:].lstrip())
        indent, line = code[at:start], 1 + code.count("\n", 0, start)
        if code[start] == "{" and not ARRAY_GOES_ON.match(code, end := closing(code, start)):
            return f"{indent}{{{several(start + 1, end - 1)}}}", end
        if control := CONTROL.match(code, start):
            head_end = closing(code, control.end())
        elif function := FUNCTION.match(code, start):
            head_end = function.end()
        else:
            end = code.index(";", start) + 1
            return indent + change(Statement(line, source(start, end))), end
        body, end = one(head_end)
        if code.startswith("if", start) and (otherwise := ELSE.match(code, end)):
            alternative, end = one(otherwise.end())
            body += f"{otherwise[0]} {alternative}"
        return indent + change(Statement(line, source(start, head_end), body)), end

    place = outline.blocks(text).get(block, slice(0, 0))
    return several(place.start, place.stop)


def closing(code: str, opening: int) -> int:
    """The position after the bracket that closes the one at `opening`."""
    depth = 0
    for bracket in re.compile(r"[][(){}]").finditer(code, opening):
        depth += 1 if bracket[0] in "([{" else -1
        if depth == 0:
            return bracket.end()
    return len(code)


def top_level(code: str) -> str:
    """The code with all that is inside brackets or bounds blanked, keeping every position."""
    at = 0
    while opening := re.compile(r"[(\[{]").search(code, at):
        at = closing(code, opening.start())
        code = code[: opening.end()].ljust(at - 1) + code[at - 1 :]
    return outline.BOUNDS.sub(lambda bounds: " " * len(bounds[0]), code)


def split(code: str, separator: str) -> list[str]:
    """The parts between each `separator`, a pattern, that is outside all brackets."""
    cuts = [at for found in re.finditer(separator, top_level(code)) for at in found.span()]
    edges = [0, *cuts, len(code)]
    return [code[start:stop].strip() for start, stop in zip(edges[::2], edges[1::2])]


def _blank_comment(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith('"') else outline.code_only(found[0])
