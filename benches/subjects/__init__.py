"""One module per subject, whose `run_benchmark(options)` yields rows. See docs/benchmarks.md."""
