"""Structural models: a trend, a season and regressors, with the states integrated out."""
