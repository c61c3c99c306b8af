"""What either engine is asked to do."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

CGROUP = Path("/sys/fs/cgroup")
# Where a container's share of the processor is written, in the newer layout and in the older.
QUOTA_FILES = [["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]]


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
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    allowed = [cores or 1, float(os.environ.get("CPU_LIMIT") or "inf")]  # set by JupyterHub
    for files in QUOTA_FILES:
        with contextlib.suppress(OSError, ValueError):  # not a container, or the quota is "max"
            quota, period = " ".join((CGROUP / name).read_text() for name in files).split()
            if int(quota) > 0:
                allowed.append(int(quota) / int(period))
    return max(1, round(min(allowed)))
