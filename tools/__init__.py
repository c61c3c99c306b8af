"""For authors: notebook generation and benchmarks."""
