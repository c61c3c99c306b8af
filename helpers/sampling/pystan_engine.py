"""Everything that is particular to PyStan 3.

`stan.build` and `sample` talk to PyStan's back end, httpstan, through a web server with no
password, which anyone on a shared machine could use. This module calls that back end directly.
`build` and `run` execute in the worker process, in a scratch folder, and import no `helpers`.
"""

import asyncio
import gzip
import json
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

NAME = "PyStan"
MODEL = "models/program"
# No debugging symbols and no warnings: they cost half a gigabyte and pages of noise.
COMPILER_FLAGS = ["-O2", "-std=c++17", "-g0", "-w"]


def stanc() -> Path:
    return Path(str(files("httpstan") / "stanc"))


def identity() -> str:
    """What a compiled program depends on. It links to this very copy of httpstan."""
    return f"{stanc().resolve()} {version('httpstan')} {sysconfig.get_config_var('SOABI')}"


def missing_tools() -> list[str]:
    commands = [os.environ.get(name) or sysconfig.get_config_var(name) for name in ("CC", "CXX")]
    missing = [command.split()[0] for command in commands if not shutil.which(command.split()[0])]
    has_headers = Path(sysconfig.get_path("include"), "Python.h").exists()
    return missing if has_headers else [*missing, "Python.h"]


def build(source: Path, folder: Path) -> None:
    """Compile `source` and leave the result in `folder`."""
    import httpstan.models

    def translate(_: str, name: str) -> tuple[str, str]:
        # httpstan's own call gives stanc one second, which a busy machine overruns.
        subprocess.run([stanc(), f"--name={name}", "--o=program.hpp", source.name], check=True)
        return Path("program.hpp").read_text("utf-8"), ""

    httpstan.compile.compile = translate
    httpstan.models.calculate_model_name = lambda _: MODEL
    httpstan.cache.model_directory = lambda _: folder
    httpstan.build_ext.HTTPSTAN_DEBUG = True  # or it hides the compiler's message on failure
    os.environ["LDFLAGS"] = os.environ.get("LDFLAGS", "") + " -Wl,-S"  # a tenth of the disk space
    flags = COMPILER_FLAGS + _thrift(source.read_text("utf-8"))
    asyncio.run(httpstan.models.build_services_extension_module("", flags))


def _thrift(program: str) -> list[str]:
    """Have g++ collect its garbage often enough to stay within Binder's memory."""
    if sys.platform != "linux":
        return []
    if "matrix" in program:  # matrix algebra takes 0.4 GB more, so it is worth a slower build
        return ["--param=ggc-min-expand=5", "--param=ggc-min-heapsize=700000"]
    return ["--param=ggc-min-expand=30"]


def run(
    folder: Path, data: dict[str, Any], settings: dict[str, Any], report: Callable[[int, int], None]
) -> tuple[list[str], np.ndarray]:
    """Stan's column names, and its draws as (chain, draw, column)."""
    import httpstan.services_stub

    httpstan.cache.model_directory = lambda _: folder
    httpstan.cache.fit_path = lambda name: Path(name).resolve()  # scratch, so no fit is cached
    httpstan.services_stub.executor = ProcessPoolExecutor(
        settings["workers"], multiprocessing.get_context("fork")
    )

    async def run_chain(chain: int) -> None:
        def on_message(message: bytes) -> None:
            for iteration in re.findall(rb"Iteration:\s+(\d+) /", message):
                report(chain, int(iteration))

        await httpstan.services_stub.call(
            "stan::services::sample::hmc_nuts_diag_e_adapt",
            MODEL,
            f"chain{chain}",
            on_message,
            data=data,
            init=settings["init"][chain],
            chain=chain + 1,
            random_seed=settings["seed"],
            num_warmup=settings["warmup"],
            num_samples=settings["draws"],
            delta=settings["adapt_delta"],
            max_depth=settings["max_depth"],
            refresh=50,
        )

    async def run_chains() -> None:
        await asyncio.gather(*map(run_chain, range(settings["chains"])))

    asyncio.run(run_chains())
    chains = [_read_chain(Path(f"chain{chain}")) for chain in range(settings["chains"])]
    return chains[0][0], np.stack([draws for _, draws in chains])


def _read_chain(path: Path) -> tuple[list[str], np.ndarray]:
    draws = []
    with gzip.open(path) as messages:
        for message in messages:
            if b'"topic":"sample","values":{' in message:
                draw = json.loads(message)["values"]
                draws.append(np.fromiter(draw.values(), float))
    return list(draw), np.array(draws)
