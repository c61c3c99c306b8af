# %% [markdown]
# # 26 · Combining forecasts
#
# **Five methods give five different forecasts. Must we choose one of them?**
#
# In this lesson you find out why an average of forecasts is so hard to beat. Then you give that
# average an interval, which you make from its own past errors. You need the backtests and scores of
# [lesson 14](14_forecast_evaluation.ipynb).

# %%
import numpy as np
import pandas as pd
from scipy.optimize import nnls

from helpers import (
    axes,
    case_data,
    check,
    datasets,
    ema,
    forecast,
    hint,
    picture,
    plot_panels,
    show,
)

# The first column of the file has the dates. Each other column is a series.
file = datasets.DATA / "hospital.csv"
patients = pd.read_csv(file, index_col=0, parse_dates=True)

# The names of the columns, from the smallest series to the largest.
by_size = patients.loc[:"2005"].mean().sort_values().index
plot_panels(
    {
        "a small series": patients[by_size[10]],
        "the middle series": patients[by_size[48]],
        "a large series": patients[by_size[90]],
    },
    ylabel="patients",
    alt="Three noisy monthly series from 2000 to 2006, of very different sizes.",
)

# %% [markdown]
# ## Part 1: Why is an average of forecasts so good?
#
# The figure shows three of 96 real series, from a textbook by Hyndman, Koehler, Ord and Snyder.
# Each is the monthly number of hospital patients for one medical product. At the end of each year,
# we want to forecast the next twelve months of all 96.
#
# It is easy to find one series that makes a method look good. So we choose our example by a rule,
# before we forecast anything. It is the middle series when the 96 are in order of size.
#
# ### Five quick methods
#
# | Method | Its forecast |
# |---|---|
# | seasonal naive | the same month of last year |
# | last year's mean | the mean of the last twelve months |
# | smoothing | the newest value of an exponential moving average (EMA, lesson 01) |
# | line | a straight line through the whole past, continued |
# | Theta | the same EMA, plus a rise at half of that line's slope |
#
# The last three methods first divide the series by its season, as in lesson 02. They forecast the
# seasonally adjusted series, and then multiply by the season again. The last is called the **Theta
# method**. It uses only half of the slope, because a past trend may not continue. An EMA shows the
# level of a few months ago, so Theta also adds the rise during that delay.


# %%
def five_forecasts(past):  # past is an array of whole years
    years = past.reshape(-1, 12)  # a row for each year; -1 means "as needed"
    season = years.mean(axis=0) / past.mean()  # 1.1 means 10% above the mean
    adjusted = (years / season).ravel()  # ravel joins the rows again

    level = ema(adjusted, 0.3)[-1]
    delay = (1 - 0.3) / 0.3  # the EMA is this many months late (lesson 01)
    time = np.arange(len(past))
    slope, intercept = np.polyfit(time, adjusted, 1)  # fits a straight line
    ahead = np.arange(1, 13)
    forecasts = {
        "seasonal naive": years[-1],
        "last year's mean": years[-1].mean(),
        "smoothing": season * level,
        "line": season * (intercept + slope * (time[-1] + ahead)),
        "Theta": season * (level + slope / 2 * (delay + ahead)),
    }
    return pd.DataFrame(forecasts)


example = patients[by_size[48]]
five = five_forecasts(example.loc[:"2005"].to_numpy())
picture("members_one_by_one", five, example.loc["2006"])

# %% [markdown]
# Each panel shows one forecast of 2006, and the points show what happened. No method is the closest
# in every month. The last panel is the mean of the five forecasts, which we call "the average".
# Each title has the mean absolute error (MAE). Here the average is much better than the two worst
# methods, and almost as good as the best.
#
# A forecast that is made from several others is a **forecast combination**. The methods that go
# into it are its **members**.
#
# ### Errors that cancel
#
# Why might an average be better than its members? Here are two members, A and B, in three months.
# Remember that an error is the actual value minus the forecast.
#
# | Actual value | A | B | Average | A's error | B's error | The average's error |
# |---|---|---|---|---|---|---|
# | 50 | 44 | 54 | 49 | 6 | −4 | 1 |
# | 60 | 62 | 54 | 58 | −2 | 6 | 2 |
# | 40 | 44 | 42 | 43 | −4 | −2 | −3 |
#
# The average's error is always the mean of the two errors. When they have opposite signs, they
# partly cancel. When they have the same sign, the average is still better than the worse member.
# Here A and B both have an MAE of 4, and their average has an MAE of 2.
#
# The top panel below shows simulated errors of two members, and the errors of their average. The
# bottom panel shows the sd of the error for other weights too. A weight of 0 on B means that we use
# only A, and a weight of 0.5 gives the average.

# %%
picture("errors_that_cancel")

# %% [markdown]
# **Try it.** Move the correlation to 1. The members now make the same errors, so averaging does not
# help. Lower the correlation, and watch the average's errors shrink. Then return to a correlation
# of 0, and make B worse. When B's sd is 15, the average is still better than A alone. When it is
# 20, A alone is better than the average.
#
# So an average helps most when its members are about equally good, and make different errors.
#
# We can compute the size of the average's error. Write $\sigma_A$ and $\sigma_B$ (sigma) for the
# sds of the two errors, and $\rho$ (the Greek letter rho) for their correlation. For independent
# errors, the variances add, as in the [statistics primer](primers/P2_statistics.ipynb). For
# correlated errors we also add twice their covariance, which is $\rho\,\sigma_A\,\sigma_B$. The
# average's error is half of the sum of the two errors, so
#
# $$\text{sd} = \frac12 \sqrt{\sigma_A^2 + \sigma_B^2 + 2\,\rho\,\sigma_A\,\sigma_B}$$
#
# With two sds of 10 and a correlation of 0.28, that is $\tfrac12 \sqrt{100 + 100 + 56} = 8$.
#
# ### Exercise 1: the error of an average
#
# One member's errors have an sd of 6, and another's have an sd of 10. Their correlation is 0.5.
# What is the sd of the errors of their average?

# %% tags=["claim"]
assert example.name == "product209"
closest = five.sub(example["2006"].to_numpy(), axis=0).abs().idxmin(axis=1)
assert closest.nunique() >= 3
misses = five.sub(example["2006"].to_numpy(), axis=0)
ratios = misses.abs().mean() / misses.mean(axis=1).abs().mean()
assert (ratios > 1.5).sum() == 2 and 0.9 < ratios.min() < 1
hand = np.array([50, 60, 40]) - np.array([[44, 62, 44], [54, 54, 42]])
assert list(abs(hand).mean(axis=1)) == [4, 4] and abs(hand.mean(0)).mean() == 2
assert np.isclose(np.sqrt(200 + 2 * 0.28 * 100) / 2, 8)
# Theta's usual definition: the mean of the line and an EMA of 2 y minus the line.
past = example.to_numpy()[:72]
season = past.reshape(6, 12).mean(axis=0) / past.mean()
adjusted = past / np.tile(season, 6)
line = np.polyval(np.polyfit(range(72), adjusted, 1), range(84))
doubled = pd.Series(2 * adjusted - line[:72]).ewm(alpha=0.3).mean().iloc[-1]
assert np.allclose(season * (line[72:] + doubled) / 2, five["Theta"])

