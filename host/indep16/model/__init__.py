"""The firmware's own source, compiled by numba: the host's fast, bit-exact model of a board."""
