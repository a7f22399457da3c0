"""Benchmarks against the peers. `make bench` runs them; docs/performance.md gives the method."""
