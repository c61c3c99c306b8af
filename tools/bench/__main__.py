"""`python -m tools.bench [section ...]` measures, and rewrites the tables in docs."""

import importlib
import os
import subprocess
import sys

from tools.bench.report import publish

SECTIONS = [
    "editing",
    "lessons",
    "speed",
    "scaling",
    "forecasting",
    "accuracy",
    "hard",
    "known",
    "tables",
]


def measure(section: str) -> None:
    result = importlib.import_module(f"tools.bench.{section}").measure()
    tables = result if isinstance(result, dict) else {section: result}
    for name, rows in tables.items():
        publish(name, rows)


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"No section {', '.join(unknown)}. Choose from {', '.join(SECTIONS)}.")
    sections = sys.argv[1:] or SECTIONS
    if len(sections) == 1:
        measure(sections[0])
    else:
        # A process for each, or one section's idle workers would count in the next one's memory.
        for section in sections:
            subprocess.run([sys.executable, "-m", "tools.bench", section], check=True)
