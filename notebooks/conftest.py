"""Configure nbval's comparison of a notebook's new outputs with its stored outputs."""

import tempfile

import pytest

from textclust.publishing.execution import MEMORY_ADDRESS_PATTERN

# Images differ between machines; nbval compares the checksums of the plotted data that `show` outputs.
SKIPPED_OUTPUT_TYPES = ("stderr", "image/png", "image/svg+xml", "application/papermill.record/image/png")


def pytest_configure(config):
    """Start from an empty cache, so that a score computed earlier cannot hide a change."""
    cache, environment = tempfile.TemporaryDirectory(), pytest.MonkeyPatch()
    environment.setenv("TEXTCLUST_CACHE", cache.name)
    config.add_cleanup(cache.cleanup)
    config.add_cleanup(environment.undo)


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += SKIPPED_OUTPUT_TYPES
        collector.sanitize_patterns[MEMORY_ADDRESS_PATTERN] = ""