# %% tags=["exercise"]
# solution
sd_of_average = np.sqrt(6**2 + 10**2 + 2 * 0.5 * 6 * 10) / 2
# starter: sd_of_average = ...
check("sd_of_average", sd_of_average)

# %% [markdown]
# ### A backtest on all 96 series
#
# We forecast each year from 2002 to 2006, and use only the years before it. All the results go into
# one table, with a row for each product and month. The column `typical` is the MAE of seasonal
# naive in the training data. Lesson 14 divided errors by that number to get the mean absolute
# scaled error (MASE). It lets us compare large series with small ones.

# %%
pieces = []
for product in patients.columns:
    values = patients[product].to_numpy()
    for known in [24, 36, 48, 60, 72]:  # the months in the training data
        past = values[:known]
        piece = five_forecasts(past)
        piece["actual"] = values[known : known + 12]
        piece["typical"] = np.abs(past[12:] - past[:-12]).mean()
        piece["product"] = product
        piece["year"] = 2000 + known // 12
        pieces.append(piece)

results = pd.concat(pieces, ignore_index=True)  # the pieces, one under another
members = list(five.columns)
results["average"] = results[members].mean(axis=1)
results["median"] = results[members].median(axis=1)

# %% [markdown]
# The next function gives each method's MASE in each year. It also compares each method with the
# average, by paired differences (lesson 14). We take one difference for each product, and compute
# their mean and its standard error. A mean that is less than two standard errors from zero could be
# luck. (All the products share the same five years, so the uncertainty about other years is
# larger.)


# %%
def scoreboard(table, names):
    rows = {}
    of_average = (table["actual"] - table["average"]).abs() / table["typical"]
    for name in names:
        scaled = (table["actual"] - table[name]).abs() / table["typical"]
        # Put the rows of each year in a group. Each group's mean is a MASE.
        row = scaled.groupby(table["year"]).mean()
        differences = (scaled - of_average).groupby(table["product"]).mean()
        row["minus the average"] = differences.mean()
        row["standard error"] = differences.sem()  # the sd divided by √n
        rows[name] = row
    return pd.DataFrame(rows).T.round(3)


board = scoreboard(results, members + ["average", "median"])
board

# %% [markdown]
# Smaller is better. The average is better than all five members in four of the five years. In 2003,
# two members are better than it. The next figure draws the last two columns.

# %%
picture("gaps_from_the_average", board.loc[members])

# %% [markdown]
# Over all the years, the average is clearly better than three of its members. It is also a little
# better than smoothing and last year's mean, but those two differences could be luck.
#
# So an average is not sure to beat its best member. But to use the best member, you must know in
# advance which one it will be. The median of the members does nearly as well as their mean. It is
# safer if one member sometimes gives an absurd forecast.
#
# ### Errors that do not cancel
#
# Do the errors have a pattern? The next table has the mean of the scaled errors in each year, with
# their signs. A positive number means that the forecasts were too low.

# %%
scaled_errors = pd.DataFrame()
for name in members + ["average"]:
    errors = results["actual"] - results[name]
    scaled_errors[name] = errors / results["typical"]
scaled_errors.groupby(results["year"]).mean().T.round(2)

# %% [markdown]
# In 2003 and 2004, all five members were too low, because many series rose more than any of them
# forecast. So the average was too low as well. An average cannot remove an error that all its
# members share.
#
# *This is a good place to stop.*

# %% tags=["claim"]
beaten_by = board.loc[members].iloc[:, :5] < board.loc["average"].iloc[:5]
assert list(beaten_by.sum()) == [0, 2, 0, 0, 0]
gaps = board["minus the average"]
in_errors = (gaps / board["standard error"])[members].to_numpy()
assert (abs(in_errors[1:3] - 2) < 0.3).all() and in_errors[[0, 3, 4]].min() > 4
assert 0 < gaps["median"] < gaps[members].min()
# With one difference for each year, the same three members are clearly worse.
yearly = board.loc[members].iloc[:, :5] - board.loc["average"].iloc[:5]
is_clear = yearly.mean(axis=1) > 2.78 * yearly.sem(axis=1)  # Student-t, 95%
assert list(is_clear) == [True, False, False, True, True]
means = scaled_errors.groupby(results["year"]).mean()
assert (means.loc[[2003, 2004]] > 0.1).all(axis=None), means

# %% [markdown]
# ## Part 2: Should better members get more weight?
#
# The average gives each member a weight of 1/5, even seasonal naive, which is usually the worst. We
# could use a backtest to choose better weights. They should add up to 1, so that members who all
# forecast 50 give a combination of 50.
#
# ### A smaller error gives a larger weight
#
# The mean squared error (MSE) is the mean of the squared errors. Its square root is lesson 05's
# RMSE. Suppose that three members had these MSEs in a backtest. We take the inverse of each, which
# is 1 divided by it. Then we divide each inverse by the sum of the inverses, which is 0.2.
#
# | Member | MSE | 1 / MSE | Weight |
# |---|---|---|---|
# | A | 10 | 0.1 | 0.5 |
# | B | 20 | 0.05 | 0.25 |
# | C | 20 | 0.05 | 0.25 |
#
# These are **inverse-error weights**. For member number $i$,
#
# $$\text{weight}_i = \frac{1 / \text{MSE}_i}{\text{the sum of all the } 1 / \text{MSE}}$$
#
# ### Exercise 2: weights by inverse error
#
# `errors` is a NumPy array with a row for each member, and a column for each month. Return an array
# with the inverse-error weight of each member.


# %% tags=["exercise"]
def inverse_error_weights(errors):
    # solution
    inverses = 1 / np.mean(errors**2, axis=1)
    return inverses / inverses.sum()
    # starter: return ...


check("inverse_error_weights", inverse_error_weights)

# %% [markdown]
# ### Four rules for the weights
#
# We compare that rule with three others:
#
# - "Best member" gives all the weight to the member with the smallest MSE.
# - "Least squares" finds the weights whose *combination* has the smallest MSE in the backtest. This
#   is a linear regression. It allows for the correlations of the members, and it may give negative
#   weights.
# - **Non-negative least squares** does the same, but allows no weight below zero.
#
# Each rule is a function from the errors to the weights. You need not study the last two, which
# "Going deeper" explains.


