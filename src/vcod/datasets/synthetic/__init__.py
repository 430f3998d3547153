"""Generated clips of camouflaged animals, with exact masks."""
