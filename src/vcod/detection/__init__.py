"""From frames to probability maps, objects and events."""
