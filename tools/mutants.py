"""Small faults put into each solution, which its check must catch."""

import ast
import re
from collections.abc import Iterator

import numpy as np

from timeseries_course.exercises.feedback import CORRECT, verdict_on
from timeseries_course.exercises.kinds import Function
from timeseries_course.exercises.lessons import answer_from, exercise_named, solution_code
from timeseries_course.stan.outline import code_only
from tools.lessons import SOLUTION

# Each pattern, and what may take its place.
SWAPS = {
    r" \+ ": [" - "],
    r" - ": [" + "],
    r" \* ": [" / "],
    r" / ": [" * "],
    r" \+= ": [" -= ", " = "],
    r" -= ": [" += "],
    r"(?<=[ (\[])-(?=[\w(])": [""],
    r" >= ": [" > ", " <= "],
    r" <= ": [" < ", " >= "],
    r" > ": [" >= ", " < "],
    r" < ": [" <= ", " > "],
    r" == ": [" != "],
    r"\b(nan)?mean\(": ["median(", "sum("],
    r"\bmedian\(": ["mean("],
    r"\bsum\(": ["mean("],
    r"min\(": ["max("],
    r"max\(": ["min("],
    r"\bstd\(": ["var("],
    r"\bvar\(": ["std("],
    r"\b(np\.)?(abs|sqrt|square|exp|log|sort|sorted|cumsum|cumulative_sum)\(": ["("],
    r"\breturn (?!.*(, |abs|sqrt|exp|\*\* ?2| [<>]))": ["return abs("],
}
WHOLE_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")
STAN_STATEMENT = re.compile(r"^ *(?:[\w\[\]:() ,+-]+ (?:~|[-+*]=) ).*;", re.MULTILINE)
# What a learner's loop or slice may do to an array by accident.
MISREADINGS = ["{0}[1:]", "{0}[:-1]", "np.sort({0})", "np.abs({0})"]
REDUCTIONS = {"mean", "nanmean", "median", "sum", "min", "max", "std", "var", "quantile", "sort"}


def mutated_lines(line: str) -> Iterator[str]:
    code = code_only(line.split("#")[0]).rstrip()
    for pattern, replacements in SWAPS.items():
        for found in re.finditer(pattern, code):
            for new in replacements:
                closing = ")" if new.startswith("return") else ""
                yield line[: found.start()] + new + line[found.end() : len(code)] + closing
    for found in WHOLE_NUMBER.finditer(code):
        for step in (-1, 1):
            yield line[: found.start()] + str(int(found[0]) + step) + line[found.end() : len(code)]
    if STAN_STATEMENT.fullmatch(code):
        yield f"// {code.strip()}"


def mutated_expressions(node: ast.AST) -> Iterator[str]:
    """Faults that leave a function running, and right on many inputs."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        if not re.search(r"^1 - |^len\(| - \d+$", ast.unparse(node)):  # shares and positions
            yield f"abs({ast.unparse(node)})"
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in REDUCTIONS:
        owner, _, reduction = ast.unparse(node.func).rpartition(".")
        arguments = [ast.unparse(argument) for argument in [*node.args, *node.keywords]]
        values, *rest = arguments if owner == "np" else [owner, *arguments]
        for part in ("[1:]", "[:-1]"):
            yield f"np.{reduction}({', '.join([f'({values}){part}', *rest])})"
        if "mean" in reduction:
            yield f"np.{reduction.replace('mean', 'median')}({', '.join([values, *rest])})"


def mutated_functions(cell: str, case: tuple) -> Iterator[tuple[str, str]]:
    """Each change, and the cell with that change. `case` tells which arguments are arrays."""
    tree = ast.parse(cell)
    code = ast.unparse(tree)
    function = next(node for node in tree.body if isinstance(node, ast.FunctionDef))
    for node in ast.walk(function):
        for changed in mutated_expressions(node):
            if changed not in code:
                yield ast.unparse(ast.parse(changed)), code.replace(ast.unparse(node), changed)

    arrays = [name.arg for name, value in zip(function.args.args, case) if np.ndim(value)]
    for names in [[name] for name in arrays] + [arrays] * (len(arrays) > 1):
        for misreading in MISREADINGS:
            line = "; ".join(f"{name} = {misreading.format(name)}" for name in names)
            yield line, code.replace("):\n", f"):\n    {line}\n", 1)


def mutated_cells(name: str) -> Iterator[tuple[str, str]]:
    cell = solution_code(name)[1]
    for region in SOLUTION.finditer(cell):
        start = region.start("solved")
        for line in region["solved"].splitlines():
            for changed in mutated_lines(line):
                yield changed.strip(), cell[:start] + changed + cell[start + len(line) :]
            start += len(line) + 1
    if isinstance(exercise := exercise_named(name), Function):
        yield from mutated_functions(cell, exercise.cases[0])


def survivors(name: str) -> list[str]:
    """The change in each mutant that the exercise's check calls correct."""
    imports, passed = solution_code(name)[0], []
    for change, cell in mutated_cells(name):
        try:
            answer = answer_from(imports, cell)
        except Exception:
            continue  # the learner would see this one fail without our help
        if verdict_on(name, answer).heading == CORRECT:
            passed.append(change)
    return passed
