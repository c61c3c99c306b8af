# %% [markdown]
# # 13 · Exponential smoothing and ARIMA
#
# **Many forecasts are made with ETS or ARIMA. What are they, and how are they related to our
# models?**
#
# ETS and ARIMA are two families of forecasting methods. In this lesson you build both from small
# examples, and fit them with statsmodels. Then you find that some of them are models that you
# already know. You need the differences of [lesson 04](04_stationarity.ipynb), the autoregression
# of [lesson 05](05_autoregression.ipynb), and the gain of [lesson 10](10_kalman_filter.ipynb).

# %%
import numpy as np
import pandas as pd
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.api import ARIMA, ETSModel

from helpers import (
    acf,
    case_data,
    check,
    datasets,
    ema,
    fit_structural,
    hint,
    picture,
    plot_correlations,
    plot_panels,
    plot_series,
    sample,
)

logs = np.log(datasets.air_passengers()).rename("log passengers")
plot_series(
    logs,
    {"EMA's forecast": ema(logs, 0.1).shift(1)},
    alt="The EMA's forecasts are below most of the rising values, and they "
    "miss the summer peaks.",
)

# %% [markdown]
# ## Part 1: How can an EMA follow a trend and a season?
#
# The figure shows the logs of the airline passengers. The line forecasts them with an exponential
# moving average (EMA), which lesson 01 called simple exponential smoothing. Each point of the line
# is a one-step forecast, which is a forecast that was made one month earlier. The line has two
# faults. It is too low, because the series rises. And it misses the summer peaks.
#
# The EMA keeps one number, the level, and corrects it by a fixed share of each innovation, which is
# the new value minus its forecast. In lesson 10 we called such a share a gain. To fix both faults,
# we keep a slope and a season too, and give each of them its own fixed gain. Methods of this kind
# are called **exponential smoothing**.
#
# ### Adding a slope
#
# Each month has two stages. First we follow the slope, to get a forecast. Then the new value
# arrives, and we correct both the level and the slope. A value above the forecast suggests that the
# level is higher than we thought, and also that the series is rising faster.

# %% tags=["claim"]
assert (logs > ema(logs, 0.1).shift(1)).mean() > 0.7

# %%
picture("holt_corrections")

# %% [markdown]
# In the figure, the level starts at 100 and the slope at 10. The level's gain is 0.5, and the slope's
# gain is 0.2. These are its numbers:
#
# | Month | Forecast | Value | Innovation | New level | New slope |
# |---|---|---|---|---|---|
# | 1 | 100 + 10 = 110 | 120 | 10 | 110 + 5 = 115 | 10 + 2 = 12 |
# | 2 | 115 + 12 = 127 | 147 | 20 | 127 + 10 = 137 | 12 + 4 = 16 |
# | 3 | 137 + 16 = 153 | 143 | −10 | 153 − 5 = 148 | 16 − 2 = 14 |
#
# This is **Holt's method**. We write $v_t$ for the innovation, $\alpha$ (alpha) for the level's gain,
# and $\beta$ (beta) for the slope's gain:
#
# $$\begin{aligned}
# v_t &= y_t - (\text{level}_{t-1} + \text{slope}_{t-1}) \\
# \text{level}_t &= \text{level}_{t-1} + \text{slope}_{t-1} + \alpha\, v_t \\
# \text{slope}_t &= \text{slope}_{t-1} + \beta\, v_t
# \end{aligned}$$
#
# After the data end, the forecasts follow the last slope. In our example, they are 148 + 14 = 162,
# then 176, and so on.
#
# The next figure applies the method to a simulated series that rises and then falls. The upper panel
# shows the forecasts. The lower panel shows the estimated slope, which starts at 0.

# %%
picture("holt_gains")

# %% [markdown]
# **Try it.** Move beta to 0. The slope stays at 0, so this is the EMA, and its forecasts are late.
# Raise beta a little, and watch the estimated slope move towards the true slope. Then move beta to
# 0.8. The slope now follows the noise, and the MAE is larger again.
#
# ### Exercise 1: Holt's method
#
# `level` and `slope` are our estimates before the first value of the array `y` arrives. Update them
# with each value of `y` in turn. Then return an array of the forecasts for the next `horizon`
# times.


# %% tags=["exercise"]
def holt(y, level, slope, alpha, beta, horizon):
    # solution
    for value in y:
        innovation = value - (level + slope)
        level = level + slope + alpha * innovation
        slope = slope + beta * innovation
    return level + slope * np.arange(1, horizon + 1)
    # starter: return ...


check("holt", holt)

# %% tags=["claim"]
assert list(holt([120, 147, 143], 100, 10, 0.5, 0.2, 2)) == [162, 176]

# %% [markdown]
# ### Adding a season
#
# Next we keep a seasonal value for each month of the year, and add it to the forecast. Suppose that
# the level is 100, the slope is 2, and July's seasonal value is 10. Then the forecast for July is
# 100 + 2 + 10 = 112. The actual value is 120, so the innovation is 8. With the gains 0.5, 0.125 and
# 0.25, we add an extra 4 to the level, 1 to the slope, and 2 to July's seasonal value.

# %%
picture("sharing_the_innovation")

# %% [markdown]
# The other eleven seasonal values do not change, and July's new value is not used until next July.
# This is the **Holt-Winters method**. Its third gain is called $\gamma$ (gamma). The level and the
# slope are updated as in Holt's method, and for monthly data,
#
# $$\begin{aligned}
# \text{forecast}_t &= \text{level}_{t-1} + \text{slope}_{t-1} + \text{seasonal}_{t-12} \\
# v_t &= y_t - \text{forecast}_t \\
# \text{seasonal}_t &= \text{seasonal}_{t-12} + \gamma\, v_t
# \end{aligned}$$
#
# What does each gain do? The next figure has a simulated quarterly series with no noise. At the three
# dashed lines it gets a new level, then a new slope, and then a new season. The lower panel shows
# the innovations, and we want them to return to zero after each change.

