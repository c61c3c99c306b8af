"""Checks on input, a series' dates, and what a forecast holds."""
