"""Training, benchmarks and build helpers. The product imports nothing from here."""
