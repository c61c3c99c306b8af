# %% [markdown]
# # 05 · Autoregression
#
# **What will sales be over the next 14 weeks, and how large might our error be?**
#
# In this lesson you fit a model that predicts each value from earlier values. You use it to
# forecast, you say how uncertain the forecast is, and you test whether it is better than a simple
# guess. You need lessons [03](03_autocorrelation.ipynb) and [04](04_stationarity.ipynb).

# %%
import numpy as np
import pandas as pd
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.arima.model import ARIMA

from helpers import (
    Forecast,
    acf,
    axes,
    case_data,
    check,
    datasets,
    decompose,
    fit_ar,
    hint,
    pacf,
    picture,
    plot_correlations,
    plot_forecast,
    plot_series,
    show,
)

# %% [markdown]
# ## Part 1: How can a series predict its own future?
#
# We learn the method on a real series that suits it, and return to the sales in Part 2. Sunspots
# are dark areas on the Sun, and astronomers have counted them for centuries.

# %%
sunspots = datasets.sunspots()
plot_series(sunspots, alt="Sunspot numbers rise and fall about every 11 years.")

# %% [markdown]
# ### A regression on earlier values
#
# To predict this year's number, last year's number is not enough. We also need to know whether the
# numbers are rising or falling, so we need the number from two years ago too. Here is an example
# of a rule that uses two earlier values. Its numbers are small, so that you can check it by hand.

# %%
picture("two_earlier_values")

# %% [markdown]
# The rule expects 4 + 0.5 × 32 + 0.25 × 40 = 30 for this year. The actual value is 30 plus a shock,
# which is a new random number, as in lesson 04.
#
# This is a regression of a series on its own past, so it is called an **autoregression**. ("Auto"
# means self.) The number of earlier values is its **order**, $p$. We write AR(2) for an
# autoregression of order 2:
#
# $$y_t = c + \phi_1 y_{t-1} + \phi_2 y_{t-2} + e_t$$
#
# The constant $c$ is the intercept, and $\phi_1$ and $\phi_2$ (phi) are the coefficients. The shocks
# $e_t$ are white noise from a normal distribution. Their mean is zero, and their sd is called
# $\sigma$ (the Greek letter sigma). Lesson 04's rule was an AR(1) with $c = 0$.
#
# Different coefficients give very different series. In the next figure you choose $\phi_1$ and
# $\phi_2$, and the first panel shows them as a point. If the point is inside the triangle, the
# series is stationary. The second panel shows a series that is simulated with those coefficients.
# The third shows the ACF that a very long series would have.

# %%
picture("triangle_of_coefficients")

# %% [markdown]
# **Try it.**
#
# 1. Leave phi 2 at 0, and move phi 1 to −0.8. High and low values now alternate.
# 2. Choose 1.4 and −0.7. In this darker area, the series has waves, as the sunspots do.
# 3. Choose 0.6 and 0.4, whose sum is 1. On this edge of the triangle, the series has a unit root.
#    Then go outside the triangle, where the values grow without limit.
#
# ### Estimating the coefficients
#
# We estimate $c$, $\phi_1$ and $\phi_2$ by ordinary linear regression. We only have to arrange the
# series as a table. For the series 5, 8, 6, 9, 7, 4 and $p = 2$, the table is:
#
# | Value to predict | Ones, for the intercept | Lag 1 | Lag 2 |
# |---|---|---|---|
# | 6 | 1 | 8 | 5 |
# | 9 | 1 | 6 | 8 |
# | 7 | 1 | 9 | 6 |
# | 4 | 1 | 7 | 9 |
#
# The values 5 and 8 get no row, because they do not have two values before them.
#
# ### Exercise 1: fit an autoregression
#
# `y` is a NumPy array, and `p` is the order. Return one array with the estimates of $c$, $\phi_1$,
# …, $\phi_p$. As in lesson 03, `np.column_stack(columns)`
# turns a list of columns into a table, and `np.linalg.lstsq(table, target)[0]` gives the
# regression's estimate for each column.


# %% tags=["exercise"]
def ar_estimates(y, p):
    target = y[p:]  # the values to predict
    columns = [np.ones(len(target))]
    # solution
    for k in range(1, p + 1):
        columns.append(y[p - k : len(y) - k])
    return np.linalg.lstsq(np.column_stack(columns), target)[0]
    # starter: # Append a column for each lag from 1 to p, and then fit.
    # starter: return ...


check("ar_estimates", ar_estimates)

# %% [markdown]
# From now on we use the course's version, `fit_ar(y, p)`. It returns a fitted *model*: the rule,
# together with its estimated numbers. If we call it `model`, we can get these parts:
#
# | Write | To get |
# |---|---|
# | `model.intercept` | $c$ |
# | `model.coefficients` | an array with $\phi_1$, $\phi_2$ and so on |
# | `model.residuals` | the residuals: each value minus its prediction. They estimate the shocks |
# | `model.sigma` | $\sigma$, estimated from the residuals |
#
# We want to test a forecast later, so we hide the last 20 years. The values that we hide are the
# **test period**. The earlier values, to which we fit the model, are the **training data**.

# %%
known, hidden = sunspots.iloc[:-20], sunspots.iloc[-20:]
sun_model = fit_ar(known, 2)
print(f"c = {sun_model.intercept:.0f}, sigma = {sun_model.sigma:.0f}")
print("coefficients:", sun_model.coefficients.round(2))

# %% [markdown]
# The coefficients are almost 1.4 and −0.7, which gave waves in the figure above.
#
# ### Forecasting several steps ahead
#
# To forecast next year, we put the last two values into the rule. We cannot know the shock, so we
# use its mean, which is zero. For the year after that, we need next year's value. We do not have it,
# so we use its forecast.

# %% tags=["claim"]
assert list(sun_model.coefficients.round(1)) == [1.4, -0.7]

# %%
picture("forecasts_from_forecasts")

