# %% [markdown]
# # 17 · Your own data
#
# **What will your series do next, and how far should anyone trust your answer?**
#
# In this lesson you read a file of your own, and forecast it. You test the forecast, use it to make
# a decision, and save it. You need [lesson 12](12_seasonality.ipynb) on seasons,
# [lesson 14](14_forecast_evaluation.ipynb) on backtests, and
# [lesson 15](15_gaps_and_interventions.ipynb) on gaps and level shifts.

# %% [markdown]
# ## Part 1: Are the data right?
#
# You need a file with a table of dates and values. It may be an Excel file (`.xlsx`), or a text
# file (`.csv` or `.tsv`). The values may be monthly, weekly, daily or hourly, for example. The file
# may hold one series or many.
#
# 1. Drag the file into JupyterLab's list of files, beside this notebook. (If you use Google Colab,
#    drag it into the list called Files.)
# 2. Change the last four lines of the next cell. The last line should look like
#    `y = read_series("sales.csv")`, with the name of your file.
# 3. Run the cell. If it fails, fix that first, because all the later cells need `y`.
#
# If you change nothing, the lesson uses an example file: the monthly numbers of car drivers who were
# killed or seriously injured in Great Britain, from lesson 15. The lesson asks you questions about
# *your* series. The hidden text called "Our answer" is always about the *example*.

# %%
from pathlib import Path

import numpy as np
import pandas as pd

from helpers import (
    Forecast,
    acf,
    axes,
    backtest,
    check,
    datasets,
    forecast,
    hint,
    periods_of,
    picture,
    plot_correlations,
    plot_forecast,
    plot_series,
    read_series,
    seasonal_naive,
    show,
    spell,
)

# Forget any earlier series and its forecasts, in case the read below fails.
y, result, many = None, None, None

unit = "people a month"  # what your values measure
horizon = 12  # how many steps ahead (months, days, hours) you need to forecast
holidays = None  # or a country's code, such as "US", to use its public holidays
y = read_series(datasets.DATA / "seatbelts.csv", column="drivers")

# %% [markdown]
# Here is the plan of the lesson. The grey arrows are the main route. The orange arrows show what to do
# when a check fails.

# %%
picture("file_to_decision")

# %% [markdown]
# ### Check what was read
#
# `read_series` returns a Series, with the oldest date first and NaN in each gap. If your file could
# be read in two ways, `read_series` stops with a message that tells you what to add to the call.
# These are the most common additions, and [the page on files](../docs/files.md) lists the others.
#
# | If your file has | Add |
# |---|---|
# | several columns of numbers | `column="units"`, with the heading of your column |
# | many series, and you want one | `where={"Store": 1}` |
# | many series, and you want them all | `by="Store"`, which gives a table with a column for each |
# | a row for each sale | `total="D"`, which adds up each day |
# | a code for "no value", such as −200 | `missing=[-200]` |
#
# A file can be read without an error, and still be read wrongly. So `read_series` also writes a
# report.

# %%
print(y.attrs["reading"])  # attrs is a dictionary of notes about y
print(f"To forecast: {horizon} steps, in {unit}.")

all_series = None
if isinstance(y, pd.DataFrame):  # y is a table if you read many series
    all_series = y
    largest = all_series.sum().idxmax()  # the column with the largest sum
    y = all_series[largest]
    print(f"Parts 1 and 2 use only the series with the largest sum, {largest}.")

# %% [markdown]
# Open your file, and compare it with the report:
#
# - Are the first date, the last date and the number of values right?
# - Is the frequency right? That is the time from one value to the next. `MS` means months, `W`
#   weeks, `D` days and `h` hours. `B` and `C` mean working days only.
# - Was any row left out that should have been kept?
# - If your file has no row for a date, is that value unknown, or is it zero? The report counts
#   such dates in "Periods with no value". If they are zeros, you will correct them at the end of
#   Part 1.
#
# ### Look at the series
#
# The next cell plots the series, and lists its three largest changes, whether up or down.

# %%
plot_series(
    y,
    alt="The whole series against time. Look for a trend, a season, level "
    "shifts and outliers.",
)
sizes = y.diff().abs()
# nlargest(3) keeps the three largest, and to_frame displays them as a table.
sizes.nlargest(3).round(2).to_frame("size of the change")

# %% [markdown]
# Does your series have a trend, a season, or a sudden level shift? Does it have an outlier (lesson
# 16), which is a value far from those around it? Check the last value with special care. If the
# file was saved in the middle of a month, that month's total is too low. A forecast depends
# strongly on the last value.
#
# <details><summary>Our answer</summary>
#
# The example has a yearly season, with a peak near December. Its level falls in 1974, and again in
# 1983. The three largest changes are all falls from December to January. So they are part of the
# season, and they are not errors.
#
# </details>

# %% tags=["claim"]
assert (sizes.nlargest(3).index.month == 1).all()
assert (y.diff()[sizes.nlargest(3).index] < 0).all()
assert y.groupby(y.index.month).mean().idxmax() == 12
yearly = y.groupby(y.index.year).mean()
assert set(yearly.diff().nsmallest(2).index) == {1974, 1983}

# %% [markdown]
# ### Finding wrong values
#
# In a long series, you may not see a wrong value in the plot. We need a rule. A value that is much
# too high makes two large changes: a rise, and then a fall. So we look for unusually large changes.
#
# The top panel below shows a simulated series, in which we have added an error to one value. The
# bottom panel shows the changes, with two kinds of limit. The orange limits are 4 sds from the mean
# change. The blue limits use medians.

# %%
picture("one_wrong_value")

