"""The `timeseries-course` command."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor

from helpers.sampling.cache import compiled
from helpers.sampling.errors import SetupError, StanError
from helpers.sampling.program import load_program, program_names


def compile_programs(jobs: int) -> None:
    programs = [load_program(name) for name in program_names()]
    with ThreadPoolExecutor(jobs) as pool:
        for program, _ in zip(programs, pool.map(compiled, programs)):
            print(f"ready  {program.name}", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("timeseries-course")
    commands = parser.add_subparsers(dest="command", required=True)
    compiler = commands.add_parser("compile", help="build every Stan program ahead of time")
    compiler.add_argument("--jobs", type=int, default=1, help="at once, each using up to 1.6 GB")
    options = parser.parse_args(arguments)
    try:
        compile_programs(max(1, options.jobs))
    except (SetupError, StanError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
