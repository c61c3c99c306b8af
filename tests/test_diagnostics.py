import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.signal import lfilter

from timeseries_course.stan.diagnostics import judge_mixing, judge_moves, mixing

NOISE = np.random.default_rng(0).normal(size=(4, 2000))
HEALTHY = {"divergent__": 0 * NOISE, "treedepth__": 0 * NOISE + 3, "energy__": NOISE}


def test_ess_of_an_ar1_is_the_closed_form():
    table = mixing(["x"], lfilter([1], [1, -0.5], NOISE)[None])
    assert table.ess_bulk["x"] == approx(8000 * (1 - 0.5) / (1 + 0.5), rel=0.15)


@pytest.mark.parametrize(
    ("draws", "records", "failed"),
    [
        (NOISE, {}, []),
        (NOISE + [[0], [0], [0], [2]], {}, ["R-hat", "ESS"]),
        (0 * NOISE, {}, ["R-hat", "ESS"]),
        (NOISE, {"divergent__": NOISE.max() == NOISE}, ["Divergences"]),
        (NOISE, {"treedepth__": 0 * NOISE + 10}, ["Tree depth"]),
        (NOISE, {"energy__": NOISE.cumsum(axis=1)}, ["E-BFMI"]),
    ],
)
def test_each_diagnostic_fails_on_its_own_fault(draws, records, failed):
    findings = judge_mixing(mixing(["x"], draws[None])) + judge_moves(HEALTHY | records, 10)
    assert [finding.name for finding in findings if not finding.passed] == failed


def test_a_tail_that_one_chain_keeps_to_itself_has_a_low_ess():
    draws = NOISE.copy()
    draws[0, :450] -= 10
    assert mixing(["x"], draws[None]).ess_tail["x"] < 100


@pytest.mark.parametrize(
    ("bulk", "tail", "r_hat", "failed"),
    [
        (400, 400, 1.01, []),
        (400, 400, 1.011, ["R-hat"]),
        (399, 900, 1, ["ESS"]),
        (900, 399, 1, ["ESS"]),
    ],
)
def test_the_limits_are_those_of_vehtari_and_others(bulk, tail, r_hat, failed):
    table = pd.DataFrame({"ess_bulk": [bulk, 4000], "ess_tail": [tail, 4000], "r_hat": [r_hat, 1]})
    assert [finding.name for finding in judge_mixing(table) if not finding.passed] == failed


@pytest.mark.parametrize(("e_bfmi", "passes"), [(0.25, False), (0.35, True)])
def test_one_chain_with_an_e_bfmi_below_the_limit_fails_the_fit(e_bfmi, passes):
    energy = NOISE.copy()
    energy[2] = lfilter([1], [1, e_bfmi / 2 - 1], NOISE[2])  # an AR(1) has 2 * (1 - phi)
    assert judge_moves(HEALTHY | {"energy__": energy}, 10)[2].passed == passes


@pytest.mark.parametrize(("max_depth", "passes"), [(10, False), (11, True)])
def test_one_draw_at_the_depth_limit_fails_the_fit(max_depth, passes):
    depths = np.where(NOISE.max() == NOISE, 10, 3)
    assert judge_moves(HEALTHY | {"treedepth__": depths}, max_depth)[1].passed == passes


def test_a_lone_chain_whose_spread_changes_has_a_high_r_hat():
    steady, changing = NOISE[0], NOISE[0] * np.repeat([1, 3], 1000)
    r_hat = mixing(["steady", "changing"], np.array([[steady], [changing]])).r_hat
    assert r_hat["steady"] < 1.01 < r_hat["changing"]
