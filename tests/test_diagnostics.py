import numpy as np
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