# %% [markdown]
# **Try it.** Start at 1 year ahead, and move forward one year at a time. At 3 years ahead or more,
# both blue inputs are forecasts. Then go to 40 years. With no new shocks, the wave slowly
# disappears.
#
# Here is the same calculation for our small example, whose last two values were 40 and then 32. In
# a yearly series, "2 steps ahead" means two years after the last known value.
#
# | Steps ahead | Lag 1 | Lag 2 | Forecast |
# |---|---|---|---|
# | 1 | 32 | 40 | 4 + 0.5 × 32 + 0.25 × 40 = 30 |
# | 2 | 30 | 32 | 4 + 0.5 × 30 + 0.25 × 32 = 27 |
# | 3 | 27 | 30 | 4 + 0.5 × 27 + 0.25 × 30 = 25 |
#
# The number of steps that we forecast is the **horizon**. A forecast that gives just one number for
# each step is a **point forecast**.
#
# ### Exercise 2: forecast
#
# Return an array with the next `horizon` point forecasts after the array `y`. `coefficients[0]` is
# $\phi_1$, and there may be any number of coefficients.


# %% tags=["exercise"]
def ar_forecast(y, intercept, coefficients, horizon):
    values = list(y)  # append each forecast to this list
    # solution
    for _ in range(horizon):
        forecast = intercept
        for k in range(1, len(coefficients) + 1):
            forecast += coefficients[k - 1] * values[-k]
        values.append(forecast)
    return np.array(values[len(y) :])
    # starter: return ...


check("ar_forecast", ar_forecast)

# %% [markdown]
# A fitted model does this with `model.forecast(horizon)`. `plot_forecast` draws the training data,
# a dictionary of forecasts, and the `actual` values.

# %% tags=["claim"]
assert list(ar_forecast([40, 32], 4, [0.5, 0.25], 3)) == [30, 27, 25]
assert np.isclose(ar_forecast([40, 32], 4, [0.5, 0.25], 200)[-1], 16)

# %%
plot_forecast(
    known.iloc[-40:],
    lines={"AR(2)": sun_model.forecast(20)},
    actual=hidden,
    alt="The forecast is near the first peak and the fall after it. Its second "
    "peak is much lower than the actual one.",
)

# %% [markdown]
# The forecast is a little too low at the first peak, and it follows the fall after that peak. Its
# second peak is much too low.
#
# ### Exercise 3: the distant future
#
# The forecasts of a stationary autoregression always come closer and closer to one value, called
# the **long-run mean**. In our small example it is 16. If both lags are 16, the next forecast is
# 4 + 0.5 × 16 + 0.25 × 16, which is 16 again.
#
# Find a formula for the long-run mean on paper. Then return it, for any number of coefficients.

# %% tags=["claim"]
errors = hidden - sun_model.forecast(20)
assert errors.iloc[:9].abs().mean() < 20 and errors.iloc[11] > 50
assert (errors.iloc[:3] > 0).all()
assert round(sun_model.forecast(500).iloc[-1]) == 49


# %% tags=["exercise"]
def long_run_mean(intercept, coefficients):
    # solution
    return intercept / (1 - np.sum(coefficients))
    # starter: return ...


check("long_run_mean", long_run_mean)

# %% [markdown]
# *This is a good place to stop.*

# %% [markdown]
# ## Part 2: How large might the forecast's error be?
#
# Now we return to the weekly sales. The first 90 weeks are our training data, and the last 14 are
# the test period.

# %%
surface = datasets.surface_sales()
train, test = surface["sales"].iloc[:90], surface["sales"].iloc[90:]
model = fit_ar(train, 2)
print(f"c = {model.intercept:.0f}, sigma = {model.sigma:.0f}")
print("coefficients:", model.coefficients.round(2))

# %% [markdown]
# Both coefficients are near 0.5, so each prediction is roughly the mean of the last two weeks. The
# sum of the coefficients is 0.96. A sum of 1 would give a unit root, so in this model a shock
# lasts for a long time.
#
# ### Simulating the future
#
# A point forecast sets every future shock to zero. But there will be shocks, and their sd is about
# 97 units. So let us simulate a shock for each future week, and add it before we go on to the
# next week. The result is one possible future, called a **path**.
#
# The first panel shows some paths. The second is a histogram of their values in one week. It is
# drawn sideways, so that both panels have the same vertical axis.

# %% tags=["claim"]
assert round(model.coefficients.sum(), 2) == 0.96 and round(model.sigma) == 97
assert round(model.coefficients[0], 2) == 0.52
sd_of_sum = np.sqrt(
    AutoReg(train, 2).fit().cov_params().iloc[1:, 1:].sum().sum()
)
assert 1.5 * sd_of_sum > 0.04  # for the key points

# %%
picture("paths_become_a_fan")

# %% [markdown]
# **Try it.** Start with one path, and add more. With 20 paths or more, an orange band marks the
# middle 90% of them. With 4,000 paths, its edges are smooth. Then move the week from 90 to 103,
# and watch the histogram spread over a larger range of sales.
#
# Here is the start of one path for Part 1's small example. Its random shocks are 6 and −2.
#
# | Steps ahead | Prediction from the two lags | Shock | Value of the path |
# |---|---|---|---|
# | 1 | 4 + 0.5 × 32 + 0.25 × 40 = 30 | 6 | 36 |
# | 2 | 4 + 0.5 × 36 + 0.25 × 32 = 30 | −2 | 28 |
#
# The second row uses 36, and not 30. So the second value contains its own shock, and also half of
# the first shock. That is why the paths spread apart.
#
# For the sales, the first week has only its own shock, so its sd is 97. The second week also has
# 0.52 times the first shock. Variances add, so its sd is $\sqrt{97^2 + (0.52 \times 97)^2} = 109$.
#
# A 90% **prediction interval** is a range that should contain the future value nine times in ten.
# We get one for each week by leaving out the lowest 5% and the highest 5% of the paths in that week.
#
# ### Exercise 4: from paths to an interval
#
# `paths` is an array with one row for each path, and one column for each step ahead. `share` is a
# number such as 0.9. Return two arrays, with a comma between them: the lower end of the interval
# at each step, and then the upper end.
#
# You can use `np.quantile`, from the statistics primer. With `axis=0`, it gives one quantile for
# each column.


# %% tags=["exercise"]
def interval(paths, share):
    # solution
    left_out = (1 - share) / 2  # at each end
    low = np.quantile(paths, left_out, axis=0)
    high = np.quantile(paths, 1 - left_out, axis=0)
    return low, high
    # starter: return ..., ...


check("interval", interval)

# %% [markdown]
# ### Keeping the paths in a `Forecast`
#
# `model.simulate(horizon)` returns an array of 4,000 paths. `Forecast(series, paths)` keeps paths
# together with the series that they continue, so that we can easily summarise them. If we call it
# `result`, we can get these things:
#
# | Write | To get |
# |---|---|
# | `result.draws` | the array of paths, with one row for each path |
# | `result.summary()` | a table, with one row for each future time |
# | `result.plot()` | a figure |
#
# Here we make the `Forecast` ourselves. From lesson 11 on, the course's models return one for you.

