# The whole course with CmdStan and its compiler, for machines where PyStan has no build.
name: timeseries-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - cmdstan>=2.35
  - cmdstanpy>=1.2
  - arviz-stats>=0.7
  - beautifulsoup4
  - filelock
  - ipywidgets
  - jupyterlab
  - jupytext
  - matplotlib-base
  - nbval
  - numpy>=2
  - openpyxl
  - pandas>=2.2
  - platformdirs
  - psutil
  - scipy
  - statsmodels>=0.15
  - tqdm
  - pip
  - pip:
      - -e .
variables:
  # pip adds PyStan where it can, but the compiler here is set up for CmdStan.
  TIMESERIES_COURSE_ENGINE: cmdstan
