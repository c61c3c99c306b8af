"""Launch links, from the one setting in pyproject.toml: `python -m tools.links` updates the README."""

import re
import tomllib
from urllib.parse import quote

from helpers.locations import COURSE

README = COURSE / "README.md"
FIRST_LESSON = "notebooks/00_start_here.ipynb"


def repository() -> str:
    """The course's GitHub "owner/name", or "" while it has none."""
    settings = tomllib.loads((COURSE / "pyproject.toml").read_text("utf-8"))
    name = settings["tool"]["timeseries-course"]["github"]
    if name and not re.fullmatch(r"[\w.-]+/[\w.-]+", name):
        raise ValueError(f'In pyproject.toml, github must be "owner/name" or empty, not {name!r}.')
    return name


def binder_link(name: str, notebook: str = FIRST_LESSON) -> str:
    return (
        f"https://mybinder.org/v2/gh/{name}/HEAD?urlpath={quote(f'lab/tree/{notebook}', safe='')}"
    )


def with_badge(readme: str, name: str) -> str:
    badge = f"[![Launch on Binder](https://mybinder.org/badge_logo.svg)]({binder_link(name)})\n"
    return re.sub(r"(<!-- launch -->\n)(\[!\[.*\n)?", rf"\g<1>{badge if name else ''}", readme)


if __name__ == "__main__":
    README.write_text(with_badge(README.read_text("utf-8"), repository()), "utf-8")