# %%
paths = model.simulate(14)
result = Forecast(train, paths)
result.summary().head(3).round()

# %% [markdown]
# The mean of the paths is almost the same as the point forecast. `q5`, `q50` and `q95` are their 5%,
# 50% and 95% quantiles. So `q50` is the median, and the 90% prediction interval goes from `q5` to
# `q95`.

# %%
result.plot(
    actual=test,
    last=40,  # show only the last 40 weeks of the training data
    alt="The 90% interval widens from 160 to about 350 units on each side, and "
    "contains all 14 test weeks.",
)

# %% [markdown]
# This drawing of the intervals is called a **fan**. The line is the median of the paths. The dark
# band contains the middle 50% of them, and the light band the middle 90%.
#
# So this model expects about 1,450 units a week. In the first week, the light band reaches 160
# units above and below the line. If the model is right, the error is smaller than that nine times
# in ten. In the last week, the band reaches about 350 units from the line.
#
# The share of the actual values that are inside their intervals is the **coverage**. For 90%
# intervals, it should be near 90% over many forecasts. Here all 14 values are inside.
#
# Paths can also answer other questions. To estimate the chance of any event, find the share of the
# paths in which it happens. For example, will sales be above 1,700 in at least one of the 14 weeks?

# %% tags=["claim"]
low, high = interval(paths, 0.9)
assert ((low < test) & (test < high)).all()
assert np.allclose((high - low)[[0, -1]] / 2, [160, 350], rtol=0.05)
assert np.allclose(paths.std(axis=0)[:2], [97, 109], rtol=0.04)
assert round(np.hypot(97, 0.52 * 97)) == 109
assert np.allclose(result.summary()["mean"], model.forecast(14), atol=10)
assert np.allclose(model.forecast(14), 1450, atol=25)

# %%
highest = result.draws.max(axis=1)  # the highest value of each path
# The format .0% prints a share as a percentage.
print(f"chance: {(highest > 1700).mean():.0%}")

# %% [markdown]
# ### Is it better than a simple guess?
#
# A **baseline** is a forecast that is so simple that anyone could make it. A model is useful only
# if it is better than the baselines. Here are two of them:
#
# - The **naive forecast** repeats the last value.
# - The **drift** forecast starts from the last value, and adds the mean change at each step. For
#   example, the values 10, 15 and 16 have the changes 5 and 1, whose mean is 3. So the drift
#   forecasts are 19, 22, 25 and so on.

# %%
last, ahead = train.iloc[-1], np.arange(1, 15)
forecasts = {
    "AR(2)": model.forecast(14),
    "naive": np.full(14, last),
    "drift": last + ahead * train.diff().mean(),
}
plot_forecast(
    train.iloc[-40:],
    lines=forecasts,
    actual=test,
    alt="The sales fall in the test period. The AR(2) forecast is almost flat, "
    "the naive one is a little higher, and the drift forecast rises.",
)
for name, forecast in forecasts.items():
    print(f"{name}: MAE {(test - forecast).abs().mean():.0f}")

# %% [markdown]
# The AR(2) has the smallest mean absolute error (MAE, from lesson 01). But none of the three
# forecasts expected the sales to fall.
#
# ### Exercise 5: a baseline by hand
#
# A series has 11 values. The first is 30, and the last is 50. What is its drift forecast for 4 steps
# ahead?

# %% tags=["claim"]
maes = [(test - forecast).abs().mean() for forecast in forecasts.values()]
assert round(maes[0]) == 118 and maes == sorted(maes)

# %% tags=["exercise"]
# solution
drift_by_hand = 50 + 4 * (50 - 30) / 10
# starter: drift_by_hand = ...
check("drift_by_hand", drift_by_hand)

# %% [markdown]
# ### One test is not enough
#
# The last time in the training data is the forecast's **origin**. Ours was week 89. Would the AR(2)
# also be the best from other origins?
#
# For each origin, the figure fits the model again, using only the weeks up to that origin. The upper
# panel shows the three forecasts, and the AR(2)'s interval. The lower panel shows the MAE of each
# method from every origin.

# %%
picture("moving_origin")

# %% [markdown]
# **Try it.** Move the origin back to week 63, just before the sales rise quickly. The AR(2) is now
# the worst of the three, and all 14 actual values are outside its interval. In the lower panel,
# look for the origins at which the orange line is the lowest.
#
# The AR(2) is better than both baselines from only 14 of these 51 origins. On average over the
# origins, its MAE is 161, and each baseline's MAE is about 150. The AR(2)'s 90% intervals have a
# coverage of only about 75%. So our first test was lucky. Always test a method from many origins.
#
# *This is a good place to stop.*

# %% tags=["claim"]
maes, inside = [], []
for origin in range(39, 90):
    past, came = np.split(
        surface["sales"].to_numpy()[: origin + 15], [origin + 1]
    )
    fitted = fit_ar(past, 2)
    rivals = (
        fitted.forecast(14),
        past[-1],
        past[-1] + ahead * np.diff(past).mean(),
    )
    maes.append([np.abs(came - rival).mean() for rival in rivals])
    low, high = interval(fitted.simulate(14), 0.9)
    inside.append((low < came) & (came < high))
assert len(maes) == 51 and (np.argmin(maes, axis=1) == 0).sum() == 14
assert np.mean(maes, axis=0).round().tolist() == [161, 150, 149]
assert abs(np.mean(inside) - 0.75) < 0.025

# %% [markdown]
# ## Part 3: How do we choose the order, and check the model?
#
# We chose the order 2 without any evidence. In this part we return to the sunspots, and choose the
# order from the data. Then we check the model that we have chosen.
#
# ### Why not use many lags?
#
# We need one more score. Take the forecast errors 1 and −7. Their squares are 1 and 49, and the mean
# of the squares is 25. The square root of that, 5, is the **root mean squared error** (RMSE). The
# MAE of the same errors is 4, so the RMSE gives more importance to large errors. Linear regression
# chooses the coefficients that give the smallest RMSE in the training data.
#
# The next figure fits autoregressions to only 40 years of sunspots, which are shaded. The upper
# panel shows a forecast of each year, 1 step ahead. The lower panel shows the RMSE of such
# forecasts for each order. Its blue line is for the training years, and its orange line is for all
# the later years, up to 2008.

