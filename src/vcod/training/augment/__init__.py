"""Making training pictures look like footage."""
