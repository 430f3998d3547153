"""From frames to objects. Start at `detector`."""