# %% [markdown]
# **Try it.** With an error of 0, the two kinds of limit are almost the same. Now make the error
# larger. It increases the sd, so the orange limits move outwards, and in this short series no
# change ever crosses them. The blue limits hardly move, and both large changes cross them.
#
# Here is how to compute the blue limits. In this small series, the value 56 is wrong.
#
# | Value | 10 | 12 | 15 | 16 | 56 | 21 | 23 | 27 |
# |---|---|---|---|---|---|---|---|---|
# | Change | | 2 | 3 | 1 | 40 | −35 | 2 | 4 |
# | Distance from the median change | | 0 | 1 | 1 | 38 | 37 | 0 | 2 |
#
# The median change is 2. The median of the distances is 1, and we call this the **median distance**.
# (Many books call it the median absolute deviation.) It measures the spread, as an sd does. But it
# would still be 1 if the wrong value were 5,600. Two distances are more than 6 times the median
# distance, so we should check those two changes.
#
# ### Exercise 1: find the suspicious changes
#
# `changes` is a NumPy array. Return an array of the same length, which is `True` for each change whose
# distance is more than `limit` times the median distance, and `False` for the others.


# %% tags=["exercise"]
def suspects(changes, limit):
    # solution
    distance = np.abs(changes - np.median(changes))
    return distance > limit * np.median(distance)
    # starter: return ...


check("suspects", suspects)

# %% [markdown]
# When your function passes, remove the `#` from the last line below, and run the cell. It lists the
# suspicious changes in your series. For the example, the list is empty.
#
# - If it lists two neighbouring dates, check the value at the first of them.
# - If the changes come at the same time in every week or year, they are probably the season.
# - If most of your changes are 0, the median distance is 0 too. The rule then lists all the
#   changes that are not 0, so use your plot instead.

# %%
changes = y.diff().dropna()
# changes[suspects(changes.to_numpy(), 6)]

# %% tags=["claim"]
assert not suspects(changes.to_numpy(), 6).any()
for wrong in (56, 5600):
    small = np.diff([10, 12, 15, 16, wrong, 21, 23, 27])
    assert np.median(small) == 2 and np.median(np.abs(small - 2)) == 1
    assert list(np.flatnonzero(suspects(small, 6))) == [3, 4]

# %% [markdown]
# ### Correct what you know to be wrong
#
# You may know things that no method can know. Perhaps a value is a typing error, or the early years
# are from before the company doubled in size. Remove the `#` from any line that you need, and put
# in your own dates. Write each date in the same form as in the table of largest changes. If a date
# is not in `y`, Python stops with a `KeyError`, and changes nothing.

# %%
# y = y.fillna(0)  # put 0 in every gap, if a date with no row means zero
# y.loc[["1980-06-01"]] = np.nan  # a list of dates whose values are wrong
# y = y.loc["1975":]  # keep only the years that are like the present
# y = y.iloc[:-1]  # remove the last value, if its month or day is not over

# %% [markdown]
# To undo a correction, run the lesson again from the top. If you read many series, these lines change
# only `y`. Part 3 uses the table `all_series`, so repeat each line with `all_series` in place of `y`.
# For a wrong value, also name its column: `all_series.loc[["1980-06-01"], "Leeds"] = np.nan`.
#
# *This is a good place to stop.*

# %% [markdown]
# ## Part 2: Is our forecast better than a simple one?
#
# ### Choose strong baselines
#
# In lesson 14, every model looked excellent beside seasonal naive. But a baseline that also allowed
# for growth was about as good as three of the models. We do not know which baseline suits your
# series, so we make several.
#
# Each baseline repeats earlier values, and its lag says how far back it looks. `periods_of` lists
# the periods of the seasons that your series could have, with the shortest first. For daily data,
# these are 7 and 365.25. We then use the lags 1, 7 and 364, because 364 days ago was the same day
# of the week.

