"""The two risks in a program's loops and branches: no end, and a branch that is seldom taken."""

import re
from functools import partial

import numpy as np

from timeseries_course.stan import outline
from timeseries_course.stan.statements import Statement, closing, rewrite

LEAST_TURNS, MOST_TURNS = 10**5, 10**9
ENDLESS = re.compile(r"the while loop on line (\d+) was still running after \d+ turns")


def with_loops_limited(text: str, data: dict[str, np.ndarray], stop: str) -> str:
    """The program with a count in each `while` loop, and with every line where it was.

    `stop` is the Stan code that ends a loop which has run too long. Its {0} is the message.
    """
    if not re.search(r"\bwhile\b", outline.code_only(text)):
        return text
    counts = [values.size if values.ndim else values.item() for values in data.values()]
    largest = max([1, *(count for count in counts if isinstance(count, int))])
    # A power of ten, so that data of about the same size needs no new compile.
    turns = np.clip(10 ** len(str(10 * largest)), LEAST_TURNS, MOST_TURNS)

    def limit(ending: str, statement: Statement) -> str:
        if not re.match(r"while\b", statement.text):
            return statement.text + statement.body
        count = f"turns_{len(statement.body)}"  # a loop inside this one has a shorter body
        message = f'"the while loop on line {statement.line} was still running after {turns} turns"'
        guard = f"{count} += 1; if ({count} > {turns}) {{ {ending.format(message)} }}"
        return f"{{ int {count} = 0; {statement.text} {{ {guard} {statement.body} }} }}"

    for block, place in reversed(outline.blocks(text).items()):
        # A loop that is cut short in one rare draw would pass the check, so it must say so.
        is_silent = stop == "break;" and block in ("functions", "generated quantities")
        change = partial(limit, "print({0}); break;" if is_silent else stop)
        text = text[: place.start] + rewrite(text, block, change) + text[place.stop :]
    return text


def branches_on_a_draw(text: str, block: str) -> bool:
    """Whether a condition in the block, or in a function that it uses, may differ between draws."""
    code, functions = outline.contents(text, block), outline.contents(text, "functions")
    defined = re.findall(r"(\w+?)(?:_lp[dm]f)?\s*\([^()]*\)\s*\{", functions)
    fixed = {*outline.variables(text, "data"), *outline.variables(text, "transformed data")}
    if any(re.search(rf"\b{name}", code) for name in set(defined) - {"for", "if", "while"}):
        code += functions
        # A function's own variables may have the same names as the data.
        fixed -= set(re.findall(r"(?:real|vector|matrix)(?:\[.*?\])?\s+(\w+)", functions))
    fixed |= outline.loop_counters(code)
    conditions = [_before(code, mark.start()) for mark in re.finditer(r"\?", code)]
    for head in re.finditer(r"\b(?:if|while)\s*(?=\()", code):
        conditions.append(code[head.end() : closing(code, head.end())])
    names = re.findall(r"\w+_rng|\b[A-Za-z]\w*\b(?!\s*\()", " ".join(conditions))
    return not fixed.issuperset(names)


def _before(code: str, question_mark: int) -> str:
    """The condition of `condition ? a : b`."""
    depth = 0
    marks = re.finditer(r"[][(),;{}?]|(?<![=!<>])=(?!=)", code[:question_mark])
    for mark in reversed(list(marks)):
        if depth == 0 and mark[0] not in ")]":
            return code[mark.end() : question_mark]
        depth += (mark[0] in ")]") - (mark[0] in "([")
    return code[:question_mark]
