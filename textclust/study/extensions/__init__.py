"""The experiments that go beyond the papers."""