# %%
picture("too_many_lags")

# %% [markdown]
# **Try it.** Raise the order from 2 to 20. In the training years, the forecasts come closer and
# closer to the points. In the later years, no higher order is as good as order 2, and order 20
# is much worse.
#
# With many coefficients, the model fits the noise of the training data, and that noise does not
# come again. This is called **overfitting**. So we cannot choose the order by the RMSE in the
# training data, which improves with every extra lag.
#
# ### Choosing the order
#
# One guide is lesson 03's PACF, which shows what each lag adds to the lags before it. For an
# AR($p$), the bars after lag $p$ are near zero. From here on we use all 309 years.

# %%
plot_correlations(
    {"PACF of the sunspots": pacf(sunspots, 20)},
    len(sunspots),
    unit="years",
    alt="The PACF is large at lags 1 and 2. It has smaller bars outside the "
    "band at lags 6 to 9.",
)

# %% [markdown]
# Lags 1 and 2 have much longer bars than the others. Lags 3 and 17 are slightly outside the band,
# which could be chance. But lags 6 to 9 are all outside it. Should we use an order of 9?
#
# To decide, we use a score that has two parts, and we choose the model with the lowest score.
#
# - The first part is lower when the model fits the training data better. With 100 residuals whose
#   RMSE is 10, it is 100 × log(10²) = 460.5.
# - The second part adds 2 for every number that we estimate. An AR(2) has four: $c$, $\phi_1$,
#   $\phi_2$ and $\sigma$. So this part is 8.
#
# Here is an example with three models, each with 100 residuals.
#
# | Model | RMSE | First part | Second part | Score |
# |---|---|---|---|---|
# | AR(1) | 11 | 479.6 | 6 | 485.6 |
# | AR(2) | 10 | 460.5 | 8 | 468.5 |
# | AR(3) | 9.95 | 459.5 | 10 | 469.5 |
#
# The second lag lowers the first part by much more than 2, so we keep that lag. The third lag
# lowers it by only 1, so we choose the AR(2). The score is Akaike's information criterion, or
# **AIC**. With $N$ residuals and $k$ estimates,
#
# $$\text{AIC} = N \log(\text{RMSE}^2) + 2k$$
#
# For a short series, AIC still tends to choose too many lags. The corrected AIC, or **AICc**, adds
# a little more for each estimate, so it is the safer one to use:
#
# $$\text{AICc} = \text{AIC} + \frac{2k(k+1)}{N-k-1}$$
#
# For the AR(2) in the table, that adds 40 / 95 = 0.4.
#
# These scores can only compare models that predict exactly the same values. An AR(15) cannot
# predict the first 15 years, so we leave those years out of every model's score.

# %% tags=["claim"]
first_parts = 100 * np.log(np.square([11, 10, 9.95]))
assert list(first_parts.round(1)) == [479.6, 460.5, 459.5]
assert round(2 * 4 * 5 / (100 - 4 - 1), 1) == 0.4
assert (pacf(sunspots, 9)[6:] > 1.96 / np.sqrt(309)).all() and len(
    sunspots
) == 309

# %%
orders = range(2, 16)
scores = []
for p in orders:
    # The first p values are only inputs, so predictions start at position 15.
    residuals = fit_ar(sunspots.iloc[15 - p :], p).residuals
    N, k = len(residuals), p + 2
    aic = N * np.log(np.mean(residuals**2)) + 2 * k
    scores.append(aic + 2 * k * (k + 1) / (N - k - 1))

ax = axes("order", "AICc")
ax.plot(orders, scores, "o-")
show(ax, alt="The AICc falls steeply from order 5 to order 9, and then rises.")

# %% [markdown]
# The AICc is lowest at order 9, which agrees with the PACF. With three centuries of data, we can
# estimate more coefficients than we could with 40 years.
#
# ### Checking the residuals
#
# The AICc finds the best of the models that we tried, but all of them may be poor. An autoregression
# assumes that its shocks are white noise. So its residuals should look like white noise too.
#
# We use lesson 03's Ljung-Box test, whose null hypothesis is white noise. A regression makes its
# own residuals look a little more like white noise than they should. To correct for that, we give
# the test the number of coefficients, as `model_df`.

# %% tags=["claim"]
assert orders[np.argmin(scores)] == 9 and N == 309 - 15
one_lag = fit_ar(sunspots.iloc[14:], 1).residuals
assert N * np.log(np.mean(one_lag**2)) > max(scores)

# %%
for p in [2, 9]:
    residuals = fit_ar(sunspots, p).residuals
    ljung_box = acorr_ljungbox(residuals, lags=[20], model_df=p)
    print(f"AR({p}): p-value {ljung_box['lb_pvalue'].iloc[0]:.3f}")

# %% [markdown]
# The AR(2)'s p-value is almost zero, so its residuals still have a pattern. The AR(9)'s is a little
# above 0.05, so the test finds no clear pattern in its residuals.
#
# ### Exercise 6: judge the price model
#
# The table of sales also has the laptop's price in each week. A colleague forecasts the price with
# an AR(3).

# %% tags=["claim"]
two, nine = (
    acorr_ljungbox(fit_ar(sunspots, p).residuals, range(12, 41), model_df=p)
    for p in (2, 9)
)
assert two.lb_pvalue.max() < 0.001 and 0.05 < nine.lb_pvalue[20] < 0.1
assert (nine.lb_pvalue > 0.05).mean() > 0.5, nine.lb_pvalue
assert nine.lb_pvalue.min() > 0.01

# %%
prices = surface["price"]
price_model = fit_ar(prices, 3)
Forecast(prices, price_model.simulate(8)).plot(
    alt="The price forecast rises from 807 to 820 dollars, with an interval "
    "of about 50 dollars on each side."
)

# %% [markdown]
# That forecast looks reasonable. But here is the ACF of the model's residuals, and their Ljung-Box
# test.

# %% tags=["claim"]
assert price_model.forecast(8).round().iloc[[0, -1]].tolist() == [807, 820]

# %%
residuals = price_model.residuals
plot_correlations(
    {"ACF of the residuals": acf(residuals, 40)},
    len(residuals),
    unit="weeks",
    alt="The bars are mostly negative from lag 7 to 17, positive from 21 to "
    "31, and negative again after that.",
)
acorr_ljungbox(residuals, lags=[26], model_df=3).round(5)

