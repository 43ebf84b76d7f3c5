"""Importing the host package first is what lets CPython import the firmware."""

import indep16  # noqa: F401