# %%
picture("three_gains")

# %% [markdown]
# **Try it.** At first only alpha is above 0. The innovations after the new level shrink to zero, but
# those after the new slope stay positive. Raise beta to remove them. The innovations after the new
# season still go up and down. Raise gamma to remove those.
#
# Here is the method as a function. It returns the one-step forecast of every value.


# %%
def holt_winters(y, level, slope, season, alpha, beta, gamma):
    season = list(season)  # a copy that we may change
    forecasts = []
    for t, value in enumerate(y):  # t counts 0, 1, 2, ...
        month = t % len(season)  # 0, 1, ..., 11, and then 0 again
        forecast = level + slope + season[month]
        innovation = value - forecast
        level = level + slope + alpha * innovation
        slope = slope + beta * innovation
        season[month] = season[month] + gamma * innovation
        forecasts.append(forecast)
    return np.array(forecasts)


# %% [markdown]
# ### Choosing the gains
#
# Large gains follow a real change quickly, but they also follow the noise. So we estimate the gains
# from the data. If we assume that the innovations are white noise with a normal distribution, the
# method becomes a model. It then has a likelihood, and it gives prediction intervals.
#
# This family of models is called **ETS**, for error, trend and season. statsmodels' `ETSModel` finds
# the gains and the starting values that have the largest likelihood. To test that we understand it,
# we give its results to our own function.

# %% tags=["nbval-ignore-output"]
# "add" means that the part is added. Leave a part out if you do not want it.
ets_model = ETSModel(logs, trend="add", seasonal="add", seasonal_periods=12)
ets = ets_model.fit(disp=False)  # disp=False hides the search's messages
print(f"alpha {ets.alpha:.2f}, beta {ets.beta:.2f}, gamma {ets.gamma:.2f}")

level, slope = ets.initial_level, ets.initial_trend  # the starting values
season = ets.initial_seasonal
ours = holt_winters(logs, level, slope, season, ets.alpha, ets.beta, ets.gamma)
# fittedvalues has its one-step forecasts. allclose means "almost equal".
print("the same one-step forecasts:", np.allclose(ours, ets.fittedvalues))

# %% [markdown]
# The forecasts agree. Each innovation corrects the level by 38% of its size, and that month's
# seasonal value by 46%. The slope's gain is 0, so the slope never changes. Do not trust these exact
# numbers too much: "Going deeper" finds very different gains that fit a little better.
#
# `ets.forecast(24)` gives the forecasts for the next 24 months. To get their intervals too, we use
# `get_prediction`. The figure applies `exp` to the forecasts and to both ends of each interval, so
# that it shows passengers.

# %% tags=["claim"]
assert np.allclose(ours, ets.fittedvalues)
assert np.allclose(
    [ets.alpha, ets.beta, ets.gamma], [0.38, 0, 0.46], atol=0.015
)

# %% tags=["nbval-ignore-output"]
prediction = ets.get_prediction(start="1961-01-01", end="1962-12-01")
# This alpha is not a gain. It is the share outside the interval.
table = prediction.summary_frame(alpha=0.1)
low, high = table["pi_lower"], table["pi_upper"]  # the prediction interval
picture("forecast_from_logs", "ETS", table["mean"], low, high)

# %% [markdown]
# Both of the EMA's faults are gone. The forecast rises, and it has a peak in each summer.
#
# *This is a good place to stop.*

# %% [markdown]
# ## Part 2: How does ARIMA forecast?
#
# The second family, ARIMA, has no level, slope or season. It takes differences until the series is
# stationary, as in lesson 04. Then it models the autocorrelation that is left.
#
# ### One bar in the ACF
#
# We start with lesson 10's yearly flow of the Nile. Here is the ACF of its changes from year to year.

# %%
nile = datasets.nile()
changes = nile.diff().dropna()
plot_correlations(
    {"changes in the Nile's flow": acf(changes, 15)},
    len(changes),
    unit="years",
    alt="The correlation at lag 1 is -0.4. The other lags are small, and show "
    "no pattern.",
)

# %% [markdown]
# There is one large bar, at lag 1. (The bar at lag 8 is just outside the band, which can easily
# happen by chance.) The bars of an autoregression would shrink gradually, but these bars stop after
# lag 1. So we need a different kind of model.
#
# The large bar is negative, so a rise is often followed by a fall. For example, after one very wet
# year, the flow falls part of the way back. Let us make that into a rule. Each year has a new
# random innovation, like the shock of lesson 05. All of it is added to this year's change. It is
# also multiplied by a number $\theta$ (theta), and added to next year's change.
#
# Here is an example with $\theta = -0.5$. The series starts at 100.
#
# | Year | −0.5 × last innovation | New innovation | Change (their sum) | Value |
# |---|---|---|---|---|
# | 1 | 0 | 4 | 4 | 104 |
# | 2 | −0.5 × 4 = −2 | −2 | −4 | 100 |
# | 3 | −0.5 × (−2) = 1 | 6 | 7 | 107 |
#
# The second column uses only the year before, so it is our forecast of the change. The forecast for
# year 3 was 100 + 1 = 101. Its error is 6, so the innovation is again the value minus its forecast.
# The forecast for year 4 is 107 − 0.5 × 6 = 104.
#
# In the next figure, the first panel shows the rule. The second shows changes that we simulated with
# it, and the third shows their ACF.

# %% tags=["claim"]
bars = acf(changes, 15)
assert round(bars[1], 1) == -0.4
assert list(np.flatnonzero(np.abs(bars) > 1.96 / np.sqrt(99))) == [0, 1, 8]

# %%
picture("ma_term")

