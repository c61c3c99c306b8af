# %% [markdown]
# # P2 · Primer: statistics
#
# **How can we tell a real effect from chance?**
#
# This primer teaches the statistics that the lessons use, by simulating with random numbers. You
# need to know NumPy.

# %% [markdown]
# ## Can you skip this primer?
#
# 1. Values have a normal distribution, with mean 50 and variance 4. Which range holds 95% of them?
# 2. What is the standard error of the mean of 100 such values, if they are independent?
# 3. A correlation has a p-value of 0.01. What exactly happens 1% of the time?
#
# <details><summary>The answers</summary>
#
# 1. About 46 to 54.
# 2. It is 0.2.
# 3. Unrelated quantities give a correlation at least this far from zero.
#
# If you knew all three, go to [lesson 03](03_autocorrelation.ipynb).
#
# </details>
#
# ## Part 1: How much do random values vary?
#
# Each loaf of bread from a bakery should weigh 500 grams, but the loaves are all a little
# different. We simulate their weights, with a centre of 500 and a spread of 10. The spread says how
# far from the centre the weights usually are. Each random value is called a **draw**.

# %%
import numpy as np

from helpers import check, hint, picture

# The 1 is a seed. The same seed always gives the same draws.
rng = np.random.default_rng(1)
loaves = rng.normal(500, 10, size=10_000)  # Python reads 10_000 as 10000
print(loaves[:5].round())

# %% [markdown]
# We cannot predict one draw. But we can say how often each range of values occurs, and that is
# called the **distribution**. A histogram shows the distribution. The height of each bar is the
# share, or fraction, of the draws that are in that bar's range.

# %%
picture("bell_of_draws")

# %% [markdown]
# **Try it.** Add draws, and watch the bars come close to the curve. This bell shape is the **normal
# distribution**. With 10,000 draws, change the spread. The shaded range changes, but the share of
# the draws inside it does not.
#
# ### Variance and standard deviation
#
# How can we measure the spread? A value's **deviation** is the value minus the mean. Here are the
# deviations of five loaves.

# %%
picture("five_deviations")

# %% [markdown]
# Positive and negative deviations cancel, so their mean is always 0. We square them, so that none
# is negative. The mean of the squares is the **variance**: (1 + 9 + 0 + 9 + 1) / 5 = 4. Its square
# root is the **standard deviation**, or sd. Here the sd is 2 grams. The sd is the typical size of a
# deviation. The "spread" that we gave to `rng.normal` is an sd too.
#
# In every normal distribution, about 68% of the draws are within 1 sd of the mean. About 95% are
# within 2 sd, or more exactly within 1.96 sd. NumPy's `.var()` and `.std()` compute the variance
# and the sd. (In pandas they divide by the number of values minus 1, so they give slightly more.)

# %%
print(f"variance {loaves.var():.0f}, sd {loaves.std():.1f}")
distances = np.abs(loaves - 500)
# The mean of True and False values is the share that are True.
print("within 10 grams:", np.mean(distances < 10))
print("within 20 grams:", np.mean(distances < 20))

# %% [markdown]
# ### Exercise 1: the usual range
#
# A shop's daily sales have a normal distribution, with a mean of 200 and a *variance* of 225. Which
# range, centred on the mean, holds about 95% of the days? Give both ends, as in `[10, 20]`.

# %% tags=["claim"]
five = np.array([499, 503, 500, 497, 501])
assert five.mean() == 500 and five.var() == 4 and np.median(five) == 500
assert abs(loaves.std() - 10) < 0.2
assert abs(np.mean(distances < 10) - 0.68) < 0.015
assert abs(np.mean(distances < 20) - 0.95) < 0.01

# %% tags=["exercise"]
# solution
usual_range = [170, 230]
# starter: usual_range = ...
check("usual_range", usual_range)

# %% [markdown]
# ### Quantiles
#
# Many distributions are not normal. We can describe any of them by sorting its draws. The
# **median** is the middle value: the median of 1, 2, 4, 7 and 90 is 4. The 5% **quantile** is the
# value that has 5% of the draws below it. So the median is the 50% quantile, and 90% of the draws
# lie between the 5% and 95% quantiles.

