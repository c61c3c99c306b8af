"""The `timeseries-course` command: working copies, updates and problem sets."""
