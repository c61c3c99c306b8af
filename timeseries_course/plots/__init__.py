"""Chart plumbing, kept out of the lessons."""

from timeseries_course.plots.series import plot_forecast
from timeseries_course.series.result import Forecast

Forecast.draw = plot_forecast
