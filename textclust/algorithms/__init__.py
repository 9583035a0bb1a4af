"""Weights to labels: one module per family of algorithms, the registry of names, and compiled `kernels`.

An algorithm is a function `(vectors, ks, seed, **settings)`. `vectors` is a `DocumentMatrix` of n unit
rows, and `ks` is ascending. For each k it yields labels of shape (n,) that use all of 0..k-1, and the
value of its objective, or NaN if it has none. `book/references.bib` lists the cited works.
"""
