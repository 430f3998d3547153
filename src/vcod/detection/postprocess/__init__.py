"""From a network's logits to masks, objects, ids and events."""