# %%
def inverse_error(errors):
    inverses = 1 / np.mean(errors**2, axis=1)
    return inverses / inverses.sum()


def best_member(errors):
    weights = np.zeros(len(errors))
    weights[np.mean(errors**2, axis=1).argmin()] = 1  # at the smallest MSE
    return weights


def least_squares(errors):
    last = errors[-1]
    others = np.linalg.lstsq((last - errors[:-1]).T, last)[0]
    return np.append(others, 1 - others.sum())  # adds the last weight


def non_negative(errors):
    rows = np.vstack([errors.T, np.ones(len(errors))])
    wanted = np.append(np.zeros(errors.shape[1]), 1)
    weights = nnls(rows, wanted)[0]
    return weights / weights.sum()


# %% [markdown]
# We must not compute the weights from the year that we test them on. So for each product and year,
# we compute them from the errors of the two years before. That leaves 2004, 2005 and 2006 as tests.


# %%
def combine(rule, names):
    combined = []
    for product in patients.columns:
        rows = results[results["product"] == product]  # 60 months, from 2002
        forecasts = rows[names].to_numpy().T  # a row for each member
        errors = rows["actual"].to_numpy() - forecasts
        for start in [24, 36, 48]:  # January of 2004, 2005 and 2006
            weights = rule(errors[:, start - 24 : start])
            # @ multiplies each member by its weight, and adds the results.
            # extend puts all twelve forecasts at the end of the list.
            combined.extend(weights @ forecasts[:, start : start + 12])
    return combined


tests = results[results["year"] >= 2004].copy()
rules = {
    "inverse error": inverse_error,
    "best member": best_member,
    "least squares": least_squares,
    "non-negative": non_negative,
}
for name, rule in rules.items():
    tests[name] = combine(rule, members)
scoreboard(tests, ["average"] + list(rules))

# %% [markdown]
# Inverse error is better than the average in all three years, but only by 1% or less. Non-negative
# least squares is about as good as the average, and choosing the best member is a little worse.
#
# Many studies have found that estimated weights gain little or nothing over equal weights. This is
# called the **forecast combination puzzle**. The main reason is that the weights are estimates, and
# have errors of their own. Look again at the bottom panel of the last moving figure. When the two
# members are about equally good, the lowest point of the curve is near 0.5, and the curve is nearly
# flat there. So even perfect weights would gain little.
#
# But least squares is far worse than everything else, although its weights were the best possible
# in the backtest. What went wrong?

# %% tags=["claim"]
board = scoreboard(tests, ["average", *rules])
ratios = board.iloc[:, :3] / board.iloc[0, :3]
assert ratios.loc["inverse error"].between(0.989, 0.999).all()
assert (ratios.loc["least squares"] > 1.3).all()
gaps, sems = board["minus the average"], board["standard error"]
assert gaps["inverse error"] < -2 * sems["inverse error"]
assert abs(gaps["non-negative"]) < 2 * sems["non-negative"]
assert 0.005 < gaps["best member"] < 0.03
all_errors = results[members].rsub(results.actual, axis=0).to_numpy()
backtests = all_errors.reshape(96, 60, 5)[:, 24:48].transpose(0, 2, 1)
for errors in backtests:
    closed_form = np.linalg.solve(errors @ errors.T, np.ones(5))
    assert np.allclose(least_squares(errors), closed_form / closed_form.sum())
    # At the least error, no member's extra weight would lower it.
    blend = non_negative(errors) @ errors
    assert (errors @ blend >= (1 - 1e-6) * (blend @ blend)).all()

# %% [markdown]
# ### Members that are nearly the same
#
# Here are the correlations between the members' scaled errors. Each entry is for the member of its
# row and the member of its column.

# %%
scaled_errors[members].corr().round(3)

# %% [markdown]
# Theta and smoothing have a correlation above 0.99, so Theta is almost a copy of smoothing. The
# line is close to both, because all three use the same season.
#
# A small example shows why that is dangerous. Suppose that a backtest has only one month, and that
# least squares chooses the weights of two similar members.
#
# | | A | B | Actual value | −9 × A + 10 × B |
# |---|---|---|---|---|
# | in the backtest | 100 | 101 | 110 | 110 |
# | next year | 100 | 97 | 100 | 70 |
#
# The weights −9 and 10 add up to 1, and they fit the backtest perfectly. They multiply the tiny
# difference between A and B by ten, to explain an error that was only luck. Next year the
# difference is −3, and that is also multiplied by ten.
#
# The next figure shows this for our example series. The first slider moves the weights from equal
# weights (0) to the least-squares weights (1). The top panel shows the weights, in the order of our
# five methods. The bottom panel shows the combination in the two years of the backtest, and then in
# 2006.

# %%
picture("towards_least_squares")

# %% [markdown]
# **Try it.** Move the first slider to 0, and then slowly back to 1. Theta gets a huge positive
# weight, and smoothing gets a huge negative one. The fit to the backtest improves a little, but the
# forecast of 2006 moves far from the actual values. Then remove Theta with the second slider. The
# weights stay much smaller, and the forecast stays near the data.
#
# Is that the cause in the other series too? We test it by leaving out each member in turn.

# %%
names = ["average", "least squares"]
for left_out in members:
    kept = list(members)  # a copy of the list
    kept.remove(left_out)
    tests["without " + left_out] = combine(least_squares, kept)
    names.append("without " + left_out)
scoreboard(tests, names)

# %% [markdown]
# Leaving out seasonal naive or last year's mean changes almost nothing. Leaving out any one of the
# three similar members removes most of the extra error. Three similar members have two small
# differences between them. Least squares can multiply those two differences so that each of the
# backtest's two years gets a mean error near zero. That does not help in the next year.
#
# With four members, least squares is still worse than the average. This is overfitting (lesson 05):
# 24 errors from only two origins are too few to estimate the weights. So begin with equal weights.
# If you estimate weights, allow no negative ones, and remove any member that nearly copies another.
#
# ### Exercise 3: choose a new member
#
# You use the average of two members, whose errors both have an sd of 10 and a correlation of 0.8.
# You may add one more member to the average. Which will reduce its error most? Answer with one of
# these words, in quotes:
#
# - `"copy"`: a small change to your first member. Its sd is 9.9, and its errors have a correlation
#   of 0.99 with that member's.
# - `"different"`: another kind of method. Its sd is 12, and its errors have a correlation of 0.2 with
#   those of both members.
# - `"poor"`: a method with an sd of 40, whose errors have no correlation with those of your members.

