import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from helpers import SetupError, StanError, check_setup, run_pystan, sample
from timeseries_course.exercises import setup_check
from timeseries_course.locations import STAN
from timeseries_course.stan import pystan_cache, settings
from timeseries_course.stan.program import load_program

PROGRAM = """data {
  int n;
  vector[n] y;
  real<lower=0> sigma;
  real gap, spread;
}
parameters { real mu; }
model {
  if (gap == 0) mu ~ normal(0, 1);
  else target += log_sum_exp(normal_lpdf(mu | -gap, 1), normal_lpdf(mu | gap, 1));
  y ~ normal(mu, sigma);
}
generated quantities {
  matrix[2, 3] grid = [[1, 2, 3], [4, 5, 6]];
  real next_y = normal_rng(mu, mu > 4 ? spread : 1);
}
"""
DATA = {"n": 3, "y": [4, 5, 6], "sigma": 1, "gap": 0, "spread": 1}
WITH_QUANTILE = PROGRAM.replace("matrix[2", "real middle = quantile(y, 0.5);\n  matrix[2")
pytestmark = pytest.mark.usefixtures("on_stanli")


@pytest.fixture(params=["stanli", pytest.param("pystan", marks=pytest.mark.pystan)])
def engine(request):
    return request.param


@pytest.fixture
def run(engine):
    """One text for each engine, so that PyStan compiles one program for all of these tests."""
    program = WITH_QUANTILE if engine == "pystan" else PROGRAM
    return lambda changes={}, **options: sample(program, DATA | changes, engine=engine, **options)


@pytest.mark.parametrize(
    ("program", "data", "cause"),
    [
        (PROGRAM.replace("normal(mu, sigma)", "normal(mean_, sigma)"), DATA, "(?s)line 11.*mean_"),
        (PROGRAM.replace("spread;", "spread"), DATA, "line [56]"),
        (PROGRAM.replace("y ~ normal(mu", "y ~ normal(y[0] * mu"), DATA, "(?s)index 0.*line 11"),
        (PROGRAM.replace("y ~", "y[1:2] - y ~"), DATA, "(?s)size.*line 11"),
        (PROGRAM.replace("normal_rng(mu", "normal_rng(y[4]"), DATA, "(?s)index 4.*line 15"),
        ("data { int n; }", DATA, "no parameters"),
        ("local_levl", DATA, "no Stan program.*local_level"),
        (PROGRAM, {"n": 3, "gap": 0}, "missing y, sigma, spread"),
        (PROGRAM, DATA | {"y": [4, np.nan, 6]}, "y has missing.*position 1"),
        (PROGRAM, DATA | {"y": pd.Series([4, None, 6], dtype="Int64")}, "y .*missing"),
        (PROGRAM, DATA | {"y": ["a"]}, "y must hold only numbers"),
        (PROGRAM, DATA | {"y": 4}, "y is declared with 1 dim"),
        (PROGRAM, DATA | {"n": 2.5}, "n is declared int"),
        (PROGRAM, DATA | {"n": 2**31}, "n is declared int"),
        (PROGRAM, [4, 5, 6], "must be a dict"),
    ],
    ids=range(15),
)
def test_mistakes_are_named_and_never_sent_to_the_compiler(
    program, data, cause, tmp_path, monkeypatch
):
    monkeypatch.setenv("TIMESERIES_COURSE_CACHE", str(tmp_path))
    with pytest.raises(StanError, match=cause):
        sample(program, data)
    assert not list(tmp_path.iterdir())


def test_an_include_is_part_of_the_program(tmp_path):
    main = '#include "half.stan"\n/*\n#include "absent.stan"\n*/\nparameters { real x; }'
    (tmp_path / "mine.stan").write_text(main + "model { x ~ normal(half(8), 0.1); }")
    for divisor in (2, 4):
        (tmp_path / "half.stan").write_text(
            f"functions {{ real half(real x) {{ return x / {divisor}; }} }}"
        )
        assert round(sample(tmp_path / "mine.stan", {})["x"].mean()) == 8 / divisor


TRICKY = """data { // real hidden;
  int<lower=0> n, m; array[n, m] int<lower=(n > 1), upper=max({n, 2})> k;
  array[k[1, 1]] matrix<lower=0>[n, k[1, 2]] q; row_vector[n] r; /* int gone; */ }
parameters { simplex[n] s; cholesky_factor_corr[n] L; real<offset=1, multiplier=2> realist; }
transformed parameters { real a = 1, b = fmax(a, 2); array[2] real c = {a, b};
  for (i in 1:n) { real local = a < b; b += local; } cov_matrix[n] S = L * L'; b = 3; }
generated quantities { print("int no;"); int point = a > b; }
"""


