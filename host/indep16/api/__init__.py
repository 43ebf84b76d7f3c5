"""`indep16.check` and `indep16.screen`, what they accept and what they return."""