# %% tags=["claim"]
assert scaled_errors.corr().Theta["smoothing"] > 0.99
assert scaled_errors.corr().line[["smoothing", "Theta"]].min() > 0.88
assert -9 * 100 + 10 * 101 == 110 and -9 * 100 + 10 * 97 == 70
board = scoreboard(tests, names)
gaps = board["minus the average"]
share_left = gaps.iloc[2:] / gaps["least squares"]
assert share_left.iloc[:2].between(0.9, 1.1).all()
assert (share_left.iloc[2:] < 1 / 3).all()
assert (gaps > 2 * board["standard error"]).iloc[2:].all()
# The three similar members alone cancel most of both years' mean errors.
fitted = np.array([least_squares(e[2:]) @ e[2:] for e in backtests])
yearly = [
    np.median(abs(each.reshape(96, 2, 12).mean(axis=2)))
    for each in (fitted, backtests.mean(axis=1))
]
assert yearly[0] < yearly[1] / 4, yearly
variances = [
    360 + sd**2 + 2 * 10 * sd * (first + second)
    for sd, first, second in [(9.9, 0.99, 0.8), (12, 0.2, 0.2), (40, 0, 0)]
]
assert np.argmin(variances) == 1 and variances[2] / 9 > 360 / 4

# %% tags=["exercise"]
# solution
useful_member = "different"
# starter: useful_member = ...
check("useful_member", useful_member)

# %% [markdown]
# *This is a good place to stop.*

# %% [markdown]
# ## Part 3: How can we give the average an interval?
#
# Most of our intervals have come from a model of the noise. Our average has no such model, but it
# has past errors. Lesson 14 used past errors as draws. Here we ask exactly how large the next error
# will be, compared with them.
#
# ### The place of the next error
#
# Suppose that we have nine past errors. We ignore their signs, and put their sizes in order. They
# divide the line into ten places where the size of the next error could be.

# %%
picture("ten_places")

# %% [markdown]
# Now assume that there is nothing special about the next error: every order of the ten errors was
# equally likely. Errors like that are called **exchangeable**. Then the next error is as likely to
# be the smallest of the ten as the second smallest, and so on. So each place has a probability of
# 1/10, however wide it is.
#
# Eight of the ten places are below 11, which is the eighth smallest size. So the next error has an
# 80% chance of being between −11 and 11. If the forecast is 200, an 80% interval is from 189 to 211.
# The distance 11 is the **margin**, and the result is a **conformal interval**. (The 80% is an average
# over all the sets of nine errors that we might have had. More errors give a more reliable margin.)
#
# In general, $n$ past errors make $n + 1$ places. The coverage is the share of the values that are
# inside their intervals, and the *level* of an interval is the coverage that we want, such as 0.8.
# (It has nothing to do with the level of a series.) The margin is the $k$-th smallest size, where
#
# $$k = \text{level} \times (n + 1), \text{ rounded up}$$
#
# We did not assume that the errors are normal, or that the method is good. A poor method just gets
# a wide interval. But the errors must come from a backtest. The residuals of a fit are too small,
# because the fit has already seen those values.
#
# ### Exercise 4: the conformal margin
#
# `errors` is a NumPy array of past errors, with their signs. Return the margin for the given
# `level`. If $k$ is more than $n$, there are too few errors: return `np.inf`, which means infinity.
# `np.ceil` rounds up, and `np.sort` puts an array in order.


# %% tags=["exercise"]
def conformal_margin(errors, level):
    # solution
    k = int(np.ceil(level * (len(errors) + 1)))
    if k > len(errors):
        return np.inf
    return np.sort(np.abs(errors))[k - 1]
    # starter: return ...


check("conformal_margin", conformal_margin)

# %% [markdown]
# ### Intervals for the 96 series
#
# One series has only twelve errors in a year, which would give a very uncertain margin. So we put
# together the errors of all 96 series in the year before. Large series have large errors, so we
# first divide each error by its series' `typical` error. Afterwards, we multiply the margin by
# `typical` again.


# %%
def margin_of(errors):  # for a level of 90%, from at least nine errors
    k = int(np.ceil(0.9 * (len(errors) + 1)))
    return np.sort(np.abs(errors))[k - 1]


results["error"] = results["actual"] - results["average"]
before = results[results["year"] == 2005]
now = results[results["year"] == 2006].copy()

multiple = margin_of(before["error"] / before["typical"])
now["margin"] = multiple * now["typical"]
now["inside"] = now["error"].abs() <= now["margin"]
print(f"The margin is {multiple:.2f} typical errors.")
print(f"The coverage in 2006 is {now['inside'].mean():.0%}.")
picture("example_and_all_series", example, now)

# %% [markdown]
# The coverage of all the series together is 89%, which is close to our 90%. The top panel shows the
# example series, where all twelve months are inside the interval. That was partly luck. The bottom
# panel counts the months that are inside for each of the 96 series. Most have 11 or 12, but four
# series have fewer than six. A forecast that is too low in one month is often too low in the next,
# so the months outside come in groups. One example could have made the intervals look perfect, or
# useless.
#
# ### Is the coverage right for every group of series?
#
# What if we had not divided by `typical`? Then all the series would get the same margin, as a
# number of patients. We compare the two choices in four groups of series, from the smallest to the
# largest.

# %%
same_margin = margin_of(before["error"])
now["inside, unscaled"] = now["error"].abs() <= same_margin

coverage = {"all": now[["inside", "inside, unscaled"]].mean()}
for number, name in enumerate(["smallest", "small", "large", "largest"]):
    products = by_size[24 * number : 24 * (number + 1)]
    group = now[now["product"].isin(products)]  # the rows of those products
    coverage[name] = group[["inside", "inside, unscaled"]].mean()
pd.DataFrame(coverage).round(2)

# %% [markdown]
# Both rows have a coverage near 90% for all the series together. But the unscaled margin never
# misses a small series, and it misses the largest series in more than a third of their months.
#
# A conformal interval guarantees only **marginal coverage**: the right coverage on average, over
# all the kinds of error that we put together. It guarantees nothing for one group. So make the
# errors alike before you put them together, and then check each group that matters to you.
#
# Our errors differ in two more ways. The next table has the coverage of the scaled intervals in
# each year, by the number of months ahead.

# %%
ahead = np.tile(["1 to 6 ahead"] * 6 + ["7 to 12 ahead"] * 6, 96)  # 96 copies
by_year = {}
for year in [2003, 2004, 2005, 2006]:
    earlier = results[results["year"] == year - 1]
    later = results[results["year"] == year]
    margin = margin_of(earlier["error"] / earlier["typical"]) * later["typical"]
    by_year[year] = (later["error"].abs() <= margin).groupby(ahead).mean()
pd.DataFrame(by_year).round(2)

# %% [markdown]
# In three of the four years, the later months have a lower coverage. They are harder to forecast,
# so with enough errors we would give each distance its own margin.
#
# The years differ even more. The errors of 2003 were much larger than those of 2002, so its
# coverage is only about 80%. Those large errors then made the intervals for 2004 too wide. Errors
# from different times are seldom exactly exchangeable, and then a coverage of 90% is not
# guaranteed.
#
# *This is a good place to stop.*

