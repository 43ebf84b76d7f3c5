"""The firmware's own source, compiled for a PC: the host's fast, bit-exact model of a board."""
