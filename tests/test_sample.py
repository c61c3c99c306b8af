import os
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

from helpers import SetupError, StanError, check_setup, sample
from helpers.sampling.cache import cache_folder
from helpers.sampling.engine import find_engine
from helpers.sampling.program import load_program
from tools import lessons

PROGRAM = """data {
  int n;
  vector[n] y;
  real<lower=0> sigma;
  real gap;
}
parameters { real mu; }
model {
  if (gap == 0) mu ~ normal(0, 1);
  else target += log_sum_exp(normal_lpdf(mu | -gap, 1), normal_lpdf(mu | gap, 1));
  y ~ normal(mu, sigma);
}
generated quantities { matrix[2, 3] grid = [[1, 2, 3], [4, 5, 6]]; real undefined; }
"""
DATA = {"n": 3, "y": [4, 5, 6], "sigma": 1, "gap": 0}


@pytest.mark.parametrize(
    ("program", "data", "cause"),
    [
        (PROGRAM.replace("normal(mu, sigma)", "normal(mean_, sigma)"), DATA, "(?s)line 11.*mean_"),
        (PROGRAM.replace("real gap;", "real gap"), DATA, "line [56]"),
        ("data { int n; }", DATA, "no parameters"),
        ("local_levl", DATA, "no Stan program.*local_level"),
        (PROGRAM, {"n": 3, "gap": 0}, "missing y, sigma"),
        (PROGRAM, DATA | {"y": [4, np.nan, 6]}, "y has missing.*position 1"),
        (PROGRAM, DATA | {"y": pd.Series([4, None, 6], dtype="Int64")}, "y .*missing"),
        (PROGRAM, DATA | {"y": ["a"]}, "y must hold only numbers"),
        (PROGRAM, DATA | {"y": 4}, "y is declared with 1 dim"),
        (PROGRAM, DATA | {"n": 2.5}, "n is declared int"),
        (PROGRAM, [4, 5, 6], "must be a dict"),
    ],
    ids=range(11),
)
def test_mistakes_are_named_before_any_compiling(program, data, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("TIMESERIES_COURSE_CACHE", str(tmp_path))
    with pytest.raises(StanError, match=cause):
        sample(program, data)
    assert not list(tmp_path.iterdir())


def test_an_include_is_part_of_the_text_that_is_compiled(tmp_path):
    (tmp_path / "mine.stan").write_text('#include "half.stan"\nparameters { real x; }')
    for divisor in ("2", "2.0"):
        function = f"functions {{ real half(real x) {{ return x / {divisor}; }} }}"
        (tmp_path / "half.stan").write_text(function)
        assert load_program(tmp_path / "mine.stan").text.startswith(function)


def test_a_missing_compiler_is_named_and_does_not_block_part_one(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TIMESERIES_COURSE_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match=r"C\+\+ compiler.*install"):
        sample(PROGRAM, DATA)
    check_setup()
    assert re.match(r"(?s)ok .*FAIL .*compiler.*You can go on", capsys.readouterr().out)


def start_kernel(code, folder):
    """A process whose temporary files, like its working files, would land in `folder`."""
    environment = {k: v for k, v in os.environ.items() if k != "TQDM_DISABLE"}
    return psutil.Popen(
        [sys.executable, "-c", f"from helpers import *\n{code}"],
        cwd=folder,
        env=environment | {"TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("waited a minute")


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.stan
class TestWithACompiler:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def race(cls, tmp_path_factory):
        """Two kernels meet the same new program at once. Later tests reuse what they compiled."""
        folder = tmp_path_factory.mktemp("race")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TIMESERIES_COURSE_CACHE", str(tmp_path_factory.mktemp("cache")))
            code = f"print(sample({PROGRAM!r}, {DATA})['mu'].mean())"
            kernels = [start_kernel(code, folder) for _ in range(2)]
            yield folder, [kernel.communicate()[0] for kernel in kernels]

    def test_two_kernels_compile_once_quietly_and_leave_nothing(self, race):
        folder, outputs = race
        assert sum("Compiling" in output for output in outputs) == 1
        for output in outputs:
            *bars, mean = filter(str.strip, output.splitlines())
            assert float(mean) == approx(3.75, abs=0.06)
            assert bars and all(bar.startswith(("Compiling", "Sampling")) for bar in bars)
        assert not list(folder.iterdir())

    def test_the_posterior_is_the_conjugate_one(self):
        fit = sample(PROGRAM, DATA)
        summary = fit.summary()
        assert list(summary) == ["mean", "sd", "q5", "q50", "q95", "ess_bulk", "ess_tail", "r_hat"]
        assert_allclose(summary.loc["mu"][:5], [3.75, 0.5, 2.928, 3.75, 4.572], atol=0.08)
        assert fit["grid"].shape == (4000, 2, 3)
        assert_array_equal(fit["grid"][7], [[1, 2, 3], [4, 5, 6]])
        assert summary.loc["grid[2,1]", "mean"] == 4
        assert fit.problems == [] and "the diagnostics pass" in repr(fit)

    def test_takes_series_booleans_float32_and_paths(self, tmp_path):
        (tmp_path / "mine.stan").write_text(PROGRAM)
        odd = {
            "n": 3.0,
            "y": pd.Series([4, 5, 6], dtype="float32"),
            "sigma": True,
            "gap": np.int8(0),
        }
        assert_array_equal(sample(tmp_path / "mine.stan", odd)["mu"], sample(PROGRAM, DATA)["mu"])

    def test_a_new_seed_gives_new_draws_and_no_fit_is_stored(self):
        before = set(cache_folder().rglob("*"))
        one, two = (sample(PROGRAM, DATA, seed, chains=1, draws=50) for seed in (1, 2))
        assert one["mu"][0] != two["mu"][0] and one.problems
        assert set(cache_folder().rglob("*")) == before

    def test_chains_in_different_modes_are_kept_apart_and_caught(self):
        starts = [{"mu": mu} for mu in (-50, 50, -50, 50)]
        fit = sample(PROGRAM, {"n": 0, "y": [], "sigma": 1, "gap": 50}, init=starts)
        assert_allclose(fit.by_chain("mu").mean(axis=1), [-50, 50, -50, 50], atol=0.5)
        assert fit.problems[0].startswith("R-hat") and "do not trust" in repr(fit)

    @pytest.mark.parametrize(
        ("change", "cause"),
        [
            ({"n": 5}, "(?s)mismatch.*y"),
            ({"sigma": -1}, "sigma is -1"),
            ({"sigma": 0}, "starting point"),
        ],
    )
    def test_what_stan_rejects_at_run_time_is_passed_on(self, change, cause):
        with pytest.raises(StanError, match=cause):
            sample(PROGRAM, DATA | change)

    @pytest.mark.parametrize("stage", ["sampling", "compiling"])
    @pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
    def test_stopping_the_kernel_stops_every_worker(self, stage, how, tmp_path):
        program = PROGRAM if stage == "sampling" else PROGRAM + "// new"
        kernel = start_kernel(
            "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
            f"try: sample({program!r}, {DATA}, warmup=10**9)\n"
            f"except KeyboardInterrupt: print('next call:', len(sample({PROGRAM!r}, {DATA})['mu']))",
            tmp_path,
        )
        wait_until(lambda: len(kernel.children(recursive=True)) >= 2)
        time.sleep(1)
        workers = kernel.children(recursive=True)
        kernel.send_signal(how)
        assert ("next call: 4000" in kernel.communicate()[0]) == (how == signal.SIGINT)
        wait_until(lambda: all(map(is_gone, workers)) and not list(tmp_path.iterdir()))
        assert find_engine().stanc().exists()  # the worker cleared its scratch folder, and no other

    def test_a_killed_chain_is_reported(self, tmp_path):
        kernel = start_kernel(f"sample({PROGRAM!r}, {DATA}, chains=1, warmup=10**9)", tmp_path)
        wait_until(lambda: len(kernel.children(recursive=True)) >= 2)
        time.sleep(1)
        kernel.children(recursive=True)[-1].kill()
        assert "lack of memory" in kernel.communicate()[0]


@pytest.mark.stan
def test_the_pystan_script_in_lesson_06_runs(tmp_path):
    if find_engine().NAME != "PyStan":
        pytest.skip("needs PyStan")
    text = "\n".join(cell.source for cell in lessons.solved_notebook(lessons.SOURCES[6]).cells)
    script = re.search(r"(?s)```python\n(import stan.*?)```", text)[1]
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "CFLAGS": "-g0", "CXXFLAGS": "-g0"}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert float(output.split()[-1]) == approx(5, abs=0.1)