# %% [markdown]
# **Try it.** Move theta from −1 to 1. The bar at lag 1 has the same sign as theta, because two
# neighbouring changes share one innovation. The other bars stay at zero, because changes that are
# further apart share none. With a negative theta, the ACF looks like the Nile's.
#
# With $v_t$ for the innovation, the rule is
#
# $$y_t - y_{t-1} = v_t + \theta\, v_{t-1}$$
#
# The part $\theta\, v_{t-1}$ is called an **MA term**. MA stands for "moving average", but this is
# not lesson 01's moving average. That one averages the data, and this one combines innovations.
#
# ### Exercise 2: the height of the bar
#
# Return the correlation of one change with the next, for any `theta`. Work it out on paper. The
# innovations are independent, and you may take their variance to be 1.
#
# Here is a similar calculation. Let $a$, $b$ and $c$ be independent, each with a variance of 1.
# Then the sum $3a + 4b$ has the variance $3^2 + 4^2 = 25$, and the sum $12b + 5c$ has the variance
# $12^2 + 5^2 = 169$. The two sums share only $b$, and their covariance is the product of its two
# weights, 4 × 12 = 48. Their correlation is the covariance divided by both sds, which is
# 48 / (5 × 13) = 0.74.


# %% tags=["exercise"]
def ma_correlation(theta):
    # solution
    return theta / (1 + theta**2)
    # starter: return ...


check("ma_correlation", ma_correlation)

# %% tags=["claim"]
a, b, c = np.random.default_rng(0).normal(size=(3, 10**5))
assert abs(np.corrcoef(3 * a + 4 * b, 12 * b + 5 * c)[0, 1] - 0.74) < 0.01

# %% [markdown]
# ### Reading a name such as ARIMA(0,1,1)
#
# We now have three tools: differences, autoregression (AR) and MA terms. They can be used together.

# %%
picture("arima_stages")

# %% [markdown]
# An **ARMA**($p, q$) model explains a stationary series $w$ with its last $p$ values and its last $q$
# innovations. As in lesson 05, $c$ is an intercept and each $\phi$ (phi) is a coefficient:
#
# $$\begin{aligned}
# w_t = c &+ \phi_1 w_{t-1} + \dots + \phi_p w_{t-p} \\
# &+ v_t + \theta_1 v_{t-1} + \dots + \theta_q v_{t-q}
# \end{aligned}$$
#
# If we get $w$ by differencing $y$ a total of $d$ times, the model of $y$ is an
# **ARIMA**($p, d, q$). The name joins AR, I and MA. The I stands for "integrated", which means
# "added up": we forecast the changes, and add them up to get forecasts of $y$.
#
# | Model | AR terms, $p$ | Differences, $d$ | MA terms, $q$ |
# |---|---|---|---|
# | a random walk | 0 | 1 | 0 |
# | AR(2) | 2 | 0 | 0 |
# | our model of the Nile | 0 | 1 | 1 |
#
# statsmodels calls these three numbers the `order`. It takes the differences itself, so we give it
# the original series. When $d$ is above 0, it leaves out the intercept.

# %%
nile_arima = ARIMA(nile, order=(0, 1, 1)).fit()
theta = nile_arima.params["ma.L1"]  # the MA coefficient at lag 1
print(f"theta = {theta:.2f}")

# %% [markdown]
# So when the Nile is higher than its forecast, we expect 73% of that innovation to be gone a year
# later.
#
# ### ARIMA with a season
#
# For the passengers, one difference removes the trend, but it leaves the season. So we also take a
# seasonal difference: each change minus the change of 12 months before.

# %% tags=["claim"]
assert round(theta, 2) == -0.73

# %%
twice = logs.diff().diff(12).dropna()
plot_panels(
    {"changes": logs.diff(), "their seasonal differences": twice},
    ylabel="logs",
    sharey=True,
    alt="The changes repeat a pattern every year. Their seasonal differences "
    "are smaller, and have no visible pattern.",
)
plot_correlations(
    {"after both differences": acf(twice, 24)},
    len(twice),
    unit="months",
    alt="The two largest bars are at lags 1 and 12, and both are negative.",
)

# %% [markdown]
# A few bars are just outside the band, but the two largest are at lags 1 and 12. So we use an MA
# term at lag 1, and another at lag 12, whose coefficient is $\Theta$ (capital theta).
#
# A model with such terms is a **seasonal ARIMA**. Its name has a second group of three numbers, and
# then the period. Ours is ARIMA(0,1,1)(0,1,1)$_{12}$. The second (0,1,1) means no AR term at lag 12,
# one seasonal difference, and one MA term at lag 12. This model is called the **airline model**,
# because a well-known textbook by Box and Jenkins used it for this series.

# %% tags=["claim"]
bars = acf(twice, 24)[1:]
assert set(np.argsort(-np.abs(bars))[:2] + 1) == {1, 12}
assert bars[0] < 0 and bars[11] < 0

# %%
airline = ARIMA(logs, order=(0, 1, 1), seasonal_order=(0, 1, 1, 12)).fit()
print(f"theta = {airline.params['ma.L1']:.2f}")
print(f"capital theta = {airline.params['ma.S.L12']:.2f}")

# The forecasts of 24 months, with their 90% prediction intervals.
table = airline.get_forecast(24).summary_frame(alpha=0.1)
low, high = table["mean_ci_lower"], table["mean_ci_upper"]  # ARIMA's names
picture("forecast_from_logs", "ARIMA", table["mean"], low, high)

