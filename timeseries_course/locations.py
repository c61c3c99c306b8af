"""Where the course keeps its files."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the files inside the package. A checkout has them beside it.
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parent
DATA = COURSE / "data"
STAN = COURSE / "stan"


def stan_folders() -> list[Path]:
    """The stan/ beside the notebooks that are running, which the learner may edit, then ours."""
    here = Path.cwd()
    beside = [place.parent / "stan" for place in (here, here.parent) if place.name == "notebooks"]
    return [*beside, STAN]
