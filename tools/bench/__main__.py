"""`python -m tools.bench [section ...]` measures, and rewrites the tables in docs."""

import importlib
import os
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

if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"No section {', '.join(unknown)}. Choose from {', '.join(SECTIONS)}.")
    for section in sys.argv[1:] or SECTIONS:
        result = importlib.import_module(f"tools.bench.{section}").measure()
        tables = result if isinstance(result, dict) else {section: result}
        for name, rows in tables.items():
            publish(name, rows)