# %% [markdown]
# The forecast has a trend and a season, although the model has no state for either. That is because
# statsmodels undoes the two differences. It forecasts a seasonal difference, and adds the change of
# 12 months before, to get this month's change. Then it adds that change to last month's value. As
# with ETS, `airline.forecast(24)` gives the forecasts alone.
#
# ### A short way to write the model
#
# Books use the **backshift** $B$, which means "one time earlier", like `shift(1)` in pandas. If this
# month's value $y_t$ is 7 and last month's was 5, then $B y_t = 5$. So the difference is
# $(1 - B)\, y_t = 7 - 5 = 2$. In the same way, $B^{12} y_t$ is the value of 12 months earlier. The
# airline model is
#
# $$\begin{aligned}
# w_t &= (1 - B)(1 - B^{12})\, y_t \\
# w_t &= (1 + \theta B)(1 + \Theta B^{12})\, v_t
# \end{aligned}$$
#
# The first line takes the two differences, and the second has the two MA terms. If you multiply its
# brackets as in ordinary algebra, you also get a small term at lag 13:
#
# $$w_t = v_t + \theta v_{t-1} + \Theta v_{t-12} + \theta\Theta v_{t-13}$$
#
# ### Testing the residuals
#
# `airline.resid` holds the innovations, which are this model's residuals. Look at them before you
# test them.

# %% tags=["claim"]
published = [-0.40183, -0.55693, 244.6965]
assert np.allclose([*airline.params[:2], airline.llf], published, atol=2e-3)

# %%
residuals = {
    "all": airline.resid,
    "without the first 13": airline.resid.iloc[13:],
}
plot_panels(
    residuals,
    ylabel="residual",
    alt="The first residual is 4.7 and the thirteenth is below -2. All the later "
    "ones are between -0.12 and 0.12.",
)
for name, values in residuals.items():
    # model_df tells the test how many coefficients we fitted.
    result = acorr_ljungbox(values, [12, 24], model_df=2)
    p_values = result["lb_pvalue"].round(3).to_numpy()
    print(f"{name}: sd {values.std():.3f}")
    print(f"    p-values for 12 and 24 lags: {p_values}")

# %% [markdown]
# The first value has no earlier values, so statsmodels forecasts it as 0, and its residual is huge.
# The model needs 1 + 12 values before it can take both differences. So the first 13 residuals are
# not real forecast errors, and you must drop them. If you keep them, the sd is over ten times too
# large, and the Ljung-Box test of 12 lags rejects a good model.
#
# The other residuals pass the test of 12 lags. They also pass the test of 24 lags, which lesson
# 12's dummy season failed.
#
# *This is a good place to stop.*

# %% tags=["claim"]
every, real = residuals.values()
assert np.isclose(every.iloc[0], logs.iloc[0]) and real.abs().max() < 0.12
assert round(every.iloc[0], 1) == 4.7 and every.iloc[12] < -2
assert every.std() > 10 * real.std()
assert acorr_ljungbox(every, [12], model_df=2).lb_pvalue.item() < 0.01
assert acorr_ljungbox(real, [12, 24], model_df=2).lb_pvalue.min() > 0.2

# %% [markdown]
# ## Part 3: How are they related to our models?
#
# We know three ways to forecast a series such as the Nile: the local level, the EMA and
# ARIMA(0,1,1). They look different, but they can make the same forecasts. We first compare the
# local level with the EMA.
#
# ### Exponential smoothing in Stan
#
# The local level of lesson 07 has two separate noises: one moves the level, and the other is the
# observation error. Simple exponential smoothing has only one noise, the innovation.

# %%
picture("one_noise_or_two")

# %% [markdown]
# In the right half of the diagram, we can compute the only noise: it is the value minus the old
# level. So if we know $\alpha$, we can compute every level exactly, and we need no Kalman filter.
# In Stan, a loop computes the innovations, and the model says that they are normal with the scale
# `sigma`. To forecast, we draw new innovations and make the same updates.

# %%
simple_smoothing = """
data {
  int n;
  vector[n] y;
  real prior_scale;
  int horizon;
}
parameters {
  real<lower=0, upper=1> alpha;
  real<lower=0> sigma;
}
transformed parameters {
  vector[n - 1] innovations;
  real level = y[1];  // after the loop, this is the last level
  for (t in 2:n) {
    innovations[t - 1] = y[t] - level;  // y[1] has no innovation
    level += alpha * innovations[t - 1];
  }
}
model {
  sigma ~ normal(0, prior_scale);
  innovations ~ normal(0, sigma);
}
generated quantities {
  vector[horizon] future_y;
  real level_now = level;  // a copy, as this block cannot change level
  for (h in 1:horizon) {
    real innovation = normal_rng(0, sigma);
    future_y[h] = level_now + innovation;
    level_now += alpha * innovation;
  }
}
"""

# %% [markdown]
# `alpha` has bounds and no `~` line, so its prior is flat: all values from 0 to 1 are equally
# probable. `prior_scale` sets the width of the prior of `sigma`. We fit the program to the Nile.

# %% tags=["nbval-ignore-output"]
data = {"n": 100, "y": nile.to_numpy(), "prior_scale": 200, "horizon": 10}
fit = sample(simple_smoothing, data)
print("problems:", fit.problems)
print("alpha:", np.quantile(fit["alpha"], [0.05, 0.5, 0.95]).round(2))

# %% [markdown]
# The median of `alpha` is about 0.3. In lesson 10, the Kalman filter's steady gain for the Nile was
# 0.27, which is well inside this 90% interval. The filter computes its gain from two scales.
# Exponential smoothing estimates the gain directly.
#
# ### Exercise 3: Holt's method as a model
#
# Start from a copy of the program above, and give it a slope.
#
# - The level starts at the first value. The slope starts at a parameter called `first_slope`.
# - Each later value updates the level and the slope as in Holt's method, with the gains `alpha` and
#   `beta`. Both gains have flat priors from 0 to 1.
# - The innovations are normal, with the mean 0 and the scale `sigma`.
# - The prior of `first_slope` is normal, with the mean 0 and the sd `prior_scale`. The prior of
#   `sigma` is the positive half of the same normal.
# - `future_y` is one path for the next `horizon` times.

