"""Every offset, outcome and frame, declared once.

This folder never reaches a board. The build replaces each name imported from it by its value, and
the host derives its NumPy types from the same declarations.
"""