# %% tags=["claim"]
inside = now.groupby("product").inside.sum()
assert inside[example.name] == 12 and (inside >= 11).mean() > 0.6
assert (inside < 6).sum() == 4
signed = (now.error / now.typical).to_numpy().reshape(96, 12)
assert np.corrcoef(signed[:, 1:].ravel(), signed[:, :-1].ravel())[0, 1] > 0.3
shares = pd.DataFrame(coverage)
assert list(shares["all"].round(2)) == [0.89, 0.9]
assert shares.loc["inside"].between(0.86, 0.94).all()
assert shares.smallest.iloc[1] == 1 and shares.largest.iloc[1] < 2 / 3
assert shares.small.iloc[1] == 1
years = pd.DataFrame(by_year)
assert (years.iloc[1] < years.iloc[0]).sum() == 3
assert abs(years[2003].mean() - 0.8) < 0.03 and years[2004].mean() > 0.94
# The promise holds for very heavy tails: 18 of 20 places, within 3 sds.
trials = np.random.default_rng(1).standard_cauchy((4000, 20))
kept = [abs(row[0]) <= margin_of(row[1:]) for row in trials]
assert abs(np.mean(kept) - 0.9) < 3 * np.sqrt(0.09 / 4000)

# %% [markdown]
# ## Part 4: What if the size of the errors changes?
#
# To study this, we need a longer series. We use the price of a British pound in US dollars, in each
# week from 1980 to 1987. We forecast one week ahead with the naive forecast, which repeats the last
# price. So the error is the week's change, which we measure in per cent. The 51 errors of 1980 give
# us a conformal margin.

# %%
file = datasets.DATA / "pound_dollar.csv"
pound = pd.read_csv(file, index_col=0, parse_dates=True)["dollars"]
changes = (100 * pound.diff() / pound.shift(1)).dropna()

first_margin = margin_of(changes.loc["1980"])
errors = changes.loc["1981":]
print(f"margin {first_margin:.2f}%")
print(f"coverage from 1981: {(errors.abs() <= first_margin).mean():.0%}")

# %% [markdown]
# The coverage is only 78%, because the later errors were larger than those of 1980. But we learn
# every week whether the interval contained the value, and we can use that. After a *miss*, when the
# value is outside, we make the margin much larger. After a *hit*, when it is inside, we make the
# margin a little smaller.
#
# The top panel below shows each week's error, and a band from minus the margin to plus the margin.
# The bottom panel shows the coverage so far. The slider sets how fast the margin changes.

# %%
picture("margin_that_adapts")

# %% [markdown]
# **Try it.** Move the speed to 0. The margin is then fixed, and there are many misses in 1981 and
# 1985. Return to a speed of 0.5. The band now jumps outwards after each miss, and slowly narrows
# between misses. The coverage ends at 90%. Then try the highest speed. The coverage is still about
# 90%, but the band is often far too wide or far too narrow.
#
# For a 90% interval, a miss adds 0.9 times the speed, and a hit subtracts 0.1 times the speed. So
# one miss cancels nine hits, and the margin stays at about the same size only if one week in ten is
# a miss. Here are three weeks with a speed of 2.
#
# | Margin | Error | Result | Next margin |
# |---|---|---|---|
# | 5 | 3 | hit | 5 − 0.1 × 2 = 4.8 |
# | 4.8 | −7 | miss | 4.8 + 0.9 × 2 = 6.6 |
# | 6.6 | 6 | hit | 6.6 − 0.1 × 2 = 6.4 |
#
# This is an **adaptive conformal interval**. Let $\text{miss}_t$ be 1 if the size of the error in
# week $t$ is larger than the margin, and 0 otherwise. Then
#
# $$\begin{aligned}
# \text{margin}_{t+1} = {} & \text{margin}_t \\
# & + \text{speed} \times (\text{miss}_t - 0.1)
# \end{aligned}$$
#
# ### Exercise 5: adapt the margin
#
# `errors` is a NumPy array of errors in order of time, and `first` is the margin for the first of
# them. Return an array of the same length, with the margin that was in use for each error. A margin
# must not depend on the error of its own week.

# %% tags=["claim"]
assert round((errors.abs() <= first_margin).mean(), 2) == 0.78
assert errors.std() > 1.2 * changes["1980"].std()


# %% tags=["exercise"]
def adaptive_margins(errors, first, speed):
    # solution
    margins = [first]
    for error in errors[:-1]:
        miss = abs(error) > margins[-1]
        margins.append(margins[-1] + speed * (miss - 0.1))
    return np.array(margins)
    # starter: return ...


check("adaptive_margins", adaptive_margins)

# %% [markdown]
# ### Why does the coverage end near 90%?
#
# Add up all the changes of the margin in $n$ weeks. The total is the speed times (the number of
# misses minus $0.1\,n$). It is also the last margin minus the first. So
#
# $$\text{share of misses} = 0.1 + \frac{\text{last} - \text{first}}{\text{speed} \times n}$$
#
# The margin stops growing when it is larger than all the errors, and it stops shrinking when it is
# below zero. So if the errors do not grow without limit, the fraction shrinks towards zero as $n$
# grows, and the coverage approaches 90%. We did not assume that the errors are exchangeable.
#
# But this is only about the coverage over a long time, and it is true even for a very bad speed. So
# we also score each margin as a 90% quantile of the error's size, with lesson 14's quantile loss.
# And we compare with a simple baseline: a new conformal margin every week, from the last 51 errors.


# %%
def adapt(errors, margin, speed):
    margins = []
    for error in errors:
        margins.append(margin)
        miss = abs(error) > margin  # True counts as 1, and False as 0
        margin = margin + speed * (miss - 0.1)
    return margins


margins = pd.DataFrame({"fixed": first_margin}, index=errors.index)
# Apply margin_of to each window of 51 weeks, and use it one week later.
margins["last 51 errors"] = changes.rolling(51).apply(margin_of).shift(1)
for speed in [0.1, 0.5, 4]:
    margins[f"speed {speed}"] = adapt(errors, first_margin, speed)

losses, hits = pd.DataFrame(), pd.DataFrame()
for name in margins.columns:
    excess = errors.abs() - margins[name]  # positive for a miss
    losses[name] = np.maximum(0.9 * excess, -0.1 * excess)  # the larger one
    hits[name] = excess <= 0

years = errors.index.year.rename("year")
table = losses.groupby(years).mean()  # each year's mean loss
table.loc["all years"] = losses.mean()  # adds a row
table.loc["coverage"] = hits.mean()
table.round(2)