# %% [markdown]
# The column `lb_pvalue` is the p-value. What is still in the residuals? Answer with one of these
# words, in quotes:
#
# - `"nothing"`: they are white noise.
# - `"outlier"`: one week has a very unusual value.
# - `"trend"`: they rise or fall steadily.
# - `"season"`: they have a pattern that repeats.

# %% tags=["exercise"]
# solution
price_residuals = "season"
# starter: price_residuals = ...
check("price_residuals", price_residuals)

# %% [markdown]
# <details><summary>Our answer</summary>
#
# The p-value is far below 0.05, so the residuals are not white noise. Residuals that are about 13
# weeks apart tend to have opposite signs, and those about 26 weeks apart have the same sign. The
# price has a season of half a year, which the model has missed. So we should not trust its forecast
# or its interval.
#
# </details>
#
# *This is a good place to stop.*

# %% tags=["claim"]
for lags in (20, 26, 40, 52):
    tested = acorr_ljungbox(residuals, lags=[lags], model_df=3)
    assert tested.lb_pvalue.item() < 0.001
r = acf(residuals, 40)
assert r[7:18].mean() < -0.1 and r[21:32].min() > 0 > r[33:].max()

# %% [markdown]
# ## Part 4: How do we add a trend and a season?
#
# In Part 2, the AR(2) forecast the sales no better than the baselines did. The reason is that it
# uses only the last two values, and its forecasts go towards a fixed long-run mean. Nothing in it
# describes a trend or the time of year. Here are three ways to add what is missing:
#
# 1. For a trend, fit the autoregression to the differences, and simulate future differences. To get
#    a path, start from the last value, and add those differences one by one.
# 2. For a season, subtract the season, as in lesson 02, and fit the autoregression to what is left.
#    Then add the season to each path. The season of a future week is the same as the season one
#    period earlier.
# 3. For both, fit a regression with columns that describe the trend and the season. That gives a
#    point forecast. To get paths, fit an autoregression to the regression's residuals, and add the
#    point forecast to each of its paths.
#
# Let us make the third way's point forecast. For the trend, the column is the week's number, $t$.
# For the season, we use a sine and a cosine, which are two waves that repeat. We make both repeat
# every 52 weeks.
#
# The upper panel shows the two waves, each multiplied by a weight. The lower panel shows their sum,
# and the sales with their trend subtracted.

# %%
picture("sine_plus_cosine")

# %% [markdown]
# **Try it.** The sum is always a wave with a period of 52 weeks, but the weights change its height
# and the time of its peak. Find the two weights that give an RMSE below 80.
#
# A regression finds the best weights for us. We call them $\beta_1$ and $\beta_2$ (the Greek letter
# beta). With an intercept $a$ and a slope $b$, the model is
#
# $$\begin{aligned}
# y_t = a + b\,t &+ \beta_1 \sin(2\pi t / 52) \\
# &+ \beta_2 \cos(2\pi t / 52) + e_t
# \end{aligned}$$
#
# A sine or a cosine repeats when the number in its brackets has grown by $2\pi$, which is about
# 6.28. Our $2\pi t / 52$ grows from 0 in week 0 to $2\pi$ in week 52. Such columns are called
# **Fourier terms**, and one pair of them is a **harmonic**. Lesson 12 adds more harmonics, to
# describe seasons of other shapes.

# %%
week = np.arange(90 + 52)  # the training weeks, and one more year
angle = 2 * np.pi * week / 52
table = np.column_stack(
    [np.ones(len(week)), week, np.sin(angle), np.cos(angle)]
)
estimates = np.linalg.lstsq(table[:90], train)[0]
# @ multiplies each column by its estimate, and adds the results.
curve = table[90:] @ estimates

plot_forecast(
    train,
    lines={"trend and harmonic": curve, "AR(2)": model.forecast(52)},
    actual=test,
    alt="The AR(2) forecast stays near 1,400 for a year. The regression falls "
    "with the actual sales, and then rises again.",
)
print(f"MAE in the test period: {(test - curve[:14]).abs().mean():.0f}")

# %% [markdown]
# This forecast falls when the sales fall. Its MAE is 53, and the AR(2)'s was 118. It is also better
# than the AR(2) and both baselines on average over Part 2's origins. It has an unfair advantage,
# because we simulated the sales from a line and one wave. But it shows how much it helps to give a
# model the right parts.

# %% tags=["claim"]
assert round((test - curve[:14]).abs().mean()) == 53
assert abs(model.forecast(2000).iloc[-1] - 1400) < 10
y, maes = surface["sales"].to_numpy(), []
for n in range(40, 91):
    fitted = table[n : n + 14] @ np.linalg.lstsq(table[:n], y[:n])[0]
    maes.append(np.abs(y[n : n + 14] - fitted).mean())
assert np.mean(maes) < 100, np.mean(maes)

# %% [markdown]
# ## Case: the sea near Peru
#
# In some years, the Pacific Ocean near Peru and Ecuador becomes unusually warm, and there are far
# fewer fish. This is called El Niño. A fishing company wants a forecast of the sea's temperature for
# the next three months.
#
# Here is the real temperature in each month from 1950 to 1979, from the US National Oceanic and
# Atmospheric Administration.

# %%
sea = case_data("sea_paths")
plot_series(
    sea,
    alt="The temperature rises and falls by about five degrees each year, and "
    "some years are warmer in every month.",
)

# %% [markdown]
# Write `sea_paths(y)`. It gets a NumPy array of the temperatures so far, which starts in January
# 1950 and may end in any month. It returns an array of paths for the next three months, with at
# least 200 rows and 3 columns.
#
# The check calls your function from 74 origins between 1979 and 2010, and compares the paths with
# what happened. It also makes a baseline forecast: the mean of all earlier Januaries for a
# January, and so on. You need both of these:
#
# - The mean of your paths has an RMSE that is at least 20% smaller than the baseline's.
# - Your 90% prediction intervals have a coverage between 80% and 98%.

# %% [markdown] tags=["worked"]
# ### A worked answer
#
# The series has waves, and an AR(2) can make waves. But these waves are a season, because they
# follow the calendar. So we fit an AR(2) twice: to the temperatures, and to the temperatures with
# their season subtracted. Then we test the residuals of each.

