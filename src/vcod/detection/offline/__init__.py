"""Best mode: objects are tracked both ways through windows of a clip."""