# %% [markdown]
# The last row is the coverage, and the other rows are mean losses. The fixed margin has the wrong
# coverage, and the other four are all near 90%. A speed of 4 has a coverage of 90%, but the largest
# loss over all the years. A speed of 0.5 has the smallest loss. The margin from the last 51 errors
# is not much worse, so it is a good simple choice.
#
# Now compare the years. Nearly all of the gain over the fixed margin comes from 1981 and 1985, when
# the errors were large. In the other years, the fixed margin is about as good, or better. So
# adapting protects us in unusual years, and these seven years are too few to say how much it gains
# on average. Start with a speed that is about a tenth to a quarter of the margin, and compare
# speeds in a backtest.
#
# No margin can foresee a sudden change. It grows only after the misses have happened. If you
# forecast twelve months ahead, you wait twelve months to learn of a miss, so the margin adapts much
# later. [Lesson 23](23_volatility.ipynb) has more on errors whose size changes.

# %% tags=["claim"]
assert np.allclose(adapt([3, -7, 6, 0], 5, 2), [5, 4.8, 6.6, 6.4])
for speed in (0.1, 0.5, 4):
    used = adapt([*errors, 0], first_margin, speed)
    share = (errors.abs() > used[:-1]).mean()
    assert np.isclose(share, 0.1 + (used[-1] - used[0]) / speed / len(errors))
assert len(changes["1980"]) == 51
assert hits.mean().iloc[1:].between(0.875, 0.91).all()
assert list(losses.mean().sort_values().index[[0, -1]]) == [
    "speed 0.5",
    "speed 4",
]
assert round(hits["speed 4"].mean(), 2) == 0.9
assert losses["last 51 errors"].mean() < 1.1 * losses["speed 0.5"].mean()
gains = table.iloc[:7, 1:4].rsub(table["fixed"].iloc[:7], axis=0)
assert (gains.loc[[1981, 1985]] > 0.1).all(axis=None)
assert (gains.drop([1981, 1985]) < 0.03).all(axis=None)
assert (gains.mean() < 2 * gains.sem()).all()
for year in range(1981, 1985):  # other years for the first margin
    later = changes[str(year + 1) :].abs()
    used = adapt(later, margin_of(changes[str(year)]), 0.5)
    assert abs((later <= used).mean() - 0.9) < 0.02

# %% [markdown]
# ## Case: four suppliers
#
# A company with 200 shops buys forecasts of each shop's weekly sales from four suppliers, A to D.
# The suppliers joined at different times. Each has sent its forecasts for the last 26 weeks, and
# for week 27, which has not yet happened. The data are simulated.
#
# The table has a row for each week and shop. It also has the shop's `usual` sales, and what the
# shop `sold`. Here are its first three rows and its last two.

# %%
record = case_data("blended_week")
record.iloc[[0, 1, 2, -2, -1]]

# %% [markdown]
# Forecast week 27. Answer with an array of 200 rows, one for each shop in order. Its three columns
# are the low end of a 90% interval, your forecast, and the high end. The check knows how the sales
# were simulated, so it judges your answer on all the sales that could happen:
#
# - Your RMSE, as a share of the usual sales, may be at most 20% larger than the smallest possible.
# - Your coverage must be from 83% to 96%, both for the 100 smaller shops and for the 100 larger ones.
#
# Look at the suppliers' past errors before you trust them.

# %% [markdown] tags=["worked"]
# ### A worked answer
#
# The largest shop sells 100 times as much as the smallest, so we divide each error by the usual
# sales. We first try inverse-error weights from all 26 weeks.

# %% tags=["worked"]
shares = pd.DataFrame()
for name in ["A", "B", "C", "D"]:
    shares[name] = (record["sold"] - record[name]) / record["usual"]
inverses = 1 / (shares**2).mean()
(inverses / inverses.sum()).round(2)

# %% [markdown] tags=["worked"]
# D gets the largest weight. Was it the best supplier in every week?

# %% tags=["worked"]
weekly = np.sqrt((shares**2).groupby(record["week"]).mean())
ax = axes("week", "RMSE, as a share of usual sales")
ax.plot(weekly, label=list(weekly.columns))
show(
    ax,
    alt="D's error is tiny for 20 weeks, and then the largest of the four. "
    "The errors of the others do not change.",
)

# %% [markdown] tags=["worked"]
# D's errors are tiny for 20 weeks, and after that they are the largest. This suggests leakage
# (lesson 14). D probably joined in week 21, and made its earlier "forecasts" with a model that had
# already seen those sales. Those errors would give D too much weight, and would make our margin too
# small.
#
# So we use only weeks 21 to 26. D is then the worst supplier, but not by so much that we must leave
# it out. We take the average of all four. It has no estimated weights, so its 1,200 errors in those
# weeks are fair ones for a conformal margin.

# %% tags=["claim"]
assert inverses.idxmax() == "D" and weekly.D.loc[:20].max() < 0.03
assert (weekly.loc[21:26].idxmax(axis=1) == "D").all()
assert weekly.loc[21:26].mean().max() < 1.5 * weekly.loc[21:26].mean().min()

# %% tags=["exercise"]
record = case_data("blended_week")
# solution
average = record[["A", "B", "C", "D"]].mean(axis=1)
sizes = (record["sold"] - average).abs() / record["usual"]
trusted = sizes[record["week"].between(21, 26)]
k = int(np.ceil(0.9 * (len(trusted) + 1)))
margin = np.sort(trusted)[k - 1] * record["usual"]

every_week = np.column_stack([average - margin, average, average + margin])
blended_week = every_week[record["week"] == 27]
# starter: blended_week = ...
check("blended_week", blended_week)

# %% [markdown]
# ## Key points
#
# - The errors of different methods partly cancel. An average helps most when its members are about
#   equally good, and make different errors.
# - Estimated weights seldom beat equal weights by much. Least squares can give huge weights to
#   members that are nearly the same.
# - Past errors from a backtest give any method a conformal interval. Its coverage is right only on
#   average, and only if the errors are exchangeable.
# - An adaptive margin grows after a miss, and shrinks after a hit. It keeps the coverage right over a
#   long time, even when the errors change.
#
# So we need not choose one method. But an average cannot fix an error that all its members share.
# It also explains nothing: to measure the effect of a law or a price, you still need a model.
#
# [Lesson 27](27_choosing_ets_and_arima.ipynb) shows how to choose ETS and ARIMA models, which make
# good members. [Lesson 30](30_learned_models.ipynb) asks whether machine learning can beat our
# average.

