"""Random Stan programs, each with the same calculation in NumPy: `make test-random`.

`python -m tools.random_programs 1000 6000` tries the programs with those seeds, and fails if `sample`
gives a wrong answer to any of them, or refuses more than one in ten.
"""

import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from textwrap import indent
from typing import Any, NamedTuple

import numpy as np

from helpers import StanError, sample

SHORT_RUN: dict[str, Any] = {"chains": 4, "warmup": 10, "draws": 4, "max_depth": 3}
# Every twentieth program has many more draws than `sample` compares with the twin.
LONG_RUN = SHORT_RUN | {"warmup": 50, "draws": 250}
STAN = """functions {{
  real hinge(real x, real c) {{ if (x > c) return x - c; return 0; }}
  vector smoothed(vector x, real weight) {{
    vector[rows(x)] out = x;
    for (k in 2:rows(x)) out[k] = weight * x[k] + (1 - weight) * out[k - 1];
    return out;
  }}
}}
data {{ int n; vector[n] y; array[n] int flag; }}
parameters {{ real a; real b; real<lower=0> s; vector[n] m; }}
transformed parameters {{
  real r = a; vector[n] u = rep_vector(0, n); matrix[n, 2] g = append_col(y, m);
{transformed}
}}
model {{
  real q = r; vector[n] v = rep_vector(0, n); matrix[n, 2] h = g;
  a ~ normal(0, 1); b ~ normal(0, 1); s ~ normal(1, 0.5); m ~ normal(u, 1);
{model}
  y ~ normal(v + q + h[:, 1], s);
}}
generated quantities {{
  real p = 0; vector[n] w = rep_vector(0, n); matrix[n, 2] f = g; vector[n] z;
  for (k in 1:n) z[k] = normal_rng(0, 1);
{generated}
}}"""
NUMPY = """
r, u, g = a, np.zeros(n), np.column_stack([y, m])
{transformed}
q, v, h = r, np.zeros(n), g.copy()
target = np.log(s) + normal(a, 0, 1) + normal(b, 0, 1) + normal(s, 1, 0.5) + normal(m, u, 1)
{model}
target += normal(y, v + q + h[:, 0], s)
p, w, f = 0.0, np.zeros(n), g.copy()
{generated}
"""
# The number, the vector and the matrix that each block may change.
CHANGED = {"transformed": "rug", "model": "qvh", "generated": "pwf"}


class Code(NamedTuple):
    stan: str
    numpy: str


def both(stan: str, numpy: str | None = None, *parts: Code) -> Code:
    """Fill in two templates. Without a template for NumPy, the two languages write it alike."""
    return Code(
        stan.format(*(part.stan for part in parts)),
        (numpy or stan).format(*(part.numpy for part in parts)),
    )


