"""Write a program's twin, which computes the same numbers by another route.

stanli turns a program into a graph and optimises it, and both steps have faults. It also has a plain
interpreter, which shares neither step, but which it uses only for `generated quantities`. So the twin
does all of the program's work in that block, and adds the log density up in a variable. It also
tests the sizes that Stan tests and stanli does not.
"""

import re
from itertools import combinations

import numpy as np

from timeseries_course.stan import outline
from timeseries_course.stan.statements import Statement, closing, rewrite, split, top_level

TOTAL = "twin_total"
LINE_MARK = "twin at line "
# No graph can hold this assignment, so stanli gives the whole block to its interpreter, and says so.
TO_THE_INTERPRETER = "{ vector[1] twin_pair = [1, 2]'; if (twin_pair[1] > 1) reject(1); }"
FUNCTIONS = """
real twin_sum(real x) { return x; }
real twin_sum(vector x) { return sum(x); }
real twin_sum(row_vector x) { return sum(x); }
real twin_sum(matrix x) { return sum(x); }
real twin_sum(array[] real x) { return sum(x); }
real twin_log_mix(real w, real a, real b) { return log_sum_exp(log(w) + a, log1m(w) + b); }
matrix twin_diag_pre_multiply(vector v, matrix A) { return diag_matrix(v) * A; }
matrix twin_diag_pre_multiply(row_vector v, matrix A) { return diag_matrix(v') * A; }
matrix twin_diag_post_multiply(matrix A, vector v) { return A * diag_matrix(v); }
matrix twin_diag_post_multiply(matrix A, row_vector v) { return A * diag_matrix(v'); }
matrix twin_quad_form_diag(matrix A, vector v) { return diag_matrix(v) * A * diag_matrix(v); }
matrix twin_quad_form_diag(matrix A, row_vector v) { return twin_quad_form_diag(A, v'); }
real twin_lengths(array[] int a, array[] int b) {
  if (size(a) && size(b) && prod(a) != prod(b))
    reject("a distribution has arguments of size ", prod(a), " and of size ", prod(b));
  return 0;
}
"""
# The interpreter lacks the first, and does not test the sizes of the others' arguments.
REPLACED = re.compile(r"\b(log_mix|diag_pre_multiply|diag_post_multiply|quad_form_diag)(?=\s*\()")
# stanli only counts a table's values, so it would scramble one that is passed the wrong way round.
SHAPE_TEST = """
for (twin_axis in 2:size(twin_shape_{name}))
  if (prod(dims({name})) && dims({name})[twin_axis - 1] != twin_shape_{name}[twin_axis - 1])
    reject("{name} is given with shape ", twin_shape_{name}, ", which is not its declared shape");
"""
DISCRETE = re.compile(r"bernoulli|binomial|poisson|categorical|multinomial|geometric|discrete|^ord")
MULTIVARIATE = re.compile(r"multi|categorical|dirichlet|lkj|wishart|^ordered|_glm|_dlm|hmm")
DENSITY_CALL = re.compile(r"\b(\w+)_(?:lp[dm]f|l?c?cdf)\s*(?=\()")
SIZE_KEEPING = re.compile(r"\b(?:sqrt|exp|log|square|abs|inv_logit)\s*\(")
ASSIGNMENT = r"(?<![-+*/=!<>])=(?!=)"


def twin_of(text: str, traced: bool = False) -> str:
    """A `traced` twin prints each line's number as it gets there, to find where a fault is."""
    writer = _Writer(text, traced)
    functions = rewrite(text, "functions", writer.change)
    writer.declared = outline.variables(text, "data") | outline.variables(text, "parameters")
    prepared, transformed, model, generated = (
        rewrite(text, block, writer.change) + writer.mark(0)
        for block in ("transformed data", "transformed parameters", "model", "generated quantities")
    )
    shapes = shape_tests = ""
    for name, variable in outline.variables(text, "data").items():
        if variable.dimensions > 1:
            shapes += f"array[{variable.dimensions}] int twin_shape_{name};"
            shape_tests += SHAPE_TEST.format(name=name)
    twin = f"""
functions {{ {FUNCTIONS} {functions} }}
data {{ {outline.contents(text, "data")} {shapes} }}
transformed data {{ {shape_tests} {prepared} }}
parameters {{ {outline.contents(text, "parameters")} }}
generated quantities {{
  {TO_THE_INTERPRETER}
  real {TOTAL} = 0;
  {transformed} {{ {model} }} {generated}
}}"""
    return REPLACED.sub(r"twin_\1", twin)


