"""Procedural clips of a camouflaged animal, with exact masks."""
