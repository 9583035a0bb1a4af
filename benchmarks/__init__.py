"""Time textclust against the tools that it replaces. Run `python -m benchmarks --help`."""
