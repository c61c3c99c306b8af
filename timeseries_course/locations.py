"""Where the course keeps its files, and where the learner keeps theirs."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the files inside the package. A checkout has them beside it.
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parent
DATA = COURSE / "data"
STAN = COURSE / "stan"
# In a learner's folder. It says what we wrote there, so that we can tell what has been changed.
FOLDER_RECORD = ".timeseries-course.json"


def work_folder() -> Path:
    """The learner's folder that we are inside of, or else `work`."""
    here = Path.cwd()
    return next(
        (one for one in (here, *here.parents) if (one / FOLDER_RECORD).is_file()), Path("work")
    )


def stan_folders() -> list[Path]:
    """The stan/ beside the notebooks that are running, which the learner may edit, then ours."""
    here = Path.cwd()
    beside = [place.parent / "stan" for place in (here, here.parent) if place.name == "notebooks"]
    return [*beside, STAN]
