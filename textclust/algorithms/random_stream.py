"""Random numbers that are the same in every version of NumPy.

NumPy fixes the stream of its bit generators, but not that of `Generator`'s methods.
"""

import numpy as np


class RandomStream:
    """Deterministic PCG64 stream. `entropy` is a sequence of integers, such as `(seed, k)`."""

    def __init__(self, *entropy: int) -> None:
        self._bit_generator = np.random.PCG64(entropy)

    def uniform(self, *shape: int) -> np.ndarray:
        """Return an array of uniform numbers in [0, 1)."""
        return (self._bit_generator.random_raw(shape) >> 11) * 2.0**-53

    def generate_permutations(self, count: int, n: int) -> np.ndarray:
        """Return `count` random permutations of `range(n)`, one per row."""
        # Sorting keys whose low 32 bits hold their index is much faster than argsort.
        index_mask = np.uint64(2**32 - 1)
        keys = (self._bit_generator.random_raw((count, n)) & ~index_mask) | np.arange(n, dtype=np.uint64)
        keys.sort()
        return keys.astype(np.uint32)
