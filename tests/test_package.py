import ast
import json
import os
import subprocess
import sys
import zipfile
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from helpers import datasets
from timeseries_course.classroom import cli
from timeseries_course.classroom.layout import lay_out
from timeseries_course.locations import COURSE, FOLDER_RECORD
from timeseries_course.stan import worker
from tools import lessons, links

FIRST, SECOND = "notebooks/01_first.ipynb", "notebooks/02_second.ipynb"


@pytest.fixture
def release(tmp_path):
    source = tmp_path / "release"
    (source / "notebooks").mkdir(parents=True)
    (source / FIRST).write_text("first")
    (source / SECOND).write_text("second")
    return source


@pytest.fixture
def home(tmp_path, release):
    folder = tmp_path / "my cöurse"
    lay_out(folder, True, release)
    return folder


def test_an_upgrade_adds_and_updates_but_keeps_work(home, release):
    (home / FIRST).write_text("my answers")
    for name in (FIRST, SECOND, "notebooks/03_third.ipynb"):
        (release / name).write_text("new")
    assert lay_out(home, True, release) == {
        "added": ["notebooks/03_third.ipynb"],
        "updated": [SECOND],
        "merged": [],
        "kept": [FIRST],
    }
    assert lay_out(home, True, release) == {
        "added": [],
        "updated": [],
        "merged": [],
        "kept": [FIRST],
    }
    assert (home / FIRST).read_text() == "my answers" and (home / SECOND).read_text() == "new"


@pytest.mark.parametrize("record", ["", "[]", '{"files": 3}'])
def test_without_its_record_nothing_is_replaced(home, release, record):
    (home / FOLDER_RECORD).write_text(record)
    (release / FIRST).write_text("new")
    assert lay_out(home, True, release)["kept"] == [FIRST]
    assert (home / FIRST).read_text() == "first"


def test_a_renamed_lesson_comes_back_fresh(home, release):
    (home / FIRST).rename(home / "mine.ipynb")
    assert lay_out(home, True, release)["added"] == [FIRST]


@pytest.mark.parametrize(
    ("options", "solved"), [([], len(lessons.SOURCES)), (["--no-solutions"], 0)]
)
def test_init_lays_out_the_course(tmp_path, options, solved):
    cli.main(["init", str(tmp_path), *options])
    cli.main(["init", str(tmp_path)])  # the choice is remembered
    assert len(list(tmp_path.glob("notebooks/**/*.ipynb"))) == len(lessons.SOURCES) + solved
    assert len(list(tmp_path.glob("notebooks/solutions/*"))) == solved
    assert json.loads((tmp_path / FOLDER_RECORD).read_text())["format"] == 1


def test_init_onto_a_file_says_so(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(SystemExit, match="notes"):
        cli.main(["init", str(tmp_path / "notes")])
    assert (tmp_path / "notes").read_text() == "mine"


def test_doctor_fails_without_stan(tmp_path, monkeypatch, capsys):
    (tmp_path / "stanli.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(worker, "_idle", [])
    with pytest.raises(SystemExit, match="1"):
        cli.main(["doctor"])
    assert "Stan is not installed" in capsys.readouterr().out


def test_the_wheel_holds_a_whole_course(tmp_path):
    pip = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, COURSE]
    subprocess.run(pip, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    script = (
        "from helpers import datasets; from timeseries_course.classroom import cli; "
        "cli.main(['init', 'from_wheel']); "
        "assert 'installed' in str(datasets.DATA); "
        "from helpers import check; check('shortfall', 60); "
        "from helpers import picture; picture('sliding_window'); print(datasets.nile().sum())"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "installed")},
        text=True,
    )
    assert "Correct." in said and float(said.split()[-1]) == datasets.nile().sum()
    for pattern in ("notebooks/**/[0-9P][0-9]_*.ipynb", "stan/*.stan", "data/*.csv", "docs/*.md"):
        names = {path.name for path in (tmp_path / "from_wheel").glob(pattern)}
        assert names and names == {p.name for p in COURSE.glob(pattern) if "checkp" not in p.name}


ORDER = ["locations", "writing", "series", "plots", "stan", "statespace", "forecasting"]
ORDER += ["reading", "exercises", "classroom"]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_folder_of_the_machinery_imports_only_those_before_it():
    machinery = COURSE / "timeseries_course"
    for path in set(machinery.rglob("*.py")) - {machinery / "__init__.py"}:
        own = ORDER.index(path.relative_to(machinery).with_suffix("").parts[0])
        for package, folder, *_ in (f"{name}.".split(".") for name in imported_by(path)):
            assert package not in ("helpers", "tools"), path
            assert package != "timeseries_course" or ORDER.index(folder) <= own, (path, folder)


def test_helpers_is_one_flat_folder_and_lessons_import_only_from_its_top():
    assert {path.parent.name for path in (COURSE / "helpers").rglob("*.py")} == {"helpers"}
    for source in lessons.SOURCES:
        text = "\n".join(cell.source for cell in lessons.solved_notebook(source).cells)
        assert "timeseries_course" not in text and "from helpers." not in text, source.name


def test_what_is_imported_is_declared_and_nothing_else():
    files = [*COURSE.glob("helpers/*.py"), *COURSE.glob("timeseries_course/**/*.py")]
    modules = {name.partition(".")[0] for path in files for name in imported_by(path)}
    modules -= {*sys.stdlib_module_names, "helpers", "timeseries_course"}
    modules -= {"stan", "httpstan", "aiohttp"}  # PyStan and its server, which not all machines have
    providers = packages_distributions()
    imported = {canonicalize_name(providers[module][0]) for module in modules}
    listed = map(Requirement, links.settings()["project"]["dependencies"])
    assert imported == {canonicalize_name(one.name) for one in listed if not one.marker}
