"""Every test in float64 NumPy, written from the formulas. No code is shared with the board."""
