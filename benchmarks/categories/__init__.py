"""Benchmarks of category selection. docs/categories.md holds their results."""