# %% tags=["exercise", "nbval-ignore-output"]
holt_model = """
data {
  int n;
  vector[n] y;
  real prior_scale;
  int horizon;
}
parameters {
  // solution
  real<lower=0, upper=1> alpha;
  real<lower=0, upper=1> beta;
  real<lower=0> sigma;
  real first_slope;
  // starter: ...
}
transformed parameters {
  // solution
  vector[n - 1] innovations;
  real level = y[1];
  real slope = first_slope;
  for (t in 2:n) {
    innovations[t - 1] = y[t] - (level + slope);
    level += slope + alpha * innovations[t - 1];
    slope += beta * innovations[t - 1];
  }
  // starter: ...
}
model {
  // solution
  first_slope ~ normal(0, prior_scale);
  sigma ~ normal(0, prior_scale);
  innovations ~ normal(0, sigma);
  // starter: ...
}
generated quantities {
  // solution
  vector[horizon] future_y;
  real level_now = level;
  real slope_now = slope;
  for (h in 1:horizon) {
    real innovation = normal_rng(0, sigma);
    future_y[h] = level_now + slope_now + innovation;
    level_now += slope_now + alpha * innovation;
    slope_now += beta * innovation;
  }
  // starter: ...
}
"""
check("holt_model", holt_model)

# %% tags=["claim"]
low, middle, high = np.quantile(fit["alpha"], [0.05, 0.5, 0.95])
assert not fit.problems
assert low < 0.267 < high and abs(middle - 0.267) < 0.06

# One draw's innovations are statsmodels' residuals, and obey an ARIMA(0,2,2).
short = logs.to_numpy()[:12]
given = {"n": 12, "y": short, "prior_scale": 0.2, "horizon": 2}
drawn = sample(holt_model, given, chains=1)
a, b, slope, v = (
    drawn[name][-1] for name in ("alpha", "beta", "first_slope", "innovations")
)
known = {"initial_level": short[0], "initial_trend": slope}
library = ETSModel(
    short[1:], trend="add", initialization_method="known", **known
)
assert np.allclose(v, short[1:] - library.smooth([a, b]).fittedvalues)
assert np.allclose(
    np.diff(short[1:], 2), v[2:] + (a + b - 2) * v[1:-1] + (1 - a) * v[:-2]
)

# %% [markdown]
# ### ARIMA(0,1,1) is an EMA
#
# In Part 2's model of the Nile, an innovation of 1 raises the flow by 1. A year later, the MA term
# adds $\theta$. After that, the innovation has no more effect on the changes. So $1 + \theta$ of it
# stays in the flow for ever, as the upper panel of the next figure shows. An EMA also keeps a fixed
# share of each innovation. The lower panel compares ARIMA's forecasts with those of an EMA whose
# gain is $1 + \theta$.

# %%
picture("same_forecasts")

# %% [markdown]
# **Try it.** Move theta. The EMA's points always lie on ARIMA's line. At 0, all of each innovation
# stays, and we have a random walk. Find the theta with the smallest RMSE.
#
# The two methods are the same when
#
# $$\alpha = 1 + \theta$$
#
# We estimated $\theta = -0.73$, which gives $\alpha = 0.27$. That is lesson 10's steady gain. So
# once the filter's gain has settled, the local level, the EMA and ARIMA(0,1,1) make the same
# forecasts.
#
# ### Exercise 4: read the coefficient
#
# A colleague fits ARIMA(0,1,1) to a series of 200 values. The series rises, so she includes an
# intercept, which adds a fixed amount to each change. (In statsmodels, that is `trend="t"`.) Her
# estimate of $\theta$ is −1.00.
#
# Work out the gain, and think about what it says about the level. What should she do next? Answer
# with one of these words, in quotes:
#
# - `"difference"`: difference the series once more.
# - `"ar"`: add an AR term.
# - `"line"`: take no difference, and fit a straight line.

# %% tags=["exercise"]
# solution
after_theta = "line"
# starter: after_theta = ...
check("after_theta", after_theta)

# %% [markdown]
# <details><summary>Our answer</summary>
#
# The gain is about 0, so no innovation has a lasting effect. The series is a fixed line plus noise,
# and the MA term only undoes the difference. So a $\theta$ near −1 is a sign of over-differencing
# (lesson 04). The Nile's −0.73 says that its level does move, although slowly.
#
# </details>
#
# ### Why does the local level give an MA term?
#
# The local level has two noises. In each column of the next figure, one of them is 1 at time 2, and
# there is no other noise. The top row shows what happens to the values, and the bottom row shows
# what happens to the changes.

# %% tags=["claim"]
from helpers import kalman_filter, state_space

best = state_space("level", sigma_obs=15099**0.5, sigma_level=1469**0.5)
assert abs(kalman_filter(nile, best).gains[-1, 0] - (1 + theta)) < 0.001
rising = 0.5 * np.arange(200) + np.random.default_rng(1).normal(0, 3, 200)
rising_model = ARIMA(rising, order=(0, 1, 1), trend="t")
assert rising_model.fit(start_params=[0.5, -0.5, 9]).params[1] < -0.995
held = ARIMA(nile, order=(0, 1, 1))
with held.fix_params({"ma.L1": -0.99}):
    undone = held.fit(start_params=[25000])
assert nile_arima.llf > undone.llf + 5

# %%
picture("noises_after_differencing")

# %% [markdown]
# Noise in the level affects one change. An observation error affects its own change and *one* later
# change. So the ACF of the changes stops after lag 1, and *one* MA term describes it. In general,
# if a noise can affect $q$ later differences, we need $q$ MA terms.
#
# ### Exercise 5: name the local linear trend
#
# Which ARIMA model is lesson 08's local linear trend? Give `(p, d, q)`, as three numbers. Like the
# local level, it needs no AR terms.
#
# - For $d$: its changes contain the slope, which is a random walk. How many differences do we need
#   in all, to get a stationary series?
# - For $q$: one observation error has the effects 0, 0, 1, 0, 0 on five values. Difference that
#   list $d$ times. How many later differences does the error affect?