@pytest.mark.pystan
@pytest.mark.parametrize("program", [TRICKY, *sorted(STAN.glob("*.stan"))], ids=lambda p: "")
def test_the_outline_of_a_program_is_what_stanc_reports(program, tmp_path):
    loaded = load_program(program)
    (tmp_path / "p.stan").write_text(loaded.text)
    info = subprocess.check_output([files("httpstan") / "stanc", "--info", tmp_path / "p.stan"])
    for block, ours in loaded.declared.items():
        theirs = json.loads(info)["inputs" if block == "data" else block]
        assert {name: (v.is_int, v.dimensions) for name, v in ours.items()} == {
            name: (v["type"] == "int", v["dimensions"]) for name, v in theirs.items()
        }


def test_the_posterior_is_the_conjugate_one(run, engine):
    fit = run()
    summary = fit.summary()
    assert list(summary) == ["mean", "sd", "q5", "q50", "q95", "ess_bulk", "ess_tail", "r_hat"]
    assert_allclose(summary.loc["mu"][:5], [3.75, 0.5, 2.928, 3.75, 4.572], atol=0.08)
    assert fit["grid"].shape == (4000, 2, 3)
    assert_array_equal(fit["grid"][7], [[1, 2, 3], [4, 5, 6]])
    assert summary.loc["grid[2,1]", "mean"] == 4
    assert fit.problems == [] and f"on {engine}, 4 chains" in repr(fit) and fit.engine == engine


def test_takes_series_booleans_float32_and_spare_entries(run):
    odd = {"n": 3.0, "y": pd.Series([4, 5, 6], dtype="float32"), "sigma": True, "note": "spare"}
    assert_array_equal(run(odd)["mu"], run()["mu"])


def test_a_new_seed_gives_new_draws(run):
    one, two = (run(seed=seed, chains=1, draws=50) for seed in (1, 2))
    assert one["mu"][0] != two["mu"][0] and one.problems


def test_chains_in_different_modes_are_kept_apart_and_caught(run):
    fit = run({"n": 0, "y": [], "gap": 50}, init=[{"mu": mu} for mu in (-50, 50, -50, 50)])
    assert_allclose(fit.by_chain("mu").mean(axis=1), [-50, 50, -50, 50], atol=0.5)
    assert fit.problems[0].startswith("R-hat") and "do not trust" in repr(fit)


def test_init_may_give_only_some_parameters():
    program = """parameters { matrix[2, 3] far; simplex[3] s; vector[0] none; }
    model { to_vector(abs(far)) ~ normal(50, 1); }"""
    signs = np.array([[1, -1, -1], [1, 1, -1]])
    fit = sample(program, {}, init={"far": 50 * signs})
    assert_allclose(fit["far"].mean(axis=0), 50 * signs, atol=0.2)
    with pytest.raises(StanError, match="init.*for s"):
        sample(program, {}, init={"s": [1, 1, 1]})


@pytest.mark.parametrize(
    ("init", "cause"), [([{"mu": 0}] * 3, "3 sets.*4 chains"), ({"nu": 0}, "init names nu")]
)
def test_an_init_that_does_not_suit_is_named(init, cause):
    with pytest.raises(ValueError, match=cause):
        sample(PROGRAM, DATA, init=init)


def test_an_entry_that_is_constant_by_its_type_is_no_problem():
    program = "parameters { cholesky_factor_corr[2] root; } model { root ~ lkj_corr_cholesky(4); }"
    assert sample(program, {}, adapt_delta=0.95).problems == []


def test_nan_from_generated_quantities_is_a_problem(run):
    (problem,) = run({"spread": -1}).problems
    share = int(re.match(r"NaN draws: (\d+) of 4000, in .*next_y", problem)[1]) / 4000
    assert abs(share - 0.3085) < 0.05  # the chance that mu is above 4


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"n": 5}, "(?s)mismatch.*line 3: vector"),
        ({"sigma": -1}, "(?s)sigma is -1.*line 4"),
        ({"sigma": 0}, "(?s)<lower=0>.*Scale parameter is 0.*line 11"),
    ],
)
def test_what_stan_rejects_at_run_time_comes_with_its_line(run, change, cause):
    with pytest.raises(StanError, match=cause):
        run(change)


