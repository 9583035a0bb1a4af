"""External measures, which compare clusters with classes, and internal validity indices."""
