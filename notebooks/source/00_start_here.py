# %% [markdown]
# # 00 · Start here
#
# **What makes a time series different from any other column of numbers?**
#
# By the end you will know how the course and its exercises work, whether this machine can run all
# of it, and why the order of the data matters. You need NumPy and linear regression. You need
# nothing about time series or Bayesian statistics.
#
# About 10 minutes.
#
# ## Contents
#
# Up to lesson 17, each ends on something that its method cannot do, and the next one does it.
#
# **Part I. From scratch.** You write each method yourself, on a series of sales.
#
# [01 Moving averages](01_moving_averages.ipynb) ·
# [02 Decomposition](02_decomposition.ipynb) ·
# [03 Autocorrelation](03_autocorrelation.ipynb) ·
# [04 Stationarity](04_stationarity.ipynb) ·
# [05 Autoregression](05_autoregression.ipynb)
#
# **Part II. State-space models in Stan.** You write models in Stan, and find out when a fit is wrong.
#
# [06 A first model](06_first_stan_model.ipynb) ·
# [07 The local level](07_local_level.ipynb) ·
# [08 Trends](08_trend_models.ipynb) ·
# [09 Diagnostics](09_sampler_diagnostics.ipynb) ·
# [10 The Kalman filter](10_kalman_filter.ipynb) ·
# [11 Forecasting with trends](11_forecasting_trends.ipynb) ·
# [12 Seasons](12_seasonality.ipynb)
#
# **Part III. Forecasting in practice.** You compare methods fairly, and forecast your own file.
#
# [13 ETS and ARIMA](13_ets_and_arima.ipynb) ·
# [14 Evaluation](14_forecast_evaluation.ipynb) ·
# [15 Gaps and interventions](15_gaps_and_interventions.ipynb) ·
# [16 Counts](16_counts.ipynb) ·
# [17 Your own data](17_your_own_data.ipynb)
#
# **Part IV. Further topics.** Take these in any order. Each names the lessons that it needs.
#
# [18 ARMA models](18_arma_models.ipynb) ·
# [19 Dynamic regression](19_dynamic_regression.ipynb) ·
# [20 Cycles and spectra](20_cycles_and_spectra.ipynb) ·
# [21 Days and hours](21_days_and_hours.ipynb) ·
# [22 Breaks and regimes](22_breaks_and_regimes.ipynb) ·
# [23 Volatility](23_volatility.ipynb) ·
# [24 Series that move together](24_series_that_move_together.ipynb) ·
# [25 Many series](25_many_series.ipynb) ·
# [26 Combining and learning](26_combining_and_learning.ipynb)
#
# ## Does everything run?
#
# In the notebook, click on the next cell and press Shift+Enter. It runs a small model in **Stan**,
# the language that we use from lesson 06, and holds the result against the exact answer.

# %% tags=["nbval-ignore-output"]
import numpy as np
import pandas as pd

from helpers import check, check_setup, datasets, hint, plot_panels, progress

check_setup()

# %% [markdown]
# If the first three lines begin `ok`, you are ready. A line that says `FAIL` also says what to do. The
# last line is about a second way to run Stan, which no lesson needs.
#
# ## Why order matters
#
# A **time series** is one quantity recorded at regular intervals. Here are two years of weekly
# sales, and below them the very same numbers, shuffled.

# %%
sales = datasets.surface_sales()["sales"]
shuffled = pd.Series(
    np.random.default_rng(1).permutation(sales), sales.index, name="sales"
)
plot_panels(
    {"in order": sales, "shuffled": shuffled},
    alt="In order, sales climb in two waves. Shuffled, the same numbers "
    "jump about at random.",
)

# %% [markdown]
# A pandas Series such as `sales` is an array with a label on each value, here the week. Its `diff`
# method subtracts from each value the one before. Let us see what the shuffle changed.

# %%
both = pd.DataFrame({"in order": sales, "shuffled": shuffled})
measures = {
    "mean": both.mean(),
    "sd": both.std(),
    "typical weekly move": both.diff().abs().mean(),
}
pd.DataFrame(measures).round()

# %% [markdown]
# The mean and the standard deviation (sd) cannot tell the two apart, and neither could a histogram.
# Yet in the real order, guessing that next week will repeat this week is off by about 85 units.
# After the shuffle it is off by about five times as much. All that lets us forecast was in the
# order.

# %% tags=["claim"]
assert np.isclose(*measures["mean"]) and np.isclose(*measures["sd"])
in_order, after_shuffle = measures["typical weekly move"]
assert round(in_order) == 85 and 4.3 < after_shuffle / in_order < 5.7

# %% [markdown]
# ## How exercises work
#
# An exercise has a `...` for you to replace, and a `check` that tries your answer and tells you
# what it found. Later cells never depend on your answer, so you can skip one and come back.
#
# ### Exercise 1: the worst week
#
# Return the largest fall from one value of the NumPy array `y` to the next, as a positive number.
# For `[5, 9, 6, 4]` that is 3, and `y` always has a fall. Run the cell untouched first, then try a
# wrong answer on purpose, such as `y.max() - y.min()`.


# %% tags=["exercise"]
def largest_fall(y):
    # solution
    return -np.diff(y).min()
    # starter: return ...


check("largest_fall", largest_fall)

# %% [markdown]
# When you are stuck, `hint` gives you one more hint each time you run it.

# %%
hint("largest_fall")

# %% [markdown]
# From lesson 06, many answers are whole Stan programs. And each lesson ends with a **case**: a series
# that you have not seen, and a question. How you answer it is up to you, and only the outcome is
# checked.
#
# Some questions have no single answer, and come with ours folded away. Here is one. To test a
# regression you would set aside a random fifth of the rows. Why is that a poor test of a forecast?
#
# <details><summary>Model answer</summary>
#
# Most of the weeks set aside would have known neighbours on both sides, and filling in between two
# neighbours is far easier than going beyond the last one. A fair test sets aside the end of the
# series, and lets the method see only what came before.
#
# </details>
#
# The links at the top of each notebook lead to its solved copy, for when you want to compare or
# only read.
#
# ## Stopping and resuming
#
# Save with Ctrl+S (Cmd+S on a Mac) before you stop. To resume, start JupyterLab as you did today,
# and run this lesson's first cell and the one below. It reads your saved notebooks, and names the
# next exercise. In that lesson, run the first cell: it is all that any exercise needs. To bring back
# everything else, choose Run, Run All Above Selected Cell.

# %% tags=["nbval-ignore-output"]
progress()

# %% [markdown]
# ## Key points
#
# - In a time series, neighbouring values are related, and a forecast is built from that relation.
# - A summary that ignores the order cannot see it.
#
# The weekly jitter makes even the direction of these sales hard to read. [Lesson
# 01](01_moving_averages.ipynb) calms it.
#
# ## Further reading
#
# - Hyndman and Athanasopoulos, *Forecasting: Principles and Practice*, 3rd edition, chapter 1, on
#   what can be forecast. The book is free online, and keeps us company throughout.
# - The course's [glossary](../docs/glossary.md) has the main terms, and the lesson that explains each.