# %% tags=["worked"]
adjusted = sea - decompose(sea, 12).seasonal
models = {
    "with season": fit_ar(sea, 2),
    "season subtracted": fit_ar(adjusted, 2),
}
for name, fitted in models.items():
    ljung_box = acorr_ljungbox(fitted.residuals, lags=[24], model_df=2)
    p_value = ljung_box["lb_pvalue"].iloc[0]
    print(f"{name}: sigma {fitted.sigma:.2f}, p-value {p_value:.3f}")

# %% [markdown] tags=["worked"]
# The first model's residuals are not white noise. Its wave disappears as the forecast goes on, but
# the real peak returns every March. With the season subtracted, the test finds no pattern, and sigma
# is more than a quarter smaller. That model describes how long an unusually warm period lasts.
#
# So we simulate the series without its season, and then add the season of the three future months.
# `y` starts in January, so position `t` is month `t % 12`, where January is month 0. (`%` gives the
# remainder of a division.)
#
# Our RMSE is 0.64 °C, which is about half of the baseline's. Most of that improvement comes from
# starting at the latest value. A naive forecast of the series without its season, with the season
# added again, has an RMSE of 0.70 °C.

# %% tags=["claim"]
from statsmodels.datasets import elnino

raw, without_season = (
    acorr_ljungbox(fit.residuals, lags=[24], model_df=2).lb_pvalue.item()
    for fit in models.values()
)
whole = elnino.load_pandas().data.drop(columns="YEAR").to_numpy().ravel()
misses = []
for origin in range(len(sea), len(whole) - 2, 5):
    season = np.resize(decompose(whole[:origin], 12).seasonal[:12], origin + 3)
    past, came = np.split(whole[: origin + 3] - season, [origin])
    rivals = fit_ar(past, 2).forecast(3), past[-1], past.mean()
    misses.append([came - rival for rival in rivals])
rmse = np.sqrt(np.mean(np.square(misses), axis=(0, 2)))
assert rmse[:2].round(2).tolist() == [0.64, 0.70] and len(misses) == 74
assert 0.45 < rmse[0] / rmse[2] < 0.6
assert raw < 0.001 and without_season > 0.05
assert models["season subtracted"].sigma < 0.75 * models["with season"].sigma
assert np.argmax(decompose(sea, 12).seasonal.iloc[:12]) == 2


# %% tags=["exercise"]
def sea_paths(y):
    # solution
    season = decompose(y, 12).seasonal
    paths = fit_ar(y - season, 2).simulate(3)
    months_ahead = np.arange(len(y), len(y) + 3) % 12
    return paths + season[months_ahead]
    # starter: return ...


check("sea_paths", sea_paths)

# %% [markdown]
# ## Key points
#
# - An autoregression predicts each value from the values before it. To forecast further, it uses its
#   own forecasts as inputs.
# - The forecasts of a stationary autoregression go towards a fixed mean. You must add any trend or
#   season yourself.
# - To say how large a forecast's error might be, simulate many paths. Their quantiles give
#   prediction intervals.
# - Compare every forecast with baselines, from many origins. Check its coverage too.
# - Choose the order with the PACF and the AICc. Then check that the residuals look like white noise.
#
# So for the sales, the best of our forecasts came from a trend and a season, and its MAE was 53.
#
# Our intervals still leave something out. Every path used the same coefficients, as if we knew
# them exactly. But we estimated them from only 90 noisy weeks. The sum of the two coefficients
# could easily be 0.92 or 1.00, and those give different futures. [Lesson
# 06](06_first_stan_model.ipynb) includes that uncertainty in the forecast.

# %% [markdown]
# ## Going deeper
#
# ### Errors as percentages
#
# Businesses often report the mean absolute percentage error, or **MAPE**. It divides each absolute
# error by the actual value. For example, an error of 20 when the actual value is 200 counts as 10%.
# Here are all three scores for Part 2's forecasts.

# %%
for name, forecast in forecasts.items():
    errors = (test - forecast).abs()
    mae, rmse = errors.mean(), np.sqrt((errors**2).mean())
    mape = (errors / test).mean()
    print(f"{name}: MAE {mae:.0f}, RMSE {rmse:.0f}, MAPE {mape:.0%}")

# %% [markdown]
# The three scores put the methods in the same order. Do not use the MAPE if the actual values can
# be zero or near zero, because you would divide by them.
#
# ### The edges of the triangle
#
# An AR(2) is stationary when all three of these are true: $\phi_1 + \phi_2 < 1$,
# $\phi_2 - \phi_1 < 1$ and $\phi_2 > -1$. Lesson 18 gives the rule for any order.
#
# ### A better model of the price
#
# We simulated the price from a line and one wave with a period of 26 weeks. So we fit that
# regression, and test its residuals.

# %% tags=["claim"]
errors = pd.DataFrame({name: (test - f).abs() for name, f in forecasts.items()})
for score in (errors, errors**2, errors.div(test, axis=0)):
    assert score.mean().is_monotonic_increasing

# %%
week = np.arange(104 + 8)
angle = 2 * np.pi * week / 26
table = np.column_stack(
    [np.ones(len(week)), week, np.sin(angle), np.cos(angle)]
)
curve = table @ np.linalg.lstsq(table[:104], prices)[0]
print(f"forecast for 8 weeks ahead: {curve[-1]:.0f} dollars")
acorr_ljungbox(prices - curve[:104], lags=[26]).round(2)

# %% [markdown]
# The test finds no pattern in these residuals. This model forecasts 847 dollars for 8 weeks ahead,
# where the AR(3) forecast 820.
#
# ### Two meanings of `const` in statsmodels
#
# statsmodels can fit an AR(2) with `AutoReg` or with `ARIMA`, which lesson 13 explains. Both report
# an estimate called `const`.

# %% tags=["claim"]
tested = acorr_ljungbox(prices - curve[:104], lags=[26])
assert round(curve[-1]) == 847 and tested.lb_pvalue.item() > 0.1

# %%
by_autoreg = AutoReg(prices, 2).fit()
by_arima = ARIMA(prices, order=(2, 0, 0)).fit()
print(f"AutoReg: {by_autoreg.params['const']:.0f}")
print(f"ARIMA: {by_arima.params['const']:.0f}")
print(f"mean price: {prices.mean():.0f}")

# %% [markdown]
# `AutoReg` reports the intercept $c$, and `ARIMA` reports the long-run mean. If you use the long-run
# mean as the intercept, your forecasts will be far too high.

