"""`practise`: a problem set for someone who has no class."""

import html
import os
from pathlib import Path
from urllib.parse import quote

from timeseries_course.locations import work_folder
from timeseries_course.plots.figure import in_notebook


def practise(name: int | str, folder: str | Path | None = None) -> None:
    """Make your own copy of a problem set, and say where it is. Earlier work in it is kept.

    Parameters
    ----------
    name
        The set's number, or "contest", or the path of a set of your own.
    folder
        Where to put it. By default, inside your work folder. Name a new one to get new data.
    """
    # This imports nbformat, which would add a second to the first cell of every lesson.
    from timeseries_course.classroom.marking.assigning import ALONE, assign, find_set

    place = Path(folder).expanduser() if folder else work_folder() / find_set(str(name)).stem
    notebook, _ = assign(str(name), [{"id": ALONE}], place, alone=True)
    said = "Open {} in JupyterLab. Its last cell marks your answers."
    if not in_notebook():
        print(said.format(notebook))
        return
    from IPython.display import display

    address = quote(Path(os.path.relpath(notebook)).as_posix())
    link = f'<a href="{address}">{html.escape(notebook.name)}</a>'
    display({"text/html": said.format(link), "text/plain": said.format(notebook)}, raw=True)
