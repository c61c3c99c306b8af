"""From a learner's file to a series. `read_series` is the way in."""
