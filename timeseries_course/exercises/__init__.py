"""`check`, `hint` and `progress`."""
