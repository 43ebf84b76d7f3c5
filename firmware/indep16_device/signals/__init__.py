"""The test of signals that remember their past: streams, criteria, and a watch over them."""
