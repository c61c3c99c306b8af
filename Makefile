PYTHON ?= python3
BENCH_PYTHON ?= python3.12
CONDA ?= conda
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

QUIET := TQDM_DISABLE=1 OPENBLAS_NUM_THREADS=1
PYTEST := pytest -n 2 --dist loadscope -q
NBVAL := --nbval --nbval-current-env --nbval-sanitize-with tests/nbval.cfg
LESSONS := $(wildcard notebooks/*.ipynb notebooks/solutions/*.ipynb)
PART_ONE := $(wildcard notebooks/0[1-5]_*.ipynb notebooks/solutions/0[1-5]_*.ipynb)

.PHONY: lab test test-cmdstan check lint notebooks links site bench

lab: .venv/learner
	$(BIN)/jupyter lab notebooks/00_start_here.ipynb --ServerApp.root_dir=. $(LAB_OPTIONS)

test: lint
	$(QUIET) $(BIN)/timeseries-course compile --jobs 2
	$(QUIET) $(BIN)/$(PYTEST) $(NBVAL) tests $(LESSONS)

IN_CONDA := $(QUIET) $(CONDA) run -p "$(CURDIR)/.venv-conda" env TIMESERIES_COURSE_ENGINE=cmdstan
test-cmdstan: .venv-conda/ready
	$(IN_CONDA) .venv-conda/bin/timeseries-course compile --jobs 2
	$(IN_CONDA) .venv-conda/bin/$(PYTEST) $(NBVAL) tests/test_sample.py notebooks/solutions

.venv-conda/ready: environment.yml
	$(CONDA) env create -y -q -p "$(CURDIR)/.venv-conda" -f environment.yml
	.venv-conda/bin/python -m pip install --quiet pytest-xdist hypothesis
	@touch $@

check: lint
	$(QUIET) $(BIN)/$(PYTEST) $(NBVAL) -m "not stan" tests $(PART_ONE)

lint: .venv/author
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: .venv/author
	$(BIN)/python -m tools.notebooks

links: .venv/learner
	$(BIN)/python -m tools.links

site: .venv/site
	$(BIN)/python -m tools.site

# In an environment of its own: the rivals need Python 3.12, and hold NumPy back.
bench: .venv-bench/ready
	PATH="$(CURDIR)/.venv-bench/bin:$$PATH" python -m tools.bench $(ONLY)

.venv-bench/ready: pyproject.toml
	$(BENCH_PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet -e ".[bench]"
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("The course needs Python 3.11 or later. Name one: make lab PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/learner: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	@touch $@

.venv/site: tools/requirements-site.txt .venv/learner
	$(BIN)/python -m pip install --quiet -r $<
	@touch $@

.venv/author: tools/requirements-dev.txt .venv/learner
	$(BIN)/python -m pip install --quiet -r $<
	@touch $@