# %% tags=["exercise"]
# solution
linear_trend_order = (0, 2, 2)
# starter: linear_trend_order = ...
check("linear_trend_order", linear_trend_order)

# %% [markdown]
# ### The three families
#
# The same reasoning turns each structural model of lessons 07 to 12 into an ARIMA model. In this
# diagram, a model that is inside several boxes belongs to all of those families. Two names that are
# joined by "or" make the same forecasts, if the fixed gains are the filter's steady gains. Our
# Holt-Winters method adds its season, so it is called additive. ETS can also multiply by the
# season. ARIMA cannot, so we fitted it to the logs, in which the passengers' season is additive.

# %%
picture("three_families")

# %% [markdown]
# We have used a model from each family for the passengers: lesson 12's basic structural model,
# Holt-Winters, and the airline model. They are similar, but they are not the same. Do their forecasts
# differ much? The fan is the structural model's.

# %% tags=["nbval-ignore-output"]
paths = fit_structural(logs, "linear", period=12).forecast(24).draws
picture("three_forecasts", paths, ets.forecast(24), airline.forecast(24))

# %% [markdown]
# The gaps between the three forecasts are small, compared with the width of the fan. So other things
# often decide the choice:
#
# - ETS is quick, and needs few decisions.
# - ARIMA can describe autocorrelation that is not caused by a trend or a season.
# - A structural model has parts that you can plot and explain. With Stan, its intervals also include
#   our uncertainty about the scales.
#
# Do not choose between the families by their likelihood or their AIC. The likelihood of ETS is for
# all 144 values, but that of the airline model is for 131 differences. Scores for different data
# cannot be compared. Compare the forecasts instead.

# %% tags=["claim"]
assert ets.nobs == 144 and airline.nobs - airline.loglikelihood_burn == 131
q5, q50, q95 = np.quantile(paths, [0.05, 0.5, 0.95], axis=0)
for rival in (ets.forecast(24), airline.forecast(24)):
    assert (np.abs(rival - q50) < 0.3 * (q95 - q5)).all()

# %% [markdown]
# ## Case: next quarter's orders
#
# This series measures the new orders that makers of electrical equipment in the euro area received
# in each month from 1996 to 2003. It is from Eurostat, the European Union's statistics office. The
# units are chosen so that the mean for 2005 is 100.

# %%
orders = case_data("next_orders")
plot_series(
    orders,
    alt="The orders have a strong season, and are usually lowest in August. "
    "Their level rises to a peak in 2000, and then falls.",
)

# %% [markdown]
# Write `next_orders(y)`. It gets a Series of the monthly orders so far, and returns your forecasts
# for the next three months. Use ETS, ARIMA or your own version of Holt-Winters.
#
# The check calls your function before each of the 33 quarters from January 2004 to March 2012.
# These include the financial crisis of 2008. The baseline repeats last year's values, and adds the
# latest seasonal difference. For example, if December was 5 higher than the December before, it
# forecasts last January's value plus 5. Your MAE must be at least 2% smaller than the baseline's.
# The check may take a minute if your function fits a model.

# %% [markdown] tags=["worked"]
# ### A worked answer
#
# The level moves up and down, and the season is strong. So we take both differences, and look at the
# ACF.

# %% tags=["worked"]
stationary = orders.diff().diff(12).dropna()
plot_correlations(
    {"orders, after both differences": acf(stationary, 15)},
    len(stationary),
    unit="months",
    alt="The bars at lags 1 and 12 are negative, but the largest bar is a "
    "positive one at lag 3.",
)

# %% [markdown] tags=["worked"]
# The bars at lags 1 and 12 are negative, as the airline model expects, but both are only near the
# edge of the band. The largest bar is at lag 3, which that model cannot describe. So we also try
# three AR terms in place of the first MA term. For each model, we drop the first 13 residuals. Then
# we compute the MAE of the others, and test them.

# %% tags=["worked", "nbval-ignore-output"]
results = {}
for p, q in [(0, 1), (3, 0)]:
    trial = ARIMA(orders, order=(p, 1, q), seasonal_order=(0, 1, 1, 12))
    errors = trial.fit().resid.iloc[13:]
    result = acorr_ljungbox(errors, [24], model_df=p + q + 1)
    results[f"ARIMA({p},1,{q})(0,1,1)"] = {
        "MAE": errors.abs().mean(),
        "p-value": result["lb_pvalue"].loc[24],
    }
pd.DataFrame(results).round(3)

# %% [markdown] tags=["worked"]
# The airline model fails the test, so it has missed some autocorrelation. The model with three AR
# terms passes, but its errors are only a little smaller. Both pass the check, and so does ETS with a
# season. We hand in the airline model, because it is simpler and quicker to fit.
#
# Why do these models beat the baseline? Each of the baseline's forecasts uses only three values, so
# it contains all of their noise. The MA terms let a model average over several months and several
# years.

# %% tags=["claim"]
bars = acf(stationary, 15)[1:]
assert bars[0] < -0.2 and bars[11] < -0.2 and np.abs(bars).argmax() + 1 == 3
first, second = results.values()
assert first["p-value"] < 0.01 and second["p-value"] > 0.05
assert 0.85 < second["MAE"] / first["MAE"] < 1
assert (orders.groupby(orders.index.year).idxmin().dt.month == 8).mean() > 0.7
assert orders.idxmax().year == 2000


# %% tags=["exercise", "nbval-ignore-output"]
def next_orders(y):
    # solution
    model = ARIMA(y, order=(0, 1, 1), seasonal_order=(0, 1, 1, 12))
    return model.fit().forecast(3)
    # starter: return ...


check("next_orders", next_orders)

