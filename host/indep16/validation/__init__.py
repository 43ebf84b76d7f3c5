"""`indep16 validate`: a board against the float reference, and both networks' error rates."""
