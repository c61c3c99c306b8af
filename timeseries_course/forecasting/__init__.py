"""`forecast`: simple members, combined by their backtests. docs/forecast.md describes it."""