@pytest.mark.usefixtures("on_stanli")
@pytest.mark.parametrize(("inside", "outside"), [(0, 1), (1, 0)])
def test_an_error_near_a_function_shows_the_call_and_the_functions_line(inside, outside):
    program = f"""functions {{
      real first(vector x) {{
        return x[{inside}];
      }}
    }}
    data {{ vector[2] y; }}
    parameters {{ real mu; }}
    model {{
      mu ~ normal(first(y), y[{outside}]);
    }}"""
    with pytest.raises(StanError, match=r"(?s)stopped here:\s+line 9.*function.*line 3"):
        sample(program, {"y": [1, 2]})


def test_threads_can_sample_at_once_and_leave_print_alone():
    console = sys.stdout
    with ThreadPoolExecutor(3) as pool:
        fits = list(pool.map(lambda _: sample(PROGRAM, DATA), range(3)))
    assert sys.stdout is console
    assert_array_equal(fits[2]["mu"], sample(PROGRAM, DATA)["mu"])


@pytest.mark.parametrize(("share", "cores"), [("", 8), ("0.2", 1), ("3.0", 3), ("64", 8)])
def test_a_container_gets_only_its_share_of_the_cores(share, cores, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)  # which reads a container's quota
    monkeypatch.setenv("CPU_LIMIT", share)
    assert settings.available_cores() == cores


def test_an_unknown_engine_is_named(monkeypatch):
    monkeypatch.setenv("TIMESERIES_COURSE_ENGINE", "cmdstan")
    with pytest.raises(ValueError, match='TIMESERIES_COURSE_ENGINE must be "stanli"'):
        sample(PROGRAM, DATA)
    assert sample(PROGRAM, DATA, engine="stanli").engine == "stanli"


@pytest.mark.pystan
def test_a_program_that_stanli_cannot_run_goes_to_pystan(capsys):
    fit = sample(WITH_QUANTILE, DATA)
    assert fit.engine == "pystan" and fit["middle"][0] == 5
    said = "stanli cannot run your program (unsupported function quantile), so PyStan will run it."
    assert said in capsys.readouterr().out


def test_without_pystan_the_ways_on_are_named(monkeypatch, capsys):
    monkeypatch.setattr(pystan_cache, "find_spec", lambda _: None)
    with pytest.raises(SetupError, match="quantile.*another way.*PyStan is not installed"):
        sample(WITH_QUANTILE, DATA)
    assert run_pystan("import stan", PROGRAM, DATA) is None
    check_setup()
    said = capsys.readouterr().out
    assert "You can go on without PyStan" in said and "note " in said and "FAIL" not in said


def test_the_setup_check_catches_a_build_that_gives_wrong_answers(monkeypatch):
    assert setup_check.setup_report()[0]
    monkeypatch.setattr(setup_check, "PROGRAM", setup_check.PROGRAM.replace("(2, 2)", "(3, 2)"))
    ready, findings = setup_check.setup_report()
    assert not ready and "wrong answers" in findings


@pytest.mark.pystan
class TestPyStansCache:
    def test_a_missing_compiler_is_named(self, tmp_path, monkeypatch):
        monkeypatch.setenv("PATH", str(tmp_path))
        with pytest.raises(SetupError, match=r"C\+\+ compiler.*install"):
            sample(PROGRAM + "// new", DATA, engine="pystan")

    def test_one_that_cannot_be_written_is_named(self, tmp_path, monkeypatch):
        (tmp_path / "file").touch()
        monkeypatch.setenv("TIMESERIES_COURSE_CACHE", str(tmp_path / "file" / "cache"))
        with pytest.raises(SetupError, match="cannot be saved.*TIMESERIES_COURSE_CACHE"):
            sample(PROGRAM + "// new", DATA, engine="pystan")

    def test_a_program_is_built_once_and_again_if_it_is_lost(self, tmp_path, monkeypatch):
        builds = []

        def build(program, library):
            builds.append(time.sleep(0.1))
            library.touch()

        monkeypatch.setenv("TIMESERIES_COURSE_CACHE", str(tmp_path))
        monkeypatch.setattr(pystan_cache, "_compile", build)
        with ThreadPoolExecutor(2) as pool:
            (library,) = set(pool.map(pystan_cache.compiled, [load_program(PROGRAM)] * 2))
        assert len(builds) == 1
        library.unlink()
        assert pystan_cache.compiled(load_program(PROGRAM)).exists() and len(builds) == 2