# %%
periods = periods_of(y.index)
lags = [1]  # repeating the value of 1 step back is the naive forecast
for period in periods:
    shortest = round(periods[0])
    # // divides and rounds down. For example, 365.25 // 7 is 52 whole weeks.
    repeats = max(1, int(period // shortest))
    lag = repeats * shortest
    if len(y) >= 1.5 * lag + 2:  # only if the series is long enough to test it
        lags.append(lag)
longest = lags[-1]
print("The baselines look back by", lags)

# %% [markdown]
# As in lesson 14, a method is a function that takes the past and a horizon, and returns paths. We
# make one method for each lag. One more method allows for growth. If a month is usually 24 higher
# than it was a year earlier, this method adds 24 to last year's value.


# %%
def repeating(lag):  # makes the method for one lag
    def method(past, steps):
        return seasonal_naive(past, steps, period=lag).draws

    return method  # a function can return another function


def with_growth(past, steps):
    slope = past.diff(longest).mean() / longest  # the mean rise at each time
    line = slope * np.arange(len(past) + steps)  # for the past and the future
    detrended = past - line[:-steps]
    paths = seasonal_naive(detrended, steps, period=longest).draws
    return paths + line[-steps:]  # add the line again


baselines = {}
for lag in lags:
    baselines[f"{lag} back"] = repeating(lag)
baselines[f"{longest} back, with growth"] = with_growth

# %%
lines = {}
for name, method in baselines.items():
    lines[name] = method(y, horizon).mean(axis=0)  # the mean of the paths
plot_forecast(
    y.iloc[-4 * horizon :],  # only the most recent values
    lines=lines,
    alt="The most recent values, followed by each baseline's forecast.",
)

# %% [markdown]
# These forecasts are quick to make and easy to explain. Use a more complicated method only if it does
# better than they do.
#
# ### Make a forecast
#
# In earlier lessons, you made each choice yourself. The course's function `forecast` makes the
# choices for you:
#
# 1. It estimates the seasons, and decides whether to use logs.
# 2. It looks for very large outliers and level shifts, and corrects for them before it fits. It
#    reports their dates as **set aside**.
# 3. It runs several simple methods, which it calls members, and tests each on the series' own past.
# 4. It averages their forecasts, with more weight for the members that had smaller errors.
#
# It returns a `Forecast` with many paths, as in lesson 05.
# [The page on `forecast`](../docs/forecast.md) describes each member.

# %% tags=["nbval-ignore-output"]
result = forecast(y, horizon, holidays=holidays)
result.plot(last=4 * horizon)
result

# %% [markdown]
# The figure shows the median of the paths, with their 50% and 90% intervals. The text below it
# lists the choices. These are its main lines:
#
# | Line | What it says |
# |---|---|
# | `season` | the periods, and any other effects of the calendar |
# | `scale` | whether logs were preferred (here the word does not mean an sd) |
# | `members` | each member's weight |
# | `backtest` | the MAE of the forecast, and that of a baseline |
#
# Do the choices agree with what you saw in your plot? Check each date that was set aside. If it was a
# real event that will come again, such as a holiday, the forecast may miss it next time. If a line
# says PROBLEM, do not continue until you understand it.
#
# <details><summary>Our answer</summary>
#
# For the example, `forecast` preferred logs. It found the yearly season, and an effect of the number
# of working days in a month. It set no date aside. No member was clearly the best, so several share
# the weight.
#
# </details>

# %% tags=["claim"]
assert result.choices["scale"] == "logs" and not result.set_aside
weights = dict(
    each.rsplit(" ", 1) for each in result.choices["members"].split(", ")
)
assert max(int(share[:-1]) for share in weights.values()) < 50
assert result.choices["season"] == "period 12, working days"
assert not result.problems

# %% [markdown]
# ### Check the residuals
#
# `result.residuals` holds standardised residuals, as in lesson 10. Each is the error of a forecast
# for one step ahead, divided by that forecast's sd. So if the forecast has missed no pattern, they
# are white noise with an sd of 1. We plot them, and their autocorrelations (lesson 03).

# %%
residuals = result.residuals
plot_series(
    residuals,
    alt="The residuals against time. Nearly all should be between -3 and 3.",
)

# Put a 0 at each date with no residual, so that the lags stay right.
all_dates = result.history.index  # history is the series that was forecast
filled = residuals.reindex(all_dates, fill_value=0).to_numpy()
most_lags = min(30, len(residuals) // 2)
plot_correlations(
    {"residuals": acf(filled, most_lags)},
    len(residuals),
    alt="The residuals' autocorrelations. For white noise, about one bar in "
    "twenty is outside the band.",
)
residuals[residuals.abs() > 3.5].round(1).to_frame("very large residuals")

# %% [markdown]
# Do your results show any of these?
#
# | What you see | A possible cause | What to try |
# |---|---|---|
# | a residual above 3.5 or below −3.5 | an error, or a level shift | check that date; see lessons 15 and 16 |
# | tall bars at a lag and at its multiples | another season | give that lag to `forecast` as `period=` |
# | tall bars at the first lags | recent errors would help to predict the next one | ARIMA, from lesson 13 |
# | small residuals in some years, large in others | the noise changes in size | keep only recent years |
#
# With `period=`, `forecast` uses only that season. So keep the change only if it lowers the MAE in
# the `backtest` line.
#
# <details><summary>Our answer</summary>
#
# In the example, about two of the 30 bars are outside the band, but not at lags 1, 2, 12 or 24.
# That could be chance.
#
# Two residuals are near −4. The first is in September 1971. We know of no error there, so we keep
# the value. The second is in February 1983, the first month of the seat-belt law. That is a real
# level shift, so we keep that value too. The later residuals are ordinary again.
#
# </details>

# %% tags=["claim"]
lowest = residuals[residuals.abs() > 3.5]
assert list(lowest.index.strftime("%Y-%m")) == ["1971-09", "1983-02"]
assert (lowest.round() == -4).all()
assert residuals["1983-03":].abs().max() < 2.5
outside = np.flatnonzero(
    np.abs(acf(filled, 30)[1:]) > 1.96 / len(filled) ** 0.5
)
assert len(outside) in (2, 3) and not {1, 2, 12, 24} & set(outside + 1)

# %% [markdown]
# ### Backtest the whole procedure
#
# `forecast` reports a backtest of its own. But it used those same tests to choose its weights, so
# the errors that it reports are a little too small. In our backtest, it makes all its choices again
# at each origin, from only the earlier values.
#
# The next cell chooses the size of the backtest, and you can run it without studying it. Even the
# first origin gets at least half of the series as its training data. So if your series is short, we
# test fewer steps ahead than your horizon.

# %%
# forecast needs six values. Gaps do not count, nor do zeros at the start.
is_counted = y.abs().cumsum() > 0
counted_so_far = is_counted.cumsum()
rows_for_six = (counted_so_far < 6).sum() + 1

for_training = max(len(y) // 2, longest + 2, rows_for_six)
for_testing = len(y) - for_training
# np.clip(x, low, high) gives x, or the nearer limit if x is outside them.
steps = np.clip(for_testing // 3, 1, horizon)
origins = np.clip(for_testing // steps, 1, 8)
print(f"{origins} origins, and up to {steps} steps ahead from each")


# %% tags=["nbval-ignore-output"]
def automatic(past, steps):
    # If you gave forecast another argument, such as period=, add it here too.
    return forecast(past, steps, holidays=holidays)


methods = baselines | {"forecast": automatic}  # | joins two dictionaries
tests, scores = {}, {}
for name, method in methods.items():
    # period is the lag that the MASE uses.
    tests[name] = backtest(y, method, steps, origins, period=longest)
    scores[name] = tests[name].scores()
scores = pd.DataFrame(scores).T  # .T swaps the rows and the columns
print("problems:", tests["forecast"].problems)
scores.round(2)

# %% [markdown]
# MASE scores the median forecast, and CRPS scores the whole distribution. For both, lower is better.
# Coverage is the share of the true values that were inside their 90% intervals, so it should be near
# 0.9. Which method is best for your series? Is its coverage right?
#
# <details><summary>Our answer</summary>
#
# For the example, `forecast` has the lowest CRPS, by about a tenth. Its coverage is a little below
# 0.9. Most of the values outside its intervals were in 1983, after the seat-belt law. Nothing in the
# earlier values could have predicted that law.
#
# </details>

# %% tags=["claim"]
assert scores.CRPS.idxmin() == "forecast" and scores.coverage["forecast"] < 0.9
assert scores.CRPS["forecast"] > 0.85 * scores.CRPS["12 back"]
table = tests["forecast"].table
missed = table[table.coverage == 0].index
months = [origin + pd.DateOffset(months=step) for origin, step in missed]
assert np.mean([month.year == 1983 for month in months]) > 0.5

# %% [markdown]
# ### Could the difference be luck?
#
# A better mean score could come from one lucky origin. So we compare `forecast` with the best
# baseline at each origin. The figure has a line for each. The result is more convincing if one line
# is lower at nearly every origin.

# %% tags=["nbval-ignore-output"]
baseline_scores = scores["CRPS"].drop("forecast")  # without that row
best_baseline = baseline_scores.idxmin()  # the name of the smallest
by_origin = {}
ax = axes("origin", "CRPS")
for name, style in [("forecast", "o-"), (best_baseline, "s--")]:
    # groupby collects the rows of each origin, and mean averages each group.
    by_origin[name] = tests[name].table["CRPS"].groupby("origin").mean()
    ax.plot(by_origin[name], style, label=name)
ax.tick_params("x", rotation=30)  # turn the dates, so that they do not overlap
show(ax, alt="The CRPS of forecast and of the best baseline, at each origin.")

# %% [markdown]
# As in lesson 14, we take the paired differences. But here we compute the baseline's CRPS minus
# ours, so that a positive difference means that we did better. We call the mean of these
# differences our **lead**.
#
# For example, the differences at four origins are 7, −1, −1 and −1. The lead is 1, and the
# differences have an sd of 4. So the standard error of the lead is $4 / \sqrt{4} = 2$. Lesson 14's
# confidence interval is then 1 ± 2.35 × 2, which contains zero. In general, a lead of less than
# about two standard errors can easily be luck.
#
# ### Exercise 2: is the lead real?
#
# `ours` and `baseline` are NumPy arrays with the CRPS at each origin. Return two numbers: the lead,
# and then its standard error. Compute the sd with `std(ddof=1)`. This divides by the number of
# values minus 1, as pandas does.

# %% tags=["claim"]
differences = np.array([7, -1, -1, -1])
assert (differences.mean(), differences.std(ddof=1)) == (1, 4)


# %% tags=["exercise"]
def lead(ours, baseline):
    # solution
    gains = baseline - ours
    return gains.mean(), gains.std(ddof=1) / np.sqrt(len(gains))
    # starter: return ...


check("lead", lead)

# %% [markdown]
# When your function passes, remove the `#` from the next cell. How many standard errors is your lead?

# %%
# lead(by_origin["forecast"].to_numpy(), by_origin[best_baseline].to_numpy())

# %% [markdown]
# <details><summary>Our answer</summary>
#
# For the example, the lead over "12 back" is about three standard errors, which looks
# convincing. But eight origins are not many. Add the line `origins = 12` at the end of the cell
# that chooses the backtest's size, and run the cells again from there. The backtest now starts
# almost four years earlier. The lead then falls to less than one standard error. A report should
# give both results.
#
# </details>
#
# If a baseline is clearly better for your series, use it. That is a useful result, and not a failure.
# Remove the `#` from both lines below, to replace `result` with the forecast of the best baseline.

# %%
# method = baselines[best_baseline]
# result = Forecast(y, method(y, horizon))

# %% [markdown]
# *This is a good place to stop.*

# %% tags=["claim"]
assert best_baseline == "12 back"
gain, error = lead(by_origin["forecast"], by_origin["12 back"])
assert round(gain / error) == 3
longer = (
    backtest(y, methods[name], 12, 12).table.CRPS.groupby("origin").mean()
    for name in ("forecast", "12 back")
)
gain, error = lead(*longer)
assert 0 < gain < error

# %% [markdown]
# ## Part 3: How do we make a decision from a forecast?
#
# How much should you produce, or keep in stock? We answer such questions from the paths.
# `result.draws` has a row for each path, and a column for each step ahead.
#
# ### Add what you know about the future
#
# You may know something that the paths do not include. For example, a shop's file may have no rows
# for the holidays when it was closed. Those days are gaps, so `forecast` treats the next holiday as
# an open day. If you will be closed, remove the `#` and give the date. `get_loc` finds that date's
# column, and the line sets it to 0 in every path. Use one line for each such day.

# %%
# result.draws[:, result.index.get_loc("1985-12-01")] = 0

# %% [markdown]
# ### Answer your question for each path
#
# A decision often depends on several future values together, such as their total or their maximum.
# As in lesson 12, compute that number for each path first, and take the quantiles last. If you add up
# the ends of the separate intervals, the result is too wide.
#
# Here are the 5%, 50% and 95% quantiles of the total over your horizon.

# %% tags=["nbval-ignore-output"]
path_totals = pd.Series(result.draws.sum(axis=1), name="total")
path_totals.quantile([0.05, 0.5, 0.95]).round(1).to_frame()

# %% [markdown]
# A total makes sense for amounts such as sales, but not for prices or temperatures. To ask about the
# highest value, change `sum` to `max`. Our backtest scored single values, so it has not tested this
# interval.
#
# ### How much should we stock?
#
# A baker must decide today how many loaves to have in stock tomorrow. The **demand** is the number
# that customers will want. Each unsold loaf costs the baker 1 euro. If a customer wants a loaf and
# none is left, we call that a missing loaf. It costs 3 euros in lost profit. The median forecast of
# the demand is 20. Is 20 the best stock?
#
# The top panel below shows the baker's forecast, and the vertical line is the stock. The bottom panel
# shows the mean cost of each possible stock.

# %%
picture("cost_of_a_stock")

# %% [markdown]
# **Try it.** Raise the stock from 20 until the vertical line reaches the green point, at 24. Missing
# loaves become rarer, and unsold loaves more common. Then change the cost of a missing unit. When the
# two costs are both 1, the best stock is the median. The more a missing unit costs, the further the
# green point moves to the right.
#
# To find the best stock, ask whether *one more* loaf would lower the mean cost. If the stock was
# already enough, that loaf is unsold, which costs 1. If it was not enough, that loaf saves 3.
#
# | Probability that the stock is enough | Mean cost of one more loaf | Mean saving | Add it? |
# |---|---|---|---|
# | 0.5 | 0.5 × 1 = 0.5 | 0.5 × 3 = 1.5 | yes |
# | 0.75 | 0.75 × 1 = 0.75 | 0.25 × 3 = 0.75 | no difference |
# | 0.9 | 0.9 × 1 = 0.9 | 0.1 × 3 = 0.3 | no |
#
# So the baker should add loaves until the stock is enough with a probability of 0.75. The best
# stock is the 75% quantile of the demand. (Lesson 14 used the same reasoning for the quantile
# loss.)
#
# ### Exercise 3: how much to stock?
#
# `draws` is a NumPy array with draws of tomorrow's demand. Each missing unit costs `cost_if_short`,
# and each unsold unit costs `cost_if_over`. Return the best stock. First work out on paper which
# probability makes the mean cost of one more unit equal to its mean saving.


# %% tags=["exercise"]
def best_stock(draws, cost_if_short, cost_if_over):
    # solution
    return np.quantile(draws, cost_if_short / (cost_if_short + cost_if_over))
    # starter: return ...


check("best_stock", best_stock)

# %% [markdown]
# For your own series, the draws for the first step ahead are `result.draws[:, 0]`.
#
# ### The total of many series
#
# Suppose that you forecast 20 shops, and want an interval for their total. That interval depends on
# whether the shops' forecast errors are correlated. In the top panel below, each point is one
# shop's error in one week. These errors always have an sd of 1. The bottom panel shows each week's
# total. Its dashed lines are the 90% interval that we would get if we assumed independent errors.

# %%
picture("errors_of_a_total")

# %% [markdown]
# **Try it.** Set the correlation to 0. Each week has both high and low errors, and they mostly
# cancel in the total. Now raise it to 0.3, as if the weather affected all the shops. The errors of
# one week are high or low together. Only about half of the totals are now between the dashed lines.
#
# If you forecast each series separately, their paths are independent. The interval for their total
# is then usually too narrow. So give `forecast` one table, with a column for each series. Then the
# paths of the series are high or low together, as their past errors were.
#
# If you read your file with `by=`, the next cell uses your table. If not, it uses a second example:
# the nights that visitors spent in 20 regions of Australia, in millions for each quarter of a year.

# %% tags=["nbval-ignore-output"]
if all_series is None:
    path = datasets.DATA / "visitor_nights.csv"
    # The file's first column becomes the index, and is read as dates.
    nights = pd.read_csv(path, index_col=0, parse_dates=True)
    many = forecast(nights, 4)
else:
    many = forecast(all_series, horizon, holidays=holidays)
many

# %% [markdown]
# `many` works like a dictionary. For a column called "Leeds", `many["Leeds"]` is its forecast.
# `many.total()` is the forecast of the sum of all the columns. If a series cannot be forecast, a
# PROBLEM line names it, and it is left out of the total.
#
# If you chose a baseline or set a closed day to 0 above, that changed only `result`, and not `many`.
# To set a closed day to 0 in every series, remove the `#` from both of these lines.

# %%
# for one in many.values():  # the forecast of each series
#     one.draws[:, one.index.get_loc("1985-12-01")] = 0

# %% [markdown]
# How much does the correlation matter here? We shuffle each series' draws, which makes the series
# independent, and add them up again.

# %% tags=["nbval-ignore-output"]
rng = np.random.default_rng(1)
shuffled_total = 0
for one in many.values():
    shuffled_total = shuffled_total + rng.permutation(one.draws[:, 0])

totals = pd.DataFrame(
    {"many.total()": many.total().draws[:, 0], "if independent": shuffled_total}
)
totals.quantile([0.05, 0.5, 0.95]).round(1)

# %% [markdown]
# Each column has the 5%, 50% and 95% quantiles of the total, for one step ahead. Is the second
# interval narrower than the first? What could make the errors of these series correlated?
#
# <details><summary>Our answer</summary>
#
# For the Australian regions, the second interval is clearly narrower. A good quarter for travel is
# good in most regions, so their errors do not cancel.
#
# </details>

# %% tags=["claim"]
assert totals["if independent"].std() < 0.8 * totals["many.total()"].std()
pairs = nights.diff(4).corr().to_numpy()[np.triu_indices(20, 1)]
assert np.mean(pairs > 0) > 0.7

# %% [markdown]
# ## Case: report on your own series
#
# This case has no automatic check, because only you know your data. You save your forecast, decide
# when you would stop trusting it, and write a short report.
#
# ### Save the forecast
#
# The person who gets your forecast may never see this notebook. So the saved file begins with notes
# that say what it contains. You can run the next four cells without studying them. The first
# defines the notes. The course's function `spell` turns a date into short text.


# %%
def notes_about(results):  # results is a dictionary of forecasts
    heading = y.attrs.get("name", y.name)  # the column's heading in your file
    last_date = result.history.last_valid_index()  # the last date with a value
    notes = [
        f"Forecast of {heading}, in {unit}",
        f"Data up to {spell(last_date)}",
        "The forecast is the middle (median) of what may happen.",
        "Each value has about a 90% chance of lying between its low and high.",
        "For a range for the sum, use the row 'all steps'. Do not add up ranges.",
    ]
    # Say so if read_series changed your times to UTC, the world's standard time.
    if y.attrs.get("in UTC") and result.history.index.tz is None:
        notes.append("Times are in UTC.")

    for name, one in results.items():
        # set_aside is a dictionary: each date, and why it was set aside.
        reasons = set(one.set_aside.values())  # a set has each reason once
        for reason in sorted(reasons):
            dates = []
            for date, why in one.set_aside.items():
                if why == reason:
                    dates.append(spell(date))
            notes.append(f"Set aside in {name}, {reason}: {', '.join(dates)}")
        for problem in one.problems:
            notes.append(f"Problem in {name}: {problem}")
    return pd.Series(notes)


# %% [markdown]
# The second defines the table for one forecast. It has a row for each future date, and a row for their
# total.


# %%
def table_of(one):
    totals = one.draws.sum(axis=1)  # the total of each path
    paths = np.column_stack([one.draws, totals])  # add it as a last column
    dates = [spell(date) for date in one.index]
    table = pd.DataFrame(index=dates + ["all steps"])
    for column, share in [("forecast", 0.5), ("low", 0.05), ("high", 0.95)]:
        # "nearest" picks one of the draws, so that whole numbers stay whole.
        table[column] = np.quantile(paths, share, axis=0, method="nearest")

    # Keep 2 decimal places if the sd is 1.2, 1 if it is 12, and 0 if it is 120.
    sd = one.draws.std()
    decimals = 2
    if sd > 0:
        digits = int(np.floor(np.log10(sd)))  # 0 for 1.2, 1 for 12, 2 for 120
        decimals = max(0, 2 - digits)
    return table.round(decimals)


# %% [markdown]
# The third defines how to save a CSV file. The file's name contains the time, so no earlier forecast is
# overwritten.


# %%
def save(notes, table):
    Path("exports").mkdir(exist_ok=True)  # make this folder, if there is none
    now = pd.Timestamp.now()
    export = Path("exports", f"forecast {now:%Y-%m-%d %H.%M.%S}.csv")

    # Use the same marks as the file that you read.
    separator = y.attrs.get("separator", ",")  # the mark between columns
    decimal = y.attrs.get("decimal", ".")  # the mark in 1.5 or 1,5

    # "x" never replaces a file. With "utf-8-sig", Excel shows letters such as é.
    with export.open("x", encoding="utf-8-sig", newline="") as file:
        notes.to_csv(file, sep=separator, index=False, header=False)
        # "%.15g" writes 1435 in place of 1435.0.
        table.to_csv(file, sep=separator, decimal=decimal, float_format="%.15g")
    return export


# %% [markdown]
# The fourth uses those three functions. It saves `result`. If you read many series, it saves
# all the forecasts in `many` instead, and their total.

# %% tags=["nbval-ignore-output"]
# assert stops with this message if its condition is false.
assert result is not None, "There is no forecast. Run the cells above."

if all_series is None:
    results = {y.name: result}
else:
    results = dict(many)
    results["all series together"] = many.total()

tables = {}
for name, one in results.items():
    label = str(name)
    # A spreadsheet would treat a name such as =A1 as a formula. A ' prevents it.
    if label.startswith(("=", "+", "-", "@")):
        label = "'" + label
    tables[label] = table_of(one)
table = pd.concat(tables, names=["series", "date"])  # one below another

notes = notes_about(results)
export = save(notes, table)

print(f"Saved as {export}, beside this notebook. It begins:\n")
saved_lines = export.read_text("utf-8-sig").splitlines()
for line in saved_lines[: len(notes) + 3]:  # the notes, and three more lines
    print(line)

# %% [markdown]
# Keep every forecast that you save, and compare it later with what happened. A backtest can have
# leakage by mistake (lesson 14), but this test cannot.
#
# ### Exercise 4: when to worry
#
# You need a rule for when to stop trusting a forecast. Here is one: give a warning if *any* of the next
# 12 values is outside its 90% interval.
#
# Suppose that the intervals are exactly right, and that the 12 forecast errors are independent. What
# is the probability that this rule gives a warning, although nothing is wrong? Give it to two decimal
# places. (The probability that several independent things all happen is the product of their
# probabilities.)

# %% tags=["exercise"]
# solution
false_alarm = 1 - 0.9**12
# starter: false_alarm = ...
check("false_alarm", false_alarm)

# %% [markdown]
# ### Write the report
#
# Add a cell, and write five sentences for someone who will never open this notebook:
#
# 1. What is the series?
# 2. What do you expect, and within what interval?
# 3. How did the method compare with a baseline?
# 4. What does the forecast assume?
# 5. What would make you forecast again?
#
# <details><summary>Our answer</summary>
#
# This is the monthly number of car drivers who were killed or seriously injured in Great Britain. We
# expect about 16,500 in 1985, and there is a 90% chance that the total will be between about 15,000
# and 18,000. In tests on the last seven years, our errors were about a tenth smaller than those from
# repeating the previous year, but a longer test showed no clear difference. The forecast assumes that
# there is no new change like the seat-belt law. We will forecast again if a law changes, or if three
# months in a row are all above or all below their intervals.
#
# </details>
#
# To make this a full project, add a model of your own to the backtest, and compare it with
# `forecast`. [The project's page](../docs/project.md) has an example, and a table for judging your
# work.

# %% tags=["claim"]
year = path_totals.quantile([0.05, 0.5, 0.95])
assert np.allclose(year, [15_000, 16_500, 18_000], atol=400)

# %% [markdown]
# ## Key points
#
# - Check what was read before you check anything else.
# - The residuals show patterns that the forecast has missed. A backtest shows how far you can trust
#   the whole procedure, compared with a baseline.
# - Answer your question for each path, and summarise afterwards.
# - If an unsold unit and a missing unit have different costs, the best stock is not the median of
#   the demand, but another quantile.
# - A forecast's intervals allow only for the kinds of event that happened in the past. Say so in
#   your report.
#
# You can now go from a file to a tested forecast. You can take the lessons of Part IV in any order,
# so choose those that your series needs: [regressors](19_dynamic_regression.ipynb) such as prices,
# [days and hours](21_days_and_hours.ipynb), [sudden changes](22_breaks_and_regimes.ipynb), or
# [many series](25_many_series.ipynb).

# %% [markdown]
# ## Going deeper
#
# ### When you know what affects your series
#
# If prices or advertising affect your series, pass them to `forecast` as `regressors=`. Give a table
# with a column for each, and with rows for both the past and the horizon. To make every choice
# yourself, use `fit_structural`, as in lessons 12 and 15. Put your method in a function, and add it to
# `methods`, so that the backtest compares it with the others.
#
# ## Further reading
#
# - Hyndman and Athanasopoulos, *Forecasting: Principles and Practice*, 3rd edition: section 13.9 on
#   outliers and missing values, section 13.4 on combining forecasts, and section 13.5 on intervals
#   for totals.

# %% [markdown] tags=["talk"]
# @part 1
#
# > So far, the course has supplied every series. Today we go from a file to a decision. Ask
# > everyone to think of a series of their own, and to ask each of today's questions about it.
#
# ## We go from a file to a decision in three parts
# 1. Read the file, plot it, and correct errors.
# 2. Forecast, check the residuals, and backtest.
# 3. Answer your question from the paths.
#
# > Point out that most of the work is checking, and only a little is forecasting. If a check fails,
# > we go back to an earlier stage, or we use a baseline.
#
# ## A file can be read without an error, and still be wrong
# @output Read 192 values ... Periods with no value
#
# Compare the dates, the frequency and the count with your file.
#
# > This is the report of read_series for our example, the monthly casualties of lesson 15. MS means
# > months. Students may assume that a file that loads was read correctly, so ask what could go
# > wrong with a date that is written only in numbers.
#
# ## A date has no row. Is its value zero, or unknown?
# - If nobody bought anything on that day, the value is 0.
# - If nobody recorded that day, the value is NaN.
# - The file looks the same in both cases, so you must find out.
#
# > Students may count every missing day as zero. Ask what that does to a forecast if the days were
# > only not recorded: it becomes too low. The opposite mistake makes it too high.
#
# ## Plot the series before you forecast it
# @figure The whole series against time
#
# > Ask the room for the season, the level shifts and any outliers. The three largest changes are
# > all falls from December to January, so they are the season, and not errors. Check the last value
# > with special care, because a month that is not over has too low a total.
#
# ## One wrong value makes a large rise and then a fall
# @figure one_wrong_value; error=30
#
# > In a long series we may not see a wrong value, so we need a rule. We have added an error to one
# > simulated value, and the bottom panel shows the changes. The orange limits are 4 sds from the
# > mean change, and the blue limits use medians.
#
# ## A larger error only moves the sd's limits outwards
# @figure one_wrong_value; error=60
#
# > The error is twice as large, and in this short series it still does not cross the orange limits.
# > Ask why: the wrong value increases the sd that we use to judge it. The blue limits have hardly
# > moved.
#
# ## The median distance is hardly affected by one value
# @table Distance from the median change
#
# The median change is 2, and the **median distance** is 1.
#
# Check each change whose distance is more than 6 times that.
#
# > Ask what the median distance would be if the wrong value were 5,600. It would still be 1. For
# > normal noise, 6 median distances are about 4 sds. The rule only says where to look, so check a
# > value before you remove it.
#
# @part 2
#
# > In lesson 14, a baseline that allowed for growth was about as good as three of the models. We do
# > not know which baseline suits a new series, so we make several.
#
# ## Make several baselines first
# @figure The most recent values, followed by
#
# > One baseline repeats the last value, one repeats last year, and one adds the usual growth to
# > last year. Ask which the room expects to be the best here. We use a more complicated method only
# > if it does better than these.
#
# ## The function `forecast` makes the choices for you
# 1. It estimates the seasons, and decides whether to use logs.
# 2. It corrects for very large outliers and level shifts.
# 3. It averages simple methods, with more weight for better ones.
#
# > In earlier lessons we made each choice ourselves. The weights come from testing each method on
# > the series' own past. The function reports its choices, and the dates that it corrected, which
# > it calls set aside. Check those dates: if one was a holiday, the forecast may miss it next time.
#
# ## Does the forecast agree with what you saw in the plot?
# @figure The forecast ends at
#
# > The line is the median of the paths, and the bands are the 50% and 90% intervals. For this
# > series, the function preferred logs, found the yearly season, and set no date aside. A forecast
# > that looks sensible still needs two tests: its residuals, and a backtest.
#
# ## Two residuals are near −4, so we check their dates
# @figure The residuals against time
#
# > Each residual is the error for one step ahead, divided by that forecast's sd, so nearly all
# > should be between −3 and 3. We know of no error in September 1971. February 1983 is the first
# > month of the seat-belt law, which is a real level shift. So we keep both values.
#
# ## The autocorrelations show no clear pattern
# @figure The residuals' autocorrelations
#
# > About two of the 30 bars are outside the band, which could be chance. Ask which lags would worry
# > us. They are the first lags, and the season's lags 12 and 24, and all of those are inside the
# > band.
#
# ## A pattern in the residuals suggests what to try
# | What you see | What to try |
# |---|---|
# | a residual above 3.5 or below −3.5 | check that date |
# | tall bars at a lag and its multiples | a season with that period |
# | tall bars at the first lags | ARIMA, from lesson 13 |
# | larger residuals in some years | keep only recent years |
#
# > Cover the second column, and ask for a possible cause of each pattern. The causes are an error
# > or a level shift, another season, errors that help to predict the next one, and noise that
# > changes in size. Keep another period only if it lowers the errors in the backtest.
#
# ## In a backtest, `forecast` has the lowest CRPS
# @output MASE CRPS coverage 1 back
#
# At each of 8 origins, it makes all its choices again.
#
# > The function's own backtest also chose its weights, so the errors that it reports are a little
# > too small. In ours, its CRPS is about a tenth lower than the best baseline's. Its coverage is a
# > little below 0.9, and most of the values outside were in 1983, after the law.
#
# ## Could the difference come from one lucky origin?
# @figure The CRPS of forecast and of the best baseline
#
# > Lower is better. Let the room count the origins at which each line is lower. A result is more
# > convincing if the same line is lower at nearly every origin.
#
# ## A lead of less than two standard errors can be luck
# - Our **lead** is the mean of the baseline's CRPS minus ours.
# - The differences 7, −1, −1 and −1 give a lead of 1, and an sd of 4.
# - The standard error of that lead is 4 / √4 = 2.
#
# > These are the paired differences of lesson 14, but here a positive number means that we did
# > better. Ask whether a lead of 1 is convincing. Its interval is 1 ± 2.35 × 2, which contains
# > zero, and we were worse at three of the four origins.
#
# ## A longer backtest does not confirm our lead
# | Origins | Our lead over "12 back" |
# |---|---|
# | 8 | about three standard errors |
# | 12 | less than one standard error |
#
# A report should give both results.
#
# > The longer backtest starts almost four years earlier. Students may think that a project has
# > failed if the baseline does as well, or better. That is a useful result: if a baseline is
# > clearly better, use it.
#
# @part 3
#
# > A forecast is many paths, and we answer each practical question from those paths. We look at a
# > total over time, a stock, and a total over many series.
#
# ## Answer the question for each path, and summarise last
# 1. Add up the 12 months of each path.
# 2. Take the quantiles of those totals.
#
# For 1985, the 90% interval is from about 15,000 to 18,000.
#
# > The usual mistake is to add up the ends of the monthly intervals. That is too wide, because a
# > path is seldom extreme in every month. Our backtest scored single values, so it has not tested
# > this interval.
#
# ## The median demand is 20 loaves. Should we stock 20?
# @figure cost_of_a_stock; stock=20; missing_cost=3; panels=1
#
# An unsold loaf costs the baker 1 euro. A missing loaf costs 3 euros.
#
# > The bars are the forecast of the demand, which is the number of loaves that customers will want
# > tomorrow. A loaf is missing if a customer wants it and none is left. Let the room vote for fewer
# > than 20, exactly 20, or more.
#
# ## The mean cost is lowest with a stock of 24
# @figure cost_of_a_stock; stock=24; missing_cost=3; panels=2
#
# > As the stock grows, unsold loaves cost more, and missing loaves cost less. The black line is the
# > sum of the two. Ask where the green point would move if a missing loaf cost 9 euros.
#
# ## If a missing loaf costs 9 euros, we should stock more
# @figure cost_of_a_stock; stock=28; missing_cost=9; panels=2
#
# > The forecast is the same, and only one cost has changed. Ask when the median would be the best
# > stock. That happens when the two costs are equal.
#
# ## Would one more loaf lower the mean cost?
# It costs 1 if the stock was enough, and saves 3 if it was not.
#
# @table Mean cost of one more loaf
#
# > Work through the first row, and let the room do the last. The baker should add loaves until the
# > stock is enough with a probability of 0.75. Lesson 14 used the same reasoning for the quantile
# > loss.
#
# ## The best stock is a quantile of the demand
# - A missing loaf costs 3, and an unsold loaf costs 1.
# - The stock should be enough with a probability of 3 / (3 + 1).
# - So the best stock is the 75% quantile.
#
# > Ask for the quantile when a missing loaf costs 9. It is the 90% quantile. This decision needs
# > the whole distribution of the forecast, and not only its median.
#
# ## Independent errors of 20 shops mostly cancel in a total
# @figure errors_of_a_total; correlation=0
#
# > Each grey point is one shop's forecast error in one week, with an sd of 1. Each week has both
# > high and low errors. The bottom panel shows each week's total, and its 90% interval.
#
# ## Correlated errors make the total much less certain
# @figure errors_of_a_total; correlation=0.3
#
# > The correlation is 0.3, as if the weather affected all the shops. Each shop's error still has an
# > sd of 1, but the errors of one week are high or low together. The dashed lines assume
# > independent errors, and only about half of the totals are between them.
#
# ## Forecast related series together, in one table
# @output many.total() if independent
#
# These are quantiles of next quarter's total for 20 regions of Australia, in millions of visitor
# nights.
#
# > Given one table, forecast makes paths that are high or low together, as the past errors were.
# > The second column makes the same draws independent, and its interval is clearly narrower. A good
# > quarter for travel is good in most regions, so the errors do not cancel.
#
# ## What to remember
# - Check what was read before you check anything else.
# - Check the residuals, and backtest against strong baselines.
# - Answer your question for each path, and summarise afterwards.
# - Intervals allow only for the kinds of event that happened before.
#
# > Nothing in the earlier values could have predicted the seat-belt law. So a report should say
# > what the forecast assumes, and what would make you forecast again. Ask everyone to save a
# > forecast of their own series, and to compare it later with what happens.