# %% [markdown]
# ## Key points
#
# - Exponential smoothing corrects a level, a slope and a season by fixed shares of each innovation.
#   ETS is the same method, written as a model.
# - ARIMA takes differences, and explains the result with earlier values and earlier innovations. Drop
#   its first residuals: one for each difference, and a whole period for each seasonal difference.
# - The families overlap. The local level, the EMA and ARIMA(0,1,1) make the same forecasts, and the
#   gain is $1 + \theta$.
#
# We now have several good ways to forecast one series. [Lesson 14](14_forecast_evaluation.ipynb)
# shows how to compare their forecasts fairly.

# %% [markdown]
# ## Going deeper
#
# ### The search may not find the best gains
#
# statsmodels starts from a guess, and changes it until the likelihood stops rising. If the likelihood
# has several peaks, the search may stop on a lower one. Here we start it from other gains.

# %% tags=["nbval-ignore-output"]
start = np.array(ets.params)
start[:3] = [0.7, 0.0001, 0.001]  # alpha, beta and gamma
other = ets_model.fit(start_params=start, maxiter=3000, disp=False)
for name, found in {"default start": ets, "other start": other}.items():
    print(
        f"{name}: alpha {found.alpha:.2f}, gamma {found.gamma:.2f}, "
        f"log likelihood {found.llf:.1f}"
    )

# %% [markdown]
# The second fit has a higher likelihood. Its level changes faster, and its season does not change at
# all. So the data do not say clearly whether it is the level or the season that changes. One best
# estimate hides that uncertainty.
#
# ### Where the families differ
#
# A local level's gain is always between 0 and 1, so its $\theta$ is between −1 and 0. ARIMA(0,1,1)
# also allows a positive $\theta$, which no local level can give. In the same way, every local linear
# trend has a matching Holt's method, but some pairs of gains match no local linear trend.
#
# ### Another way to write Holt's method
#
# Many books write the slope's gain as $\alpha\beta^*$, and call $\beta^*$ the parameter. With
# $\alpha = 0.5$, our $\beta = 0.2$ is their $\beta^* = 0.4$. Check which one your library uses.
# `ETSModel` uses ours.

# %% tags=["claim"]
assert other.llf > ets.llf + 2 and other.alpha > 0.6 and other.gamma < 0.02

# %% [markdown]
# ## Further reading
#
# All are in Hyndman and Athanasopoulos, *Forecasting: Principles and Practice*, 3rd edition.
#
# - Section 8.5, [Innovations state space models for exponential
#   smoothing](https://otexts.com/fpp3/ets.html), has the whole ETS family.
# - Section 9.9, [Seasonal ARIMA models](https://otexts.com/fpp3/seasonal-arima.html), shows how to
#   choose the orders.
# - Section 9.10, [ARIMA vs ETS](https://otexts.com/fpp3/arima-ets.html), lists which are the same.

