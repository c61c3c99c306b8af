import doctest
import importlib
import inspect
import itertools
import pkgutil
import re

import pytest

import helpers
import timeseries_course
from helpers import datasets

PACKAGES = [helpers, timeseries_course]
PUBLIC = {name: getattr(helpers, name) for name in helpers.__all__}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}
FUNCTIONS["Forecast"] = helpers.Forecast
FUNCTIONS["Forecast.plot"] = helpers.Forecast.plot
for name, function in inspect.getmembers(datasets, inspect.isfunction):
    if function.__module__ == datasets.__name__ and not name.startswith("_"):
        FUNCTIONS[f"datasets.{name}"] = function


def modules_with_examples():
    """Found without importing them, since an engine's module may need what is not installed."""
    found = (pkgutil.walk_packages(one.__path__, f"{one.__name__}.") for one in PACKAGES)
    for module in itertools.chain(*found):
        if ">>>" in module.module_finder.find_spec(module.name).loader.get_source(module.name):
            yield module.name


def explained(docstring):
    """The names that head an indented explanation in the Parameters section."""
    section = docstring.partition("Parameters\n----------\n")[2]
    section = re.split(r"^\w.*\n-{3,}$", section, flags=re.MULTILINE)[0]
    headings = re.findall(r"^([\w*][\w*, ]*)(?::.*)?\n +\S", section, flags=re.MULTILINE)
    return {name.strip(" *") for heading in headings for name in heading.split(",")}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_parameter_is_explained(name):
    docstring = inspect.getdoc(FUNCTIONS[name])
    assert docstring
    assert explained(docstring) == set(inspect.signature(FUNCTIONS[name]).parameters) - {"self"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_signature_is_short(name):
    signature = inspect.signature(FUNCTIONS[name])
    assert [str(each) for each in signature.parameters.values() if len(str(each)) > 72] == []
    assert len(str(signature)) <= 450


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_the_examples_are_right(name, monkeypatch):
    monkeypatch.setenv("TQDM_DISABLE", "1")
    monkeypatch.setattr(
        "IPython.display.display", lambda shown, raw=False, **_: raw or print(shown)
    )
    options = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    results = doctest.testmod(importlib.import_module(name), optionflags=options, verbose=False)
    assert results.failed == 0
