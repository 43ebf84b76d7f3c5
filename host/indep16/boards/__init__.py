"""Reaching a board, real or not, and putting the firmware on it."""
