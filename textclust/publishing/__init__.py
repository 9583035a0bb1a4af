"""Execute notebooks, build the book or a single page, and generate handouts."""
