"""Compiled loops, and the support for compiling them with numba."""