# %% [markdown]
# ## Going deeper
#
# ### An average is never worse than its members' mean score
#
# Let the $m$ members have the errors $e_1, \dots, e_m$ in one month. The average's error is their
# mean, $\bar e$ ("e bar"). Write each error as $\bar e + (e_i - \bar e)$, square it, and take the
# mean over the members. The term $2\,\bar e\,(e_i - \bar e)$ has a mean of zero, which leaves
#
# $$\bar e^{\,2} = \text{mean}(e_i^2) - \text{mean}\big((e_i - \bar e)^2\big)$$
#
# So the average's squared error is the mean of the members' squared errors, minus a number that
# measures how much they disagree. This holds for any data.
#
# ### The best weights
#
# Give B the weight $w$, and A the weight $1 - w$. Write $c = \rho\,\sigma_A\,\sigma_B$ for the
# covariance of their errors. The combination's error has the variance
#
# $$(1 - w)^2 \sigma_A^2 + w^2 \sigma_B^2 + 2\,w\,(1 - w)\,c$$
#
# Its derivative with respect to $w$ is
# $2\,w\,(\sigma_A^2 + \sigma_B^2 - 2c) - 2\,(\sigma_A^2 - c)$. That is zero when
#
# $$w = \frac{\sigma_A^2 - c}{\sigma_A^2 + \sigma_B^2 - 2c}$$
#
# If $c = 0$, this is the inverse-error weight. The denominator is the variance of the difference
# between the members. For two near copies it is almost zero, so a small error in the estimates
# makes a huge change in $w$.
#
# With weights that add up to 1, the combination's error is $e_A - w\,(e_A - e_B)$. That is the
# residual of a regression of $e_A$ on $e_A - e_B$. Our `least_squares` runs this regression, with
# the last member as A, and a column for each other member. Our `non_negative` uses SciPy's `nnls`,
# a regression that allows no negative estimates. Its rows ask for a combined error of 0 in each
# month, and one more row asks for weights that add up to 1. Dividing by their sum then gives the
# exact answer.
#
# ### Combining whole distributions
#
# If each member gives draws, there are two usual ways to combine them. We can put all the draws
# together, or we can take the mean of the members' quantiles. Here two members disagree about the
# centre, and each has an sd of 10.

# %%
rng = np.random.default_rng(1)
first, second = rng.normal(80, 10, 4000), rng.normal(120, 10, 4000)
ends = [0.05, 0.95]
together = np.quantile(np.concatenate([first, second]), ends)
mean_of_ends = (np.quantile(first, ends) + np.quantile(second, ends)) / 2
print("all the draws together:", together.round())
print("mean of the quantiles: ", mean_of_ends.round())

# %% [markdown]
# The first interval is twice as wide, because it includes the disagreement. That helps if each
# member's own interval is too narrow. The second is only as wide as the members' intervals. Use the
# CRPS in a backtest to choose between them.
#
# ### Adapting the level
#
# Our rule for the margin is called *quantile tracking* by Angelopoulos, Candès and Tibshirani. The
# first adaptive method, by Gibbs and Candès, changes the level in the same way. After a miss it
# might ask for a 93% conformal interval in place of a 90% one. Its speed then has no units. But its
# level can pass 100%, and then the interval is infinite.
#
# ### The course's `forecast` is a combination
#
# `forecast` removes the effects of the calendar, and gives the rest of the series to six kinds of
# simple member. Members with similar errors in a backtest get similar weights, and no weight is
# negative. The combination's past errors set the width of the intervals. [The page on
# `forecast`](../docs/forecast.md) describes each stage. If you give it a table, it returns a
# forecast for each column. We compare it with our average in 2006.

# %% tags=["nbval-ignore-output"]
automatic = forecast(patients.loc[:"2005"], 12)
quantiles = []
for product in patients.columns:
    draws = automatic[product].draws
    quantiles.extend(np.quantile(draws, [0.05, 0.5, 0.95], axis=0).T)
now[["low", "forecast", "high"]] = quantiles

inside = now["actual"].between(now["low"], now["high"])
print(f"The coverage of all 96 series is {inside.mean():.0%}.")
automatic[example.name].plot(
    actual=example.loc["2006"],
    alt="For the example series, the actual values of 2006 are inside the 90% "
    "interval of the automatic forecast.",
)
scoreboard(now, ["average", "forecast"])

# %% [markdown]
# The two are about equally accurate, and both have a coverage near 90%. On regular monthly series
# like these, a simple average is hard to improve on. `forecast` also gives whole paths, and it can
# deal with holidays, gaps and outliers.

# %% tags=["claim"]
each = results[members].rsub(results.actual, axis=0)
assert np.allclose(
    results.error**2, (each**2).mean(axis=1) - each.var(axis=1, ddof=0)
)
pair = backtests[0][[0, 2]]
(a, c), (_, b) = pair @ pair.T
assert np.isclose(least_squares(pair)[1], (a - c) / (a + b - 2 * c))
assert 1.9 < np.ptp(together) / np.ptp(mean_of_ends) < 2.1
row = scoreboard(now, ["forecast"]).iloc[0]
assert abs(row["minus the average"]) < 2 * row["standard error"]
assert 0.87 < inside.mean() < 0.93
assert inside[now["product"] == example.name].all()
assert automatic[example.name].choices["members"].count("%") == 6

# %% [markdown]
# ## Further reading
#
# - Hyndman and Athanasopoulos, [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/),
#   3rd edition, section 13.4, on forecast combinations.
# - Wang, Hyndman, Li and Kang, [Forecast combinations: an over 50-year
#   review](https://arxiv.org/abs/2205.04216), on weights, the puzzle, and combining distributions.
# - Angelopoulos and Bates, [A Gentle Introduction to Conformal Prediction and Distribution-Free
#   Uncertainty Quantification](https://arxiv.org/abs/2107.07511), section 1.
# - Gibbs and Candès, [Adaptive Conformal Inference Under Distribution
#   Shift](https://arxiv.org/abs/2106.00170).
# - Angelopoulos, Candès and Tibshirani, [Conformal PID Control for Time Series
#   Prediction](https://arxiv.org/abs/2307.16895), for Part 4's rule and some improvements to it.

