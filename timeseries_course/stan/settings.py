"""What either engine is asked to do."""

import os
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Settings:
    seed: int
    chains: int
    warmup: int
    draws: int
    adapt_delta: float
    max_depth: int
    cores: int
    starts: list[dict[str, np.ndarray]]  # for each chain; Stan draws any value that is left out


def available_cores() -> int:
    """The cores that we may use, which in a container can be far fewer than the machine has."""
    from joblib import cpu_count  # slow to import, and Part I never needs it

    share = float(os.environ.get("CPU_LIMIT") or "inf")  # set by JupyterHub
    return max(1, round(min(cpu_count(), share)))
