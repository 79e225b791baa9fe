"""Benchmarks. `make bench` runs them all; `make bench ARGS=recall` runs one."""
