"""Corpora: the named data sets, CLUTO's format, and readers for users' files."""