# %% [markdown] tags=["talk"]
# @part 1
#
# > We have several methods, and they disagree. We will see that we need not choose one of them.
#
# ## Five methods give five different forecasts
# @figure members_one_by_one
#
# > This is one of 96 monthly series of hospital patients, and we forecast a year ahead. Ask which
# > method the room would have chosen before seeing the points. The last panel is the mean of the
# > five, which is a forecast combination. The five methods are its members.
#
# ## Errors with opposite signs partly cancel
# @table The average's error
#
# > Cover the last column, and let the room compute it. A and B both have an MAE of 4, and their
# > average has an MAE of 2. Students often expect an average to be only as good as a middle member.
#
# ## If the members make the same errors, nothing cancels
# @figure errors_that_cancel; correlation=1; sd=10
#
# > In the top panel, the two members' errors are on top of each other. In the bottom panel, every
# > weight gives the same sd. Ask what will happen when we lower the correlation.
#
# ## With different errors, the average beats both members
# @figure errors_that_cancel; correlation=0; sd=10
#
# > The orange line is always halfway between the two points. Point to the lowest place on the
# > curve. The curve is nearly flat there, which will matter in Part 2.
#
# ## A much worse member can make the average worse
# @figure errors_that_cancel; correlation=0; sd=20
#
# > B's errors are now twice as large as A's. The orange point is above the dashed line, so A alone
# > is better. An average helps most when its members are about equally good.
#
# ## We can compute the sd of the average's error
# @formula \text{sd} = \frac12
#
# $\sigma_A$ and $\sigma_B$ are the sds of the errors, and $\rho$ is their correlation.
#
# > Under the root is the variance of the sum of the two errors. With two sds of 10 and a
# > correlation of 0.28, the result is 8. Leave the formula on the board for the next question.
#
# ## What is the sd of the errors of this average?
# The errors of two members have sds of 6 and 10.
#
# Their correlation is 0.5.
#
# @question sd_of_average
#
# ## On 96 series, no member beats the average
# @figure gaps_from_the_average
#
# > A point to the right of the orange line is worse than the average, over five years. For
# > smoothing and last year's mean, the difference could be luck. But we could not have known in
# > advance which members those would be.
#
# ## An error that all the members share does not cancel
# @output 0.03  0.28  0.39
#
# These are mean scaled errors. Positive means too low.
#
# > Ask the room to find the two years in which every method was too low. In 2003 and 2004, many
# > series rose more than any member forecast. Averaging cannot help with that.
#
# @part 2
#
# > It seems wasteful to give the worst member as much weight as the best. Ask who expects estimated
# > weights to do much better.
#
# ## A smaller past error can give a larger weight
# @table 1 / MSE
#
# > MSE is the mean squared error in a backtest. Divide each inverse by their sum, which is 0.2.
# > These are inverse-error weights, and they add up to 1.
#
# ## Estimated weights gain little, and can lose a lot
# @output inverse error
#
# The weights come from the two years before each test.
#
# > The scores are MASEs. Least squares chooses the weights whose combination was best in the
# > backtest, and non-negative does the same with no weight below zero. No rule gains more than
# > about 1%, which is called the forecast combination puzzle. Ask why least squares is so bad.
#
# ## Least squares multiplies a tiny difference
# @table in the backtest
#
# > A and B are nearly the same. The weights −9 and 10 add up to 1, and fit the backtest perfectly.
# > Next year, the difference between A and B is also multiplied by ten.
#
# ## With equal weights, the forecast stays near the data
# @figure towards_least_squares; share=0; members=all five
#
# > This is our example series. The grey area is the backtest, and the orange line is the forecast
# > of 2006. Ask the room to remember how close the green line is to the points.
#
# ## Two near copies get huge weights with opposite signs
# @figure towards_least_squares; share=1; members=all five
#
# > Theta is almost a copy of smoothing. The fit to the backtest is a little better, and the
# > forecast is far worse. The weights that did best in the past need not forecast best.
#
# ## Without the near copy, the weights are small again
# @figure towards_least_squares; share=1; members=without Theta
#
# > Removing one of the similar members removes most of the extra error. Over all the series, least
# > squares is still worse than the average. So begin with equal weights.
#
# ## Which third member would help most?
# Your two members have sds of 10, and a correlation of 0.8.
#
# @question useful_member
#
# @part 3
#
# > The average has no model of the noise. But it has past errors, and they are enough for an
# > interval.
#
# ## Nine past errors make ten places for the next one
# @figure ten_places
#
# > Ask whether the next error is more likely to be in a wide place. If every order of the ten
# > errors was equally likely, it is not, and we call the errors exchangeable. Eight places are
# > below 11, so the forecast plus or minus 11 is an 80% interval.
#
# ## A conformal margin is the k-th smallest past error
# @formula \text{ rounded up}
#
# We have $n$ errors. The level is the coverage that we want.
#
# > We sort the sizes of the errors, without their signs. We did not assume that they are normal.
# > They must come from a backtest, because the residuals of a fit are too small.
#
# ## The coverage is 89% in all, but not for every series
# @figure example_and_all_series
#
# > We scaled the errors of 2005, and put all the series together. All twelve months of the example
# > are inside, but four series have fewer than six inside. One example could have made the
# > intervals look perfect, or useless.
#
# ## A coverage of 90% in all can be wrong for each group
# @output inside, unscaled
#
# The second row gives every series the same margin, in patients.
#
# > Both rows are near 90% for all the series together. Ask what the second row means for the
# > manager of a large product. A conformal interval guarantees only the coverage on average, which
# > is called marginal coverage.
#
# ## The coverage also changes from year to year
# @output 1 to 6 ahead
#
# > Each year uses the margin from the year before. The errors of 2003 were larger than those of
# > 2002, so its coverage is only about 80%. Errors from different times are seldom exactly
# > exchangeable.
#
# @part 4
#
# > We now forecast the price of the pound in dollars, one week ahead. The errors of 1980 give us
# > the first margin.
#
# ## A fixed margin contains only 78% of the later errors
# @figure margin_that_adapts; speed=0
#
# > The orange points are misses. Point to 1981 and 1985. Ask what we could do each week, when we
# > learn whether we missed.
#
# ## Widen after a miss, and narrow a little after a hit
# @table Next margin
#
# > The speed here is 2. Let the room compute the last row. One miss cancels nine hits, so the
# > margin is steady only if one week in ten is a miss.
#
# ## This is an adaptive conformal interval
# @formula \text{margin}_{t+1}
#
# The miss is 1 if the value was outside the interval, and 0 otherwise.
#
# > If the errors do not grow without limit, the margin cannot either. So over a long time the share
# > of misses must approach 0.1. We did not assume that the errors are exchangeable.
#
# ## The adaptive margin brings the coverage to 90%
# @figure margin_that_adapts; speed=0.5
#
# > The band jumps outwards after each miss, and then slowly narrows. It cannot foresee a sudden
# > change. Point to the first misses of 1985, which come before the band grows.
#
# ## A very bad speed also has a coverage of 90%
# @figure margin_that_adapts; speed=4
#
# > Ask whether anyone would use this band. It is often far too wide or far too narrow. So the
# > coverage alone is not enough, and we also need the quantile loss.
#
# ## Adapting helps in the years with large errors
# @output last 51 errors
#
# > Every row but the last is a quantile loss, so smaller is better. Nearly all of the gain is in
# > 1981 and 1985. A new margin each week from the last 51 errors is a good simple choice too.
#
# ## What to remember
# - Combine members that are about equally good, and that make different errors.
# - Begin with equal weights.
# - Past errors give an interval, whose coverage is right only on average.
# - If the errors change in size, adapt the margin.
#
# > Return to the opening question: we need not choose one method. But an average cannot fix an
# > error that all its members share.