# %%
print(np.quantile(loaves, [0.05, 0.5, 0.95]).round())
picture("marked_quantiles", loaves)

# %% [markdown]
# So 90% of the loaves weigh between about 484 and 516 grams.
#
# *This is a good place to stop.*

# %% tags=["claim"]
assert list(np.quantile(loaves, [0.05, 0.95]).round()) == [484, 516]

# %% [markdown]
# ## Part 2: What happens when we combine random values?
#
# ### Covariance and correlation
#
# Is a heavy loaf also a long loaf? For each loaf, multiply the deviation of its weight by the
# deviation of its length. Each point below is one loaf. It is blue if that product is positive, and
# orange if it is negative. The slider sets how strongly weight and length are related.

# %%
picture("signs_of_products")

# %% [markdown]
# **Try it.** Move the slider to the right. Heavy loaves are long and light loaves are short, so most
# products are positive. Then find the position where the two colours are balanced.
#
# The mean of the products is the **covariance**. Here it is for the five loaves:
#
# | | Loaf 1 | Loaf 2 | Loaf 3 | Loaf 4 | Loaf 5 |
# |---|---|---|---|---|---|
# | Deviation of weight (g) | −1 | 3 | 0 | −3 | 1 |
# | Deviation of length (mm) | 2 | 6 | 0 | −6 | −2 |
# | Product | −2 | 18 | 0 | 18 | −2 |
#
# The covariance is 32 / 5 = 6.4. Its size depends on the units, so we divide it by both sds. The
# weights have an sd of 2, and the same calculation gives 4 for the lengths. The result is the
# **correlation**, which the slider sets: 6.4 / (2 × 4) = 0.8.
#
# A correlation is 1 if the points lie on a rising straight line, and −1 if they lie on a falling
# one. It is 0 if the best straight line is flat. `np.corrcoef(x, y)` returns a small matrix, and
# its entry `[0, 1]` is the correlation of `x` and `y`.

# %% tags=["claim"]
lengths = np.array([2, 6, 0, -6, -2])
assert np.isclose(np.mean((five - 500) * lengths), 6.4) and lengths.std() == 4
assert np.isclose(np.corrcoef(five, lengths)[0, 1], 0.8)

# %% [markdown]
# ### Adding random values
#
# Two random values are **independent** if knowing one tells us nothing about the other. Their
# correlation is then 0. Suppose that each loaf goes into a box, and that the two weights are
# independent. How much does the total weight vary?

# %%
boxes = rng.normal(100, 10, size=10_000)
totals = loaves + boxes
print(f"variance {totals.var():.0f}, sd {totals.std():.1f}")

# %% [markdown]
# The sd is not 10 + 10, because a heavy loaf is often in a light box. For independent values, it is
# the *variances* that add: 100 + 100 = 200, and the square root of 200 is about 14. Our simulation
# comes close to both numbers.
#
# ### Exercise 2: the sd of a difference
#
# A shop's daily income has an sd of 12. Its daily costs are independent of its income, and have an
# sd of 5. What is the sd of income *minus* costs? Calculate it, or simulate 100,000 days.

# %% tags=["claim"]
assert abs(totals.var() - 200) < 8 and round(totals.std()) == 14

# %% tags=["exercise"]
# solution
sd_of_difference = np.sqrt(12**2 + 5**2)
# starter: sd_of_difference = ...
check("sd_of_difference", sd_of_difference)

# %% [markdown]
# ### How much does a mean vary?
#
# An inspector weighs a few loaves, and takes their mean. On another visit, the mean would be
# different. The top panel has a row for each of ten visits, with the weights and their mean. The
# bottom panel shows the means of 10,000 visits.

# %%
picture("means_of_visits")

