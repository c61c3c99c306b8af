"""Launch links, from the one setting in pyproject.toml: `python -m tools.links` updates the README."""

import re
import tomllib
from typing import Any
from urllib.parse import quote

from timeseries_course.locations import COURSE

README = COURSE / "README.md"
FIRST_LESSON = "00_start_here"
COLAB_FOLDER = "notebooks/colab"


def settings() -> dict[str, Any]:
    return tomllib.loads((COURSE / "pyproject.toml").read_text("utf-8"))


def repository() -> str:
    """The course's GitHub "owner/name", or "" while it has none."""
    name = settings()["tool"]["timeseries-course"]["github"]
    if name and not re.fullmatch(r"[\w.-]+/[\w.-]+", name):
        raise ValueError(f'In pyproject.toml, github must be "owner/name" or empty, not {name!r}.')
    return name


def binder_link(name: str, lesson: str = FIRST_LESSON) -> str:
    page = quote(f"lab/tree/notebooks/{lesson}.ipynb", safe="")
    return f"https://mybinder.org/v2/gh/{name}/HEAD?urlpath={page}"


def colab_link(name: str, lesson: str = FIRST_LESSON) -> str:
    # On the branch that the workflow publishes.
    return (
        f"https://colab.research.google.com/github/{name}/blob/main/{COLAB_FOLDER}/{lesson}.ipynb"
    )


def with_badge(readme: str, name: str) -> str:
    badges = (
        f"[![Launch on Binder](https://mybinder.org/badge_logo.svg)]({binder_link(name)})\n"
        "[![Open in Colab](https://colab.research.google.com/assets/colab-badge.svg)]"
        f"({colab_link(name)})\n"
    )
    return re.sub(r"(<!-- launch -->\n)(\[!\[.*\n)*", rf"\g<1>{badges if name else ''}", readme)


if __name__ == "__main__":
    README.write_text(with_badge(README.read_text("utf-8"), repository()), "utf-8")
