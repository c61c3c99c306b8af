"""Check that requirements.txt installs from wheels alone everywhere: `python -m tools.platforms`.

It needs uv, and installs nothing.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass

from packaging.requirements import Requirement

from timeseries_course.locations import COURSE

PYTHONS = ["3.11", "3.12", "3.13", "3.14"]


@dataclass(frozen=True)
class Platform:
    target: str  # uv's name for it
    system: str
    machine: str
    macos: int = 0

    def markers(self, python: str) -> dict[str, str]:
        return {
            "sys_platform": self.system,
            "os_name": "nt" if self.system == "win32" else "posix",
            "platform_machine": self.machine,
            "platform_version": f"Darwin Kernel Version {self.macos + 9}.0" if self.macos else "",
            "python_version": python,
            "python_full_version": f"{python}.9",
        }


PLATFORMS = {
    "Linux, x86-64": Platform("x86_64-manylinux_2_28", "linux", "x86_64"),
    "Linux, Arm": Platform("aarch64-manylinux_2_28", "linux", "aarch64"),
    "Windows, x86-64": Platform("x86_64-pc-windows-msvc", "win32", "AMD64"),
}
for version in (12, 13, 14):
    PLATFORMS[f"macOS {version}, Intel"] = Platform(
        "x86_64-apple-darwin", "darwin", "x86_64", version
    )
    PLATFORMS[f"macOS {version}, Arm"] = Platform(
        "aarch64-apple-darwin", "darwin", "arm64", version
    )


def pins(platform: Platform, python: str) -> dict[str, str]:
    """The exact version of each package that pip would install there."""
    lines = (COURSE / "requirements.txt").read_text("utf-8").splitlines()
    wanted = [Requirement(line) for line in lines if "==" in line]
    return {
        one.name: f"{one.name}{one.specifier}"
        for one in wanted
        if one.marker is None or one.marker.evaluate(platform.markers(python))
    }


def obstacle(platform: Platform, python: str) -> str:
    """What uv says stands in the way of installing, or nothing."""
    with tempfile.TemporaryDirectory() as empty:
        command = ["uv", "pip", "install", "--dry-run", "--quiet", "--target", empty]
        command += ["--only-binary=:all:", "--python-platform", platform.target]
        command += ["--python-version", f"{python}.9", *pins(platform, python).values()]
        environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{platform.macos or 14}.0"}
        outcome = subprocess.run(command, env=environment, capture_output=True, text=True)
    return outcome.stderr if outcome.returncode else ""


if __name__ == "__main__":
    failed = False
    for name, platform in PLATFORMS.items():
        for python in PYTHONS:
            engines = "both engines" if "pystan" in pins(platform, python) else "stanli"
            problem = obstacle(platform, python)
            failed = failed or bool(problem)
            print(f"{name}, Python {python}: {problem or engines}", flush=True)
    sys.exit(failed)
