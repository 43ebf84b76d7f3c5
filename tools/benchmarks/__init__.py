"""Measurements behind docs/figures.md: `make bench`."""
