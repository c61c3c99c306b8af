"""The Kalman filter, and `fit_structural`."""