def with_shapes(text: str, data: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The data of the program's twin."""
    return data | {
        f"twin_shape_{name}": np.resize(data[name].shape, variable.dimensions)
        for name, variable in outline.variables(text, "data").items()
        if variable.dimensions > 1
    }


def generating_on_the_interpreter(text: str) -> str:
    """The same program, but the interpreter computes the values that are saved for each draw."""
    if "generated quantities" not in outline.blocks(text):
        text += "\ngenerated quantities {}"
    start = outline.blocks(text)["generated quantities"].start
    return text[:start] + TO_THE_INTERPRETER + text[start:]


class _Writer:
    def __init__(self, text: str, traced: bool) -> None:
        self.traced = traced
        self.functions = outline.contents(text, "functions")
        self.counters = outline.loop_counters(outline.code_only(text))
        # Stan lets no name hide another, so the latest declaration is always the one in force.
        self.declared: dict[str, outline.Variable] = {}

    def mark(self, line: int) -> str:
        return f'print("{LINE_MARK}{line}");' if self.traced else ""

    def change(self, statement: Statement) -> str:
        code, mark = statement.text, self.mark(statement.line)
        if statement.body:
            is_control = re.match(r"(for|while|if|profile)\b", code)
            return f"{{ {mark} {code} {statement.body} }}" if is_control else code + statement.body
        is_prototype = re.fullmatch(r"(?!return\b)[^=~(]*[\s\]]\w+\s*\(.*\)\s*;", code, re.DOTALL)
        if '"' in code or is_prototype:
            return code if is_prototype else f"{{ {mark} {code} }}"
        code = re.sub(r"_lup([dm]f)\b", r"_lp\1", code).removesuffix(";")
        if names := outline.declarations(code):
            self.declared |= names
            return mark + self._declaration(code, next(iter(names)))
        if "~" in code:
            return f"{{ {mark} {self._add(self._log_density(*split(code, '~')))} }}"
        if increment := re.match(r"target\s*\+=", code):
            return f"{{ {mark} {self._add(f'twin_sum({code[increment.end() :]})')} }}"
        return f"{{ {mark} {self._assignment(code)} }}"

    def _add(self, term: str) -> str:
        added = f"{TOTAL} += {self._with_lengths_tested(term)};"
        if self.traced:
            added += (
                f'if (is_nan({TOTAL}) || is_inf({TOTAL})) reject("the log density is ", {TOTAL});'
            )
        return added

    def _declaration(self, code: str, first_name: str) -> str:
        """`vector[n] a = x` becomes `vector[n] a; a = x`, so that the assignment can be tested."""
        type_ends = [found.start() for found in re.finditer(rf"\b{first_name}\b", top_level(code))]
        written = ""
        for part in split(code[type_ends[0] :], ","):
            name, *value = split(part, ASSIGNMENT)
            written += f"{code[: type_ends[0]]} {name};" + (self._assignment(part) if value else "")
        return written

    def _assignment(self, code: str) -> str:
        """Any other statement passes through here too."""
        target, *value = split(code, ASSIGNMENT)
        tested = self._with_lengths_tested(code) + ";"
        name = target.partition("[")[0].strip()
        indexes = target.count("[") + target.count(",")
        if not value or name not in self.declared or self.declared[name].dimensions <= indexes:
            return tested
        return f"""{{
          array[size(dims({target}))] int twin_was = dims({target});
          {tested}
          for (twin_axis in 1:size(twin_was))
            if (twin_was[twin_axis] != dims({target})[twin_axis])
              reject("{name} has size ", twin_was[twin_axis], ", and is given a value of size ",
                     dims({target})[twin_axis]);
        }}"""

    def _log_density(self, variate: str, distribution: str) -> str:
        name, _, rest = distribution.partition("(")
        name, end = name.strip(), closing("(" + rest, 0) - 1
        arguments, truncation = rest[: end - 1].strip(), rest[end:].strip()
        is_discrete = f"{name}_lpmf" in self.functions or (
            DISCRETE.search(name) and f"{name}_lpdf" not in self.functions
        )
        term = f"{name}_{'lpmf' if is_discrete else 'lpdf'}({variate} | {arguments})"
        if not truncation:
            return term
        low, high = split(truncation[truncation.index("[") + 1 : -1], ",")
        below = f"({low}) - 1" if is_discrete else low
        if low and high:
            mass = f"log_diff_exp({name}_lcdf({high} | {arguments}), {name}_lcdf({below} | {arguments}))"
        else:
            mass = (
                f"{name}_lccdf({below} | {arguments})"
                if low
                else f"{name}_lcdf({high} | {arguments})"
            )
        # With arguments that are vectors, the mass already has a term for each value.
        sizes = ", ".join(f"size({argument})" for argument in split(arguments or "0", ","))
        # Each uniform is a constant inside its limit, and minus infinity outside.
        return (
            f"{term} - {mass} * size({variate}) / max({{{sizes}}})"
            f" + uniform_lpdf({variate} | {low or -1e300}, 1e300)"
            f" + uniform_lpdf({variate} | -1e300, {high or 1e300})"
        )

    def _with_lengths_tested(self, code: str) -> str:
        """stanli repeats a vector of length 1 to fit the others, where Stan refuses it."""
        for call in reversed(list(DENSITY_CALL.finditer(code))):
            if MULTIVARIATE.search(call[1]) or re.search(rf"real\s+{call[1]}_l", self.functions):
                continue
            end = closing(code, call.end())
            arguments = split(code[call.end() + 1 : end - 1], r",|(?<!\|)\|(?!\|)")
            shapes = [f"dims({one})" for one in arguments if not self._is_plainly_one_number(one)]
            tests = "".join(f" + twin_lengths({a}, {b})" for a, b in combinations(shapes, 2))
            code = f"{code[: call.start()]}({code[call.start() : end]}{tests}){code[end:]}"
        return code

    def _is_plainly_one_number(self, expression: str) -> bool:
        """The interpreter is slow, so it is worth leaving out the tests that cannot fail."""
        expression = SIZE_KEEPING.sub("(", expression)
        return not re.search(r"[:{]|(?<!\w)\[", expression) and all(
            self.declared[name].dimensions == len(bracket)
            if name in self.declared
            else name in self.counters
            for name, bracket in re.findall(r"\b([A-Za-z]\w*)(\[?)", expression)
        )