class Writer:
    """Writes one block. Every loop counts from 2 at the least, so that `t - 1` is an index."""

    def __init__(self, rng: random.Random, n: int, block: str) -> None:
        self.rng, self.n, self.block = rng, n, block
        self.number, self.vector, self.matrix = list(CHANGED[block])
        self.vectors = ["y", "m", "u", self.vector] + ["z"] * (block == "generated")
        self.counters: list[str] = []
        self.depends_on_a_draw = False

    def index(self) -> Code:
        if self.counters and self.rng.random() < 0.85:
            return both(self.rng.choice(["{0}", "{0}", "{0} - 1", "n + 1 - {0}"]), None, self.t())
        return both(str(self.rng.randint(1, self.n)))

    def t(self) -> Code:
        return both(self.rng.choice(self.counters))

    def entry(self, name: str) -> Code:
        if name == self.matrix:
            column = self.rng.randint(1, 2)
            return both(f"{name}[{{}}, {column}]", f"{name}[{{}} - 1, {column - 1}]", self.index())
        return both(f"{name}[{{}}]", f"{name}[{{}} - 1]", self.index())

    def slice(self, name: str, length: int) -> Code:
        first = self.rng.randint(1, self.n - length + 1)
        last = first + length - 1
        return both(f"{name}[{first}:{last}]", f"{name}[{first - 1}:{last}]")

    def real(self, depth: int = 2) -> Code:
        leaves = [
            lambda: both(self.rng.choice(["a", "b", "s", self.number, "0.5", "1.25"])),
            lambda: self.entry(self.rng.choice([*self.vectors, self.matrix])),
        ]
        branches = [
            lambda: both(f"({{}} {self.rng.choice('+-')} {{}})", None, inner(), inner()),
            lambda: both("tanh({}) * {}", "np.tanh({}) * {}", inner(), leaves[0]()),
            lambda: both("hinge({}, 0.3)", "max({} - 0.3, 0)", inner()),
            lambda: both("mean({})", "np.mean({})", self.some(self.rng.randint(1, self.n))),
            lambda: both(
                "({0} ? {1} : {2})", "({1} if {0} else {2})", self.test(), inner(), inner()
            ),
        ]

        def inner() -> Code:
            return self.real(depth - 1)

        return self.rng.choice(leaves * 3 + (branches if depth else []))()

    def some(self, length: int) -> Code:
        """A vector of this length."""
        part = self.slice(self.rng.choice(self.vectors), length)
        choices = [
            lambda: part,
            lambda: both("({} + {})", None, part, self.real(0)),
            lambda: both("({} .* sin({}))", "({} * np.sin({}))", part, self.slice("m", length)),
            lambda: both("reverse({})", "{}[::-1]", part),
            lambda: both("smoothed({}, 0.3)", None, part),
            lambda: both(
                f"head({self.matrix} * [a, 1]', {length})", f"({self.matrix} @ [a, 1])[:{length}]"
            ),
        ]
        return self.rng.choice(choices)()

    def test(self) -> Code:
        choices = [lambda: both("{} > 0.1", None, self.real(0))]
        if self.counters:
            choices += [
                lambda: both(f"{{}} <= {self.rng.randint(2, self.n)}", None, self.t()),
                lambda: both("{} % 2 == 0", None, self.t()),
                lambda: both("flag[{}] == 1", "flag[{} - 1] == 1", self.t()),
            ]
        return self.rng.choice(choices)()

    def statement(self, depth: int) -> Code:
        length = self.rng.randint(2, self.n)
        changed = self.rng.choice([self.vector, self.vector, self.matrix])
        simple = [
            lambda: both("{} = {};", None, self.entry(changed), self.real()),
            lambda: both("{} = {};", None, self.entry(changed), self.real()),
            lambda: both("{} += 0.1 * {};", None, self.entry(changed), self.real()),
            lambda: both(f"{self.number} += 0.1 * {{}};", None, self.real()),
            lambda: both(
                "{} = {};", "{} = {}.copy()", self.slice(self.vector, length), self.some(length)
            ),
        ]
        if self.block == "model":
            stan, numpy = "{} ~ normal({}, s);", "target += normal({}, {}, s)"
            if self.depends_on_a_draw:  # where the constant that `~` leaves out would matter
                stan, numpy = (
                    "target += normal_lpdf({} | {}, s);",
                    "target += normal({}, {}, s, True)",
                )
            simple += [
                lambda: both(stan, numpy, self.entry("y"), self.real()),
                lambda: both(stan, numpy, self.slice("y", length), self.real()),
                lambda: both(stan, numpy, self.slice("y", length), self.some(length)),
                lambda: both(
                    "target += -0.1 * square({});", "target -= 0.1 * ({}) ** 2", self.real()
                ),
            ]
        if depth == 0 or self.rng.random() < (0.6 if self.counters else 0.25):
            return self.rng.choice(simple)()
        return self.rng.choice([self.branch, self.loop, self.loop])(depth - 1)

    def branch(self, depth: int) -> Code:
        test, outside = self.test(), self.depends_on_a_draw
        self.depends_on_a_draw |= ">" in test.stan
        written = both("if ({}) {{\n{}\n}}", "if {}:\n{}", test, self.body(depth))
        if self.rng.random() < 0.5:
            written = both("{} else {{\n{}\n}}", "{}\nelse:\n{}", written, self.body(depth))
        self.depends_on_a_draw = outside
        return written

    def loop(self, depth: int) -> Code:
        if len(self.counters) == 2:
            return self.branch(depth)
        t, last = [("i", "n"), ("j", "4")][len(self.counters)]
        self.counters.append(t)
        body = self.body(depth)
        self.counters.pop()
        numpy = f"for {t} in range(2, {last} + 1):\n{{}}"
        if self.rng.random() < 0.75:
            return both(f"for ({t} in 2:{last}) {{{{\n{{}}\n}}}}", numpy, body)
        return both(
            f"{{{{ int {t} = 2; while ({t} <= {last}) {{{{\n{{}}\n{t} += 1; }}}} }}}}", numpy, body
        )

    def statements(self, depth: int, most: int) -> Code:
        written = [self.statement(depth) for _ in range(self.rng.randint(1, most))]
        return Code(*map("\n".join, zip(*written)))

    def body(self, depth: int) -> Code:
        return Code(*(indent(code, "  ") for code in self.statements(depth, 2)))


