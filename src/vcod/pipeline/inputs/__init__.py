"""From what a user points at to named clips."""
