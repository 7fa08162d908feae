"""Benchmarks of category selection. docs/benchmarks.md holds their results."""
