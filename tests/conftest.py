import pytest
from hypothesis import settings

from helpers import SetupError
from timeseries_course.stan.pystan_cache import require_pystan

settings.register_profile("course", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("course")


def pytest_runtest_setup(item):
    if item.get_closest_marker("pystan"):
        try:
            require_pystan()
        except SetupError as absent:
            pytest.skip(str(absent))


@pytest.fixture
def on_stanli(monkeypatch):
    """For a test of so many programs that compiling them all would take hours."""
    monkeypatch.delenv("TIMESERIES_COURSE_ENGINE", raising=False)
