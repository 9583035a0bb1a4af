"""Texts to term counts: tokenizing, stop words, stemming and counting."""
