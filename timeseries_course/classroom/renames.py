"""Where the modules that were once in `helpers` are now, for code that users have saved."""

import re

RENAMES = {
    "helpers.series.as_history": "helpers.as_history",
    "helpers.classroom.marking": "timeseries_course.classroom.marking",
    "helpers.forecasts": "timeseries_course.series.result",
    "helpers.frequency": "timeseries_course.series.dates",
    "helpers.kalman": "timeseries_course.statespace.kalman",
    "helpers.locations": "timeseries_course.locations",
    "helpers.plots": "timeseries_course.plots",
    "helpers.reading": "timeseries_course.reading",
    "helpers.sampling": "timeseries_course.stan",
    "helpers.series": "timeseries_course.series.checking",
    "helpers.state_spaces": "timeseries_course.statespace.models",
    "helpers.structural": "timeseries_course.statespace",
}
OLD_PATH = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, RENAMES))})\b")


def with_todays_imports(code: str) -> str:
    """Python code with each old path replaced, and with every line where it was."""
    return OLD_PATH.sub(lambda old: RENAMES[old[0]], code)
