"""The three hot loops: in assembly where the board got it, else in viper."""

try:
    from .thumb import product, sort_samples, tally
except ImportError:
    from .portable import product, sort_samples, tally

__all__ = ("product", "sort_samples", "tally")