def random_program(seed: int) -> tuple[Code, dict[str, Any]]:
    rng = random.Random(seed)
    n = rng.choice([4, 8, 12, 40])
    blocks = {block: Writer(rng, n, block).statements(3, 2) for block in CHANGED}
    stan = STAN.format(**{block: code.stan for block, code in blocks.items()})
    numpy = NUMPY.format(**{block: code.numpy for block, code in blocks.items()})
    y, flag = [rng.gauss(0, 1) for _ in range(n)], [rng.randint(0, 1) for _ in range(n)]
    return Code(stan, numpy), {"n": n, "y": np.array(y), "flag": flag}


def normal(x: Any, mean: Any, sd: float, with_constant: bool = False) -> float:
    return np.sum(-np.log(sd) - ((x - mean) / sd) ** 2 / 2 - with_constant * np.log(2 * np.pi) / 2)


def smoothed(x: np.ndarray, weight: float) -> np.ndarray:
    out = x.copy()
    for k in range(1, len(x)):
        out[k] = weight * x[k] + (1 - weight) * out[k - 1]
    return out


def is_right(code: Code, data: dict[str, Any], fit: Any) -> bool:
    """Whether every variable of every draw is NumPy's, and the log density too but for a constant."""
    compiled = compile(code.numpy, "numpy", "exec")
    targets, draws = [], {name: fit[name] for name in [*"absmzrugpwf", "lp__"]}
    for row in range(len(draws["lp__"])):
        values = {"np": np, "normal": normal, "smoothed": smoothed, **data}
        exec(compiled, values := values | {name: draws[name][row] for name in "absmz"})
        if not all(np.allclose(draws[name][row], values[name], 1e-6, 1e-8) for name in "rugpwf"):
            return False
        targets.append(values["target"])
    return bool(np.ptp(draws["lp__"] - targets) < 1e-4 + 1e-8 * np.max(np.abs(targets)))


def outcome(seed: int) -> str:
    """One of "right", "refused" and "wrong". A refusal is where PyStan would take over."""
    code, data = random_program(seed)
    try:
        fit = sample(
            code.stan, data, seed, engine="stanli", **(SHORT_RUN if seed % 20 else LONG_RUN)
        )
    except StanError as error:
        return "refused" if "or use PyStan" in str(error) else "wrong"  # every program is valid
    return "right" if is_right(code, data, fit) else "wrong"


def main(first: int, stop: int) -> None:
    with ThreadPoolExecutor(2) as pool:
        outcomes = dict(zip(range(first, stop), pool.map(outcome, range(first, stop))))
    counts = Counter(outcomes.values())
    print(dict(counts), "Wrong:", [seed for seed in outcomes if outcomes[seed] == "wrong"])
    sys.exit(bool(counts["wrong"] or counts["right"] < 0.9 * len(outcomes)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
