"""Tell from 16 paired samples whether two signals depend on each other."""
