"""Problem sets: `assign` hands one out, `problem_set` records answers, and `grade` marks them."""