# %% [markdown]
# **Try it.** Go from 1 loaf to 4, and then to 16. Each time, the sd of the means is halved.
#
# Here is why. The total of 4 loaves has a variance of 4 × 100, so its sd is 20. The mean is the
# total divided by 4. That divides every deviation by 4 too, so the mean's sd is 5. The sd of an
# estimate, such as a mean, is called its **standard error**. For a mean of $n$ independent values,
#
# $$\text{standard error} = \frac{\text{sd}}{\sqrt{n}}$$
#
# ### Exercise 3: a more exact mean
#
# The loaves' sd is 10 grams. How many loaves give a mean with a standard error of 0.5 grams?

# %% tags=["exercise"]
# solution
loaves_needed = (10 / 0.5) ** 2
# starter: loaves_needed = ...
check("loaves_needed", loaves_needed)

# %% [markdown]
# *This is a good place to stop.*

# %% [markdown]
# ## Part 3: Could a result be only chance?
#
# ### Tests and p-values
#
# The inspector weighs 25 loaves, and their mean is 495 grams. Is the bakery's true mean no longer
# 500, or is this chance? A statistical test has three stages:
#
# 1. Suppose that nothing has changed: the true mean is 500, and the sd is 10. This is the **null
#    hypothesis**.
# 2. Choose a number that measures how far the data are from that hypothesis. This is the **test
#    statistic**. Ours is the distance of the mean from 500, which is 5 grams.
# 3. Simulate many visits in which the null hypothesis is true. The **p-value** is the share of them
#    whose test statistic is at least as large as ours.
#
# The figure shows the means of those simulated visits.

# %%
picture("tails_of_chance")

# %% [markdown]
# **Try it.** The orange share is the p-value. Move the inspector's mean towards 500. Where does the
# p-value become larger than 0.05? The standard error is $10 / \sqrt{25} = 2$ grams. How many
# standard errors from 500 is the inspector's mean at that position?
#
# Here is the same test in code. It uses other draws, so its p-value is slightly different.

# %%
visits = rng.normal(500, 10, size=(10_000, 25))  # one row for each visit
means = visits.mean(axis=1)  # the mean of each row
print("p-value:", np.mean(np.abs(means - 500) >= 5))

# %% [markdown]
# Chance alone gives such a large distance in only about 1% of visits. When a p-value is below 0.05,
# it is usual to call the result **significant**, and to *reject* the null hypothesis. Remember that:
#
# - Even if the null hypothesis is true, 5% of tests give a significant result.
# - A p-value is not the probability that the null hypothesis is true. We computed it by supposing
#   that the hypothesis is true.
#
# ### Exercise 4: read a p-value
#
# At another bakery, the inspector weighs 4 loaves. Their mean is 495, and the p-value is 0.32. What
# can the inspector conclude? Answer with one of these words, in quotes:
#
# - `"exact"`: this bakery's true mean is 500.
# - `"light"`: its true mean is below 500.
# - `"probability"`: there is a 32% probability that its true mean is 500.
# - `"unknown"`: these loaves do not show whether its true mean is 500.

# %% tags=["claim"]
from scipy.stats import norm

assert abs(np.mean(np.abs(means - 500) >= 5) - 2 * norm.sf(5 / 2)) < 0.003
assert round(2 * norm.sf(5 / 2), 2) == 0.01
assert round(2 * norm.sf(5 / (10 / np.sqrt(4))), 2) == 0.32

# %% tags=["exercise"]
# solution
large_p_value = "unknown"
# starter: large_p_value = ...
check("large_p_value", large_p_value)

# %% [markdown]
# ## Key points
#
# - The sd measures spread. About 95% of normal draws are within 2 sd of their mean.
# - A correlation, from −1 to 1, measures how closely points follow a rising or falling line.
# - The variances of independent values add. So a mean's standard error is $\text{sd} / \sqrt{n}$.
# - To tell an effect from chance, find out how often chance alone gives a result as large as yours.
#
# The values of a time series are usually *not* independent. [Lesson 03](03_autocorrelation.ipynb)
# measures how they are related.
#
# ## Further reading
#
# - Downey, [*Think Stats*](https://allendowney.github.io/ThinkStats/), which teaches these ideas
#   with Python. It is free online.

