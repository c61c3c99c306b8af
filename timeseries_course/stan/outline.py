"""The blocks and variables in the text of a program that Stan's parser has accepted."""

import re
from dataclasses import dataclass

COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"[^"\n]*"', re.DOTALL)
BOUNDS = re.compile(r"<\s*(?:lower|upper|offset|multiplier)\b[^>]*>")
# The dimensions of each type, by a part of its name: "vector" also finds unit_vector.
DIMENSIONS = {"int": 0, "real": 0, "complex": 0, "tuple": 0, "vector": 1, "simplex": 1}
DIMENSIONS |= {"ordered": 1, "matrix": 2, "cholesky_factor_corr": 2, "cholesky_factor_cov": 2}
DECLARATION = re.compile(
    rf"\s*(?:array\s*(?P<array>#+)\s*)?(?:\w+_)?(?P<type>{'|'.join(DIMENSIONS)})\b"
    r"[\s#]*(?P<names>[A-Za-z].*)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Variable:
    is_int: bool
    dimensions: int


def code_only(text: str) -> str:
    """The text with its comments and strings blanked, so that every position stays as it was."""
    return COMMENT_OR_STRING.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def blocks(text: str) -> dict[str, slice]:
    """Where each block's contents lie, between its braces."""
    code, found = code_only(text), {}
    depth = opened = closed = 0
    for brace in re.finditer(r"[{}]", code):
        depth += 1 if brace[0] == "{" else -1
        if brace[0] == "{" and depth == 1:
            opened = brace.start()
        elif depth == 0:
            name = " ".join(code[closed:opened].split())
            found[name], closed = slice(opened + 1, brace.start()), brace.end()
    return found


def contents(text: str, block: str) -> str:
    """The code of one block, which is empty if the program has no such block."""
    return code_only(text)[blocks(text).get(block, slice(0))]


def variables(text: str, block: str) -> dict[str, Variable]:
    """What a block declares, leaving out the local variables of its loops."""
    return declarations(contents(text, block))


def declarations(code: str) -> dict[str, Variable]:
    found = {}
    for statement in _without_brackets(code).split(";"):
        if declaration := DECLARATION.match(statement):
            dimensions = len(declaration["array"] or "") + DIMENSIONS[declaration["type"]]
            for name in re.findall(r"(?:^|,)\s*(\w+)", declaration["names"]):
                found[name] = Variable(declaration["type"] == "int", dimensions)
    return found


def loop_counters(code: str) -> set[str]:
    return set(re.findall(r"\bfor\s*\(\s*(\w+)\s+in\b[^:{;]*:", code))


def quote(text: str, line: int) -> str:
    return f"  line {line}: {text.splitlines()[line - 1].strip()}"


def _without_brackets(code: str) -> str:
    """`array[n, 2] real<lower=0> x` becomes `array## real x`, with a # for each size."""

    def stand_in(innermost: re.Match[str]) -> str:
        if innermost[0].startswith("["):
            return "#" * (1 + innermost[0].count(","))
        return ";" if innermost[0].startswith("{") else " "

    replaced = 1
    while replaced:
        code, replaced = re.subn(r"[(\[{][^()\[\]{}]*[)\]}]", stand_in, code)
    return BOUNDS.sub(" ", code)