# %% [markdown] tags=["talk"]
# @part 1
#
# > Today we meet two widely used families of methods. The first one extends the exponential moving
# > average (EMA) of lesson 01.
#
# ## An EMA is too low here, and it misses the summer peaks
# @figure The EMA's forecasts are below
#
# > These are the logs of the passengers, with forecasts made one month earlier. The EMA keeps only
# > a level, and corrects it by a fixed share of each innovation. That share is its gain. Ask what
# > else it must keep, to fix each fault.
#
# ## Follow the slope, and then correct the level and the slope
# @figure holt_corrections
#
# > The level starts at 100 and the slope at 10, so we forecast 110. The value is 120, so the
# > innovation is 10. We add 0.5 of it to the level, and 0.2 of it to the slope. Let the room
# > compute month 2.
#
# ## This is Holt's method
# @formula v_t &= y_t - (\text{level}
#
# $v_t$ is the innovation. $\alpha$ is the level's gain, and $\beta$ is the slope's gain.
#
# > One innovation corrects both numbers, as in the Kalman filter, but here the gains are fixed.
# > After the data end, the forecasts follow the last slope. In our example they are 148 + 14 = 162,
# > and then 176.
#
# ## With a small $\beta$, the estimate follows the true slope
# @figure holt_gains; alpha=0.4; beta=0.1
#
# > This simulated series rises and then falls, and beta is 0.1. The estimated slope starts at 0,
# > and it is late after the turn. Ask whether a much larger beta would be better.
#
# ## With a large $\beta$, the slope follows the noise
# @figure holt_gains; alpha=0.4; beta=0.8
#
# > Beta is 0.8 here. The slope changes quickly after the turn, but it also changes after every
# > noisy value. So the forecast errors are larger. We will estimate the gains from the data.
#
# ## Holt-Winters gives the season a third gain, $\gamma$
# @figure sharing_the_innovation
#
# > The level is 100, the slope is 2, and July's seasonal value is 10, so we forecast 112. Each part
# > gets its own share of the innovation, and the shares need not add up to 1. Ask when July's new
# > value is first used: not until next July.
#
# ## ETS is the same method, written as a model
# @figure The forecast of ETS continues
#
# > ETS stands for error, trend and season. It assumes that the innovations are normal white noise,
# > which gives a likelihood for the gains, and intervals for the forecasts. Both of the EMA's
# > faults are gone.
#
# @part 2
#
# > ARIMA has no level, slope or season. It takes differences until the series is stationary, and
# > then it models the autocorrelation that is left.
#
# ## The ACF of the Nile's changes has one large bar
# @figure The correlation at lag 1 is -0.4
#
# > The bar is negative, so a rise is often followed by a fall. The bar at lag 8 can easily be
# > chance. Ask whether an autoregression could give this picture. Its bars would shrink gradually,
# > but these stop after lag 1.
#
# ## An MA term adds a part of the last innovation
# @formula y_t - y_{t-1} = v_t
#
# @table last innovation
#
# $v_t$ is the innovation. Here $\theta$ is −0.5, and the series starts at 100.
#
# > Each innovation is added to this year's change, and theta times it is added to next year's. Ask
# > for the forecast of year 4, which is 107 − 0.5 × 6 = 104. MA stands for moving average, but it
# > combines innovations, and does not average the data.
#
# ## One MA term gives one bar in the ACF
# @figure ma_term; theta=-0.5; panels=1,3
#
# > The upper panel shows the rule, and the lower panel shows the ACF that it gives. Two
# > neighbouring changes share one innovation, so the bar has the sign of theta. Changes that are
# > further apart share none. For the Nile, we estimate a theta of −0.73.
#
# ## ARIMA($p$, $d$, $q$) combines AR terms, differences and MA terms
# @figure arima_stages
#
# > The I stands for integrated, which means added up: we forecast the changes, and add them up. Ask
# > for the three numbers of a random walk, and of our model of the Nile. They are (0, 1, 0) and (0,
# > 1, 1).
#
# ## For the passengers, we also take a seasonal difference
# @figure The changes repeat a pattern every year
#
# > One difference of the logs removes the trend, but the upper panel still repeats every year. So
# > from each change we subtract the change of 12 months before. The lower panel has no visible
# > pattern. We look at its ACF next.
#
# ## The two largest bars are at lags 1 and 12
# @figure The two largest bars are at lags 1 and 12
#
# > Ask which terms the room would use. We use one MA term at lag 1, and another at lag 12. A model
# > with such terms is a seasonal ARIMA.
#
# ## The airline model is ARIMA(0,1,1)(0,1,1)₁₂
# @formula w_t &= (1 - B)
#
# - The **backshift** $B$ means "one time earlier".
# - The first line takes the two differences of $y$.
# - The second has two MA terms, with the coefficients $\theta$ and $\Theta$.
#
# > The second group of three numbers is for lag 12. For the passengers, theta is −0.40 and capital
# > theta is −0.56. The model needs 13 values before it can take both differences, so drop its first
# > 13 residuals. The others pass the Ljung-Box test.
#
# @part 3
#
# > We have three ways to forecast the Nile: the local level, the EMA and ARIMA(0,1,1). They look
# > unrelated. Ask the room how different their forecasts will be.
#
# ## Exponential smoothing has one noise in place of two
# @figure one_noise_or_two
#
# > On the left we cannot tell the two noises apart, so we need the Kalman filter. On the right, the
# > only noise is the value minus the old level. So if we know alpha, we can compute every level
# > exactly.
#
# ## In Stan, a loop computes the innovations
# @code real level = y[1];  // after the loop ... }
#
# The model says that the innovations are normal.
#
# For the Nile, the median of `alpha` is about 0.3.
#
# > There is no filter here, and the only parameters are alpha and sigma. Ask what the Kalman
# > filter's steady gain was in lesson 10. It was 0.27, which is well inside the 90% interval of
# > alpha.
#
# ## ARIMA(0,1,1) is an EMA whose gain is 1 + $\theta$
# @figure same_forecasts; theta=-0.7
#
# > An innovation of 1 raises the flow by 1, and a year later the MA term adds theta. So 1 plus
# > theta stays for ever, and the EMA's points lie on ARIMA's line. The Nile's theta of −0.73 gives
# > 0.27, which is the steady gain again.
#
# ## A colleague estimates $\theta$ = −1.00. What should she do?
# She fitted ARIMA(0,1,1) to a rising series, with an intercept that adds a fixed amount to each
# change.
#
# @question after_theta
#
# ## An observation error affects one later change
# | A noise of 1 | Effect on the values | Effect on the changes |
# |---|---|---|
# | in the level | 0, 0, 1, 1, 1 | 0, 1, 0, 0 |
# | in the observation | 0, 0, 1, 0, 0 | 0, 1, −1, 0 |
#
# So the changes of a local level need one MA term.
#
# > Cover the last column, and let the room take the differences. Noise in the level affects only
# > its own change, but an observation error also lowers the next one. This is why the local level
# > is ARIMA(0,1,1). If a noise affects q later differences, we need q MA terms.
#
# ## Which ARIMA($p$, $d$, $q$) is the local linear trend?
# - For $p$: it needs no AR terms.
# - For $d$: its changes contain the slope, which is a random walk.
# - For $q$: one observation error has the effects 0, 0, 1, 0, 0. Difference that list $d$ times.
#
# @question linear_trend_order
#
# ## After two differences, an error affects two later values
# | | Effect of one observation error |
# |---|---|
# | values | 0, 0, 1, 0, 0 |
# | differenced once | 0, 1, −1, 0 |
# | differenced twice | 1, −2, 1 |
#
# > One difference leaves the slope, which is a random walk, so we need two. The last row has three
# > effects, and so it is tempting to say that q is 3. But q counts only the later ones.
#
# ## The three families overlap
# @figure three_families
#
# > A model that is inside several boxes belongs to all of those families. Names that are joined by
# > "or" make the same forecasts, if the fixed gains are the filter's steady gains. Ask which model
# > is outside ARIMA: it is the one that multiplies by its season.
#
# ## For the passengers, the three forecasts are close
# @figure three_forecasts
#
# > The fan is the structural model's, and the gaps between the lines are small compared with its
# > width. Do not choose between the families by AIC. The likelihood of ETS is for 144 values, and
# > that of the airline model is for 131 differences. Compare their forecasts.
#
# ## What to remember
# - ETS corrects a level, a slope and a season by fixed gains.
# - ARIMA takes differences, and then uses AR and MA terms.
# - The local level, the EMA and ARIMA(0,1,1) can make the same forecasts.
# - Choose between the families by their forecasts, and not by AIC.
#
# > ETS is quick, and ARIMA can describe autocorrelation that is not a trend or a season. A
# > structural model has parts that we can plot and explain. Lesson 14 shows how to compare their
# > forecasts fairly.
