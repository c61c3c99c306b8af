"""Test the last lesson's optional part, which downloads a model: `make test-pretrained`.

The lesson runs on without the model, so running to its end proves nothing. No notebook is written.
"""

import importlib.util
import sys

from nbformat.v4 import new_code_cell

from timeseries_course.locations import COURSE
from tools import lessons, notebooks

SOURCE = COURSE / "notebooks" / "source" / "26_combining_and_learning.py"
# The lesson's own function says why, if the model did not load.
PROOF = """
if "Chronos" in scoreboard.dropna().index:
    print(scoreboard.round(3).to_string())
else:
    pretrained(y[:72])
    raise AssertionError("Chronos is not on the scoreboard.")
"""


def main() -> None:
    if importlib.util.find_spec("chronos") is None:
        sys.exit('Chronos is not installed. Run: pip install ".[pretrained]"')
    notebook = lessons.solved_notebook(SOURCE, claims=True)
    notebook.cells.append(new_code_cell(PROOF))
    executed = notebooks.execute(notebook, lessons.solved_path(SOURCE).parent)
    print(executed.cells[-1].outputs[0].text)


if __name__ == "__main__":
    main()
