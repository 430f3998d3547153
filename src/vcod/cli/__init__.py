"""The commands: thin shells over vcod.api."""