# %% [markdown] tags=["talk"]
# @part 1
#
# > Each loaf from a bakery should weigh 500 grams, but the loaves are all a little different. We
# > simulate their weights, and call each random value a draw.
#
# ## Many draws show the shape of their distribution
# @figure bell_of_draws; draws=10000; spread=10
#
# > We cannot predict one loaf, but we can say how often each range of weights occurs. This bell
# > shape is the normal distribution. The shaded range reaches 10 grams on each side of the mean,
# > and holds about 68% of the draws. Ask how we could measure this spread.
#
# ## The sd is the typical distance from the mean
# @figure five_deviations
#
# **Variance**: (1 + 9 + 0 + 9 + 1) / 5 = 4. **Standard deviation** (sd): √4 = 2.
#
# > A deviation is a value minus the mean. Ask for the mean of the five deviations: it is 0, which
# > is why we square them. The variance is the mean of the squares, and the sd is its square root.
#
# ## Which range holds about 95% of the days?
# About 95% of normal draws are within 2 sd of their mean.
#
# A shop's daily sales are normal, with a mean of 200 and a *variance* of 225. Give both ends of the
# range.
#
# @question usual_range
#
# @part 2
#
# > So far each loaf had one number. Next we multiply two random values, add them, and take the mean
# > of several.
#
# ## A correlation says how closely points follow a line
# @figure signs_of_products; relation=0.9
#
# > For each loaf we multiply its two deviations, and the mean of those products is the covariance.
# > Here heavy loaves are long, so most products are positive. Dividing by both sds gives the
# > correlation, which is 0.9 here and is always between −1 and 1. Ask what a correlation of 0 would
# > look like.
#
# ## For independent values, the variances add
# - A loaf and its box each have an sd of 10 grams.
# - Their total has a variance of 100 + 100 = 200.
# - So its sd is about 14 grams, and not 20.
#
# > Two values are independent if knowing one tells us nothing about the other. It is tempting to
# > add the sds. But a heavy loaf is often in a light box, so the deviations partly cancel.
#
# ## What is the sd of income minus costs?
# A shop's daily income has an sd of 12.
#
# Its daily costs are independent of its income, and have an sd of 5.
#
# @question sd_of_difference
#
# ## A mean varies less than a single value does
# @figure means_of_visits; loaves=4; panels=1
#
# The sd of a mean of $n$ independent values is sd / √n: its **standard error**.
#
# > Each row is one visit by an inspector, who weighs 4 loaves. Compare the spread of the grey
# > loaves with that of the blue means. The total of 4 loaves has a variance of 4 × 100, and so an
# > sd of 20. We divide the total by 4, so the mean has an sd of 5.
#
# ## How many loaves must the inspector weigh?
# The loaves' sd is 10 grams.
#
# We want a mean with a standard error of 0.5 grams.
#
# @question loaves_needed
#
# @part 3
#
# > The inspector weighs 25 loaves, and their mean is 495 grams. Ask whether the bakery's true mean
# > is no longer 500, or whether this could be chance.
#
# ## Chance alone rarely gives a mean so far from 500
# @figure tails_of_chance; observed=495
#
# **Null hypothesis**: the true mean is 500. **p-value**: the orange share, about 1%.
#
# > We simulate many visits in which the null hypothesis is true. The orange ones are at least as
# > far from 500 as ours. A p-value below 0.05 is called significant, and we then reject the
# > hypothesis. It is not the probability that the hypothesis is true.
#
# ## What can the inspector conclude about another bakery?
# Here 4 loaves have a mean of 495, and the p-value is 0.32.
#
# @question large_p_value
#
# ## What to remember
# - About 95% of normal draws are within 2 sd of their mean.
# - A correlation, from −1 to 1, says how closely points follow a line.
# - Variances of independent values add, so a mean's sd is sd / √n.
# - A p-value says how often chance alone gives so large a result.
#
# > Even if the null hypothesis is true, 5% of tests give a significant result. The values of a time
# > series are usually not independent. Lesson 03 measures how they are related.
