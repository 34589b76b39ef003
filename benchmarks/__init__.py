"""The measurements that docs/figures.md reports. Each runs as ``python -m benchmarks.NAME``."""
