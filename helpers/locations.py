"""Where the course keeps its files."""

from pathlib import Path

COURSE = Path(__file__).resolve().parent.parent
DATA = COURSE / "data"
STAN = COURSE / "stan"
