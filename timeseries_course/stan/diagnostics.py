"""Whether a fit can be trusted. Lesson 09 explains each diagnostic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MAX_R_HAT = 1.01
MIN_ESS = 400
MIN_E_BFMI = 0.3


@dataclass(frozen=True)
class Finding:
    name: str
    passed: bool
    measured: str
    meaning: str  # of a failure

    @property
    def problem(self) -> str:
        return f"{self.name}: {self.measured}. {self.meaning}"

    def __str__(self) -> str:
        line = f"  {'ok  ' if self.passed else 'FAIL'}  {self.name:<12} {self.measured}"
        return line if self.passed else f"{line}. {self.meaning}"


def mixing(labels: list[str], draws: np.ndarray) -> pd.DataFrame:
    """ESS and R-hat of draws shaped (quantity, chain, draw). NaN for one that never moves."""
    # Not stanli's estimator, whose tail ESS is far too high when a chain never visits a tail.
    from arviz_stats.base import array_stats  # slow to import, and Part I never needs it

    table = pd.DataFrame(np.nan, labels, ["ess_bulk", "ess_tail", "r_hat"])
    moves = np.isfinite(draws).all(axis=(1, 2)) & (draws != draws[:, :1, :1]).any(axis=(1, 2))
    if moves.any():
        draws = draws[moves]
        half = draws.shape[2] // 2
        # A lone chain can still be compared with itself.
        chains = draws if draws.shape[1] > 1 else draws[:, 0, : 2 * half].reshape(-1, 2, half)
        with np.errstate(all="ignore"):
            table.loc[moves, "ess_bulk"] = array_stats.ess(draws, method="bulk")
            table.loc[moves, "ess_tail"] = array_stats.ess(draws, method="tail", prob=(0.05, 0.95))
            table.loc[moves, "r_hat"] = array_stats.rhat(chains)
    return table


def judge_mixing(table: pd.DataFrame) -> list[Finding]:
    """R-hat and ESS, from a `mixing` table."""
    r_hat = table.r_hat.fillna(np.inf)
    ess = table[["ess_bulk", "ess_tail"]].fillna(0).min(axis=1)
    return [
        Finding(
            "R-hat",
            r_hat.max() <= MAX_R_HAT,
            f"worst {r_hat.max():.3f}, for {r_hat.idxmax()}",
            f"Above {MAX_R_HAT}, the chains disagree.",
        ),
        Finding(
            "ESS",
            ess.min() >= MIN_ESS,
            f"least {int(ess.min())}, for {ess.idxmin()}",
            f"Below {MIN_ESS}, the draws are too alike to summarise.",
        ),
    ]


def judge_moves(sampler: dict[str, np.ndarray], max_depth: int) -> list[Finding]:
    """The other three, from the sampler's own records, each shaped (chain, draw)."""
    total = sampler["divergent__"].size
    divergent = int(sampler["divergent__"].sum())
    cut_short = int((sampler["treedepth__"] >= max_depth).sum())
    energy = sampler["energy__"]
    e_bfmi = np.min(np.mean(np.diff(energy) ** 2, axis=1) / np.var(energy, axis=1))
    return [
        Finding(
            "Divergences",
            divergent == 0,
            f"{divergent} of {total} draws",
            "The sampler may have missed part of the posterior.",
        ),
        Finding(
            "Tree depth",
            cut_short == 0,
            f"{cut_short} of {total} draws at the limit",
            "The sampler's moves were cut short.",
        ),
        Finding(
            "E-BFMI",
            e_bfmi >= MIN_E_BFMI,
            f"least {e_bfmi:.2f}",
            f"Below {MIN_E_BFMI}, the sampler is slow to reach the tails.",
        ),
    ]
