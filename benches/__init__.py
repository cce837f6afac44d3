"""Benchmarks of commlab against peers (other implementations). See docs/benchmarks.md."""
