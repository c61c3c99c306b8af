"""Running Stan programs. `sample` is the way in."""
