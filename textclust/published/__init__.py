"""The published tables as data; comparison with them, confidence intervals and the verdict rule."""