# %% tags=["claim"]
assert np.isclose(by_autoreg.params["const"], fit_ar(prices, 2).intercept)
assert abs(by_arima.params["const"] - prices.mean()) < 5

# %% [markdown]
# ## Further reading
#
# - Hyndman and Athanasopoulos, [*Forecasting: Principles and Practice*](https://otexts.com/fpp3/),
#   3rd edition, section 9.3, "Autoregressive models".
# - The same book, section 5.5 on prediction intervals, and section 5.8 on MAE, RMSE and MAPE.
# - The same book, section 7.4 on Fourier terms, and section 7.5 on AIC and AICc.

# %% [markdown] tags=["talk"]
# @part 1
#
# > We want to forecast the weekly sales, and to say how large our error might be. We learn the
# > method on a real series that suits it, and return to the sales in Part 2.
#
# ## Can we predict next year's number of sunspots?
# @figure Sunspot numbers rise and fall
#
# > Sunspots are dark areas on the Sun, and their number rises and falls about every 11 years. Point
# > to two years with the same number, one in a rise and one in a fall. Ask what else we need to
# > know to predict the next year. We need the direction, and so we need two earlier values.
#
# ## We predict each value from the two values before it
# @figure two_earlier_values
#
# > This is a small example that we can check by hand. Follow the arrows: half of 32 is 16, a
# > quarter of 40 is 10, and the constant is 4. So the rule expects 30. The actual value is 30 plus
# > a shock, which is a new random number.
#
# ## A regression on earlier values is an autoregression
# @formula y_t = c + \phi_1
#
# - $c$ is the intercept, and $\phi_1$ and $\phi_2$ are the coefficients.
# - The shocks $e_t$ are white noise, and their sd is $\sigma$.
# - The **order** is the number of earlier values. This is an AR(2).
#
# > Match each symbol with its number on the previous slide. "Auto" means self. Ask which model we
# > get if the intercept and the second coefficient are zero. That is the rule of lesson 04, an
# > AR(1).
#
# ## Some coefficients give a series with waves
# @figure triangle_of_coefficients; phi_1=1.4; phi_2=-0.7; panels=1,2
#
# > The orange point is the pair of coefficients, 1.4 and −0.7. Every pair inside the triangle gives
# > a stationary series, and the darker area gives waves. Point out that the waves have different
# > lengths and heights. They come from random shocks, and so they are not a season.
#
# ## Outside the triangle, the values grow without limit
# @figure triangle_of_coefficients; phi_1=0.8; phi_2=0.4; panels=1,2
#
# > The shocks are the same, and only the coefficients have changed. Their sum is more than 1, so
# > the effect of each shock grows. Ask what happens on the edge, where the sum is exactly 1. There
# > the series has a unit root, as a random walk does.
#
# ## To estimate the coefficients, make a table of lags
# The series is 5, 8, 6, 9, 7, 4, and the order is 2.
#
# @table Value to predict
#
# > Read the first row aloud, and let the room give the next one. Ask why 5 and 8 get no row: they
# > do not have two values before them. An ordinary regression on this table gives the estimates.
# > For the sunspots, the coefficients are almost 1.4 and −0.7, which gave waves.
#
# ## To forecast further, use the forecasts as inputs
# The last two values were 40 and then 32.
#
# @table | Steps ahead | Lag 1 |
#
# > We cannot know a future shock, so we use its mean, which is zero. Cover the last row, and let
# > the room compute it. The number of steps is the horizon. A forecast with one number for each
# > step is a point forecast.
#
# ## At 3 years ahead, both inputs are forecasts
# @figure forecasts_from_forecasts; ahead=3
#
# > This is the same calculation for the sunspots, with the last 20 years hidden. The hidden years
# > are the test period, and the earlier years are the training data. Point to the two blue inputs,
# > which are both on the orange line. Ask the room to sketch the next 40 years.
#
# ## With no new shocks, the forecasts approach one value
# @figure forecasts_from_forecasts; ahead=40
#
# > The wave becomes smaller, and ends near 49. This value is the long-run mean, and every
# > stationary autoregression has one. The model does not say that the real waves will stop. It says
# > that we cannot know when the distant peaks will come.
#
# ## The forecast is near the first peak, but not the second
# @figure The forecast is near the first peak
#
# > Here are the 20 years that we hid. The forecast is a little too low at the first peak, and much
# > too low at the second. Ask whether the forecast gave us any warning of that. It did not, because
# > a point forecast says nothing about its error.
#
# @part 2
#
# > We return to the weekly sales, and fit an AR(2) to the first 90 weeks. Its coefficients are 0.52
# > and 0.44, and its shocks have an sd of 97. The last 14 weeks are the test period.
#
# ## Add a random shock at each step, to simulate a path
# @table Prediction from the two lags
#
# A **path** is one possible future.
#
# > This is the small example again, whose last two values were 40 and 32. Point to the 36 in the
# > second row, where the point forecast used 30. So the second value contains its own shock, and
# > also half of the first shock. A common mistake is to add the shocks after computing all the
# > point forecasts.
#
# ## The paths start together, and then they spread apart
# @figure paths_become_a_fan; count=5; week=103; panels=1
#
# > These are five paths of the sales, from the same model. Only their shocks differ. Ask which of
# > them is the forecast. None is, because each is only one example of what could happen.
#
# ## The middle 90% of many paths give a prediction interval
# @figure paths_become_a_fan; count=4000; week=103
#
# > There are 4,000 paths, of which 50 are drawn. The sideways histogram shows their values in week
# > 103. In each week we leave out the lowest 5% and the highest 5%. The range that is left should
# > contain that week's value nine times in ten.
#
# ## The fan says how large the error might be
# @figure The 90% interval widens from 160
#
# > The line is the median, the dark band has the middle 50% of the paths, and the light band has
# > the middle 90%. The light band reaches 160 units from the line at first, and about 350 at the
# > end. The share of the actual values inside their intervals is the coverage. Here all 14 are
# > inside.
#
# ## A model is useful only if it is better than a baseline
# Here are two **baselines**, or very simple forecasts, for 10, 15, 16.
#
# - The **naive forecast** repeats the last value: 16, 16, 16.
# - The **drift** forecast adds the mean change each time: 19, 22, 25.
#
# > Anyone could make these forecasts, so a model must do better. Ask where the 19 comes from. The
# > changes are 5 and 1, whose mean is 3, and we add that to the last value.
#
# ## What is the drift forecast?
# A series has 11 values. The first is 30, and the last is 50.
#
# What is its drift forecast for 4 steps ahead?
#
# @question drift_by_hand
#
# ## In this test, the AR(2) is better than both baselines
# @figure The sales fall in the test period
#
# > The mean absolute error, or MAE, is 118 for the AR(2), 150 for the naive forecast and 245 for
# > drift. Point out that none of the three expected the sales to fall. Ask for a vote: have we
# > shown that the AR(2) is the best method?
#
# ## From week 63, the AR(2) is the worst of the three
# @figure moving_origin; origin=63; panels=1
#
# > The last time in the training data is the origin, and the vertical line marks it. We fit the
# > model again, using only the weeks up to that line. The sales then rise quickly, and all 14
# > values are outside the interval.
#
# ## The AR(2) is the best from only 14 of 51 origins
# @figure moving_origin; origin=89; panels=2
#
# The AR(2) is orange, the naive forecast is blue, and drift is green.
#
# > Our first test is the one at the vertical line, and it was lucky. On average, the AR(2)'s MAE is
# > 161, and each baseline's is about 150. Its 90% intervals have a coverage of only about 75%.
# > Always test a method from many origins.
#
# @part 3
#
# > We chose the order 2 without any evidence. We return to the sunspots, and choose the order from
# > the data.
#
# ## The RMSE gives more importance to large errors
# - The errors 1 and −7 have a mean square of (1 + 49) / 2 = 25.
# - Its square root, 5, is the **root mean squared error** (RMSE).
# - The MAE of the same errors is 4.
#
# > Linear regression chooses the coefficients with the smallest RMSE in the training data. Ask
# > whether we could choose the order in the same way. Take a vote before you show the next slide.
#
# ## Too many lags fit the past better, but forecast worse
# @figure too_many_lags; order=20; panels=2
#
# > Each model was fitted to only 40 years of sunspots. The blue line falls with every extra lag,
# > but the orange line is lowest at order 2. With many coefficients, the model fits noise that does
# > not come again. This is called overfitting.
#
# ## The PACF suggests an order of 2, or perhaps 9
# @figure The PACF is large at lags 1 and 2
#
# > From here on we use all 309 years. The PACF, from lesson 03, shows what each lag adds to the
# > lags before it. Lags 3 and 17 could be outside the band by chance, but lags 6 to 9 are all
# > outside it. We need a score to decide.
#
# ## The AIC scores the fit, and adds 2 for each estimate
# @formula N \log(\text{RMSE}^2)
#
# - $N$ is the number of residuals, and $k$ is the number of estimates.
# - We choose the model with the lowest score.
#
# > AIC is short for Akaike's information criterion. Its first part is lower when the model fits
# > better, and its second part rises with every estimate. Ask what k is for an AR(2). It is 4,
# > because the intercept and sigma count too.
#
# ## Keep a lag if it lowers the first part by more than 2
# @table | Model | RMSE |
#
# For a short series, use the corrected AIC, which is called **AICc**.
#
# > Each model has 100 residuals. The second lag lowers the first part by much more than 2, but the
# > third lowers it by only 1. So we choose the AR(2). For a short series, the AIC still tends to
# > choose too many lags, so the AICc adds a little more for each estimate.
#
# ## For the sunspots, the AICc is lowest at order 9
# @figure The AICc falls steeply
#
# > This agrees with the PACF. Ask why 40 years gave order 2: with three centuries, we can estimate
# > more coefficients. These scores can only compare models that predict exactly the same values. So
# > we left the first 15 years out of every score.
#
# ## A good model's residuals look like white noise
# @output AR(2): p-value
#
# - A residual is a value minus its prediction.
# - A small Ljung-Box p-value means that a pattern remains.
#
# > The AICc finds the best model that we tried, but all of them may be poor. So we also use the
# > Ljung-Box test of lesson 03. The AR(2) fails, and the test finds no clear pattern for the AR(9).
# > That does not prove that the AR(9) is right.
#
# ## A colleague forecasts the laptop's price with an AR(3)
# @figure The price forecast rises from 807
#
# > The forecast rises a little, with an interval of about 50 dollars on each side. Ask whether it
# > looks reasonable, and what we should check before we use it. The next slide has the ACF of this
# > model's residuals.
#
# ## What is still in the residuals of the price model?
# @figure The bars are mostly negative from lag 7
#
# @question price_residuals
#
# @part 4
#
# > The AR(2) forecast the sales no better than the baselines did. Its forecasts go towards a fixed
# > mean, and nothing in it describes a trend or the time of year. It is a common mistake to expect
# > that it will continue a trend.
#
# ## A sine plus a cosine is another wave of the same period
# @figure sine_plus_cosine; sine=100; cosine=100
#
# > Both waves in the upper panel repeat every 52 weeks. The orange line is their sum, and the
# > points are the sales minus their trend. The two weights set the height of the sum and the time
# > of its peak. Ask how we should change them to match the points.
#
# ## With the right weights, the wave matches the season
# @figure sine_plus_cosine; sine=0; cosine=-200; panels=2
#
# > The weight of the sine is 0, and that of the cosine is −200. Ask which method finds the best
# > weights for two columns of numbers. Linear regression does.
#
# ## One regression estimates the trend and the season
# @formula y_t = a + b
#
# - $t$ is the week, $a$ is the intercept, and $b$ is the slope.
# - $\beta_1$ and $\beta_2$ are the weights of the two waves.
#
# > The sine and the cosine are called Fourier terms, and one pair of them is a harmonic. The
# > regression is still linear, because the waves are columns that we know in advance. To get paths,
# > fit an autoregression to the residuals, and add this forecast to each of its paths.
#
# ## With a trend and a season, the MAE falls from 118 to 53
# @figure The AR(2) forecast stays near 1,400
#
# > This forecast falls when the sales fall. It is also better than the AR(2) and both baselines on
# > average over the origins. It has an unfair advantage, because we simulated the sales from a line
# > and one wave. But it shows how much it helps to give a model the right parts.
#
# ## What to remember
# - An autoregression predicts each value from earlier values.
# - Simulate many paths. Their quantiles give prediction intervals.
# - Compare every forecast with baselines, from many origins.
# - Choose the order with the AICc, and then check the residuals.
#
# > Remind the room that they must add any trend or season themselves. Then ask what our intervals
# > still leave out. Every path used the same coefficients, although we estimated them from only 90
# > noisy weeks. Lesson 06 includes that uncertainty.
