"""From a seed to the network file: `make train`."""
