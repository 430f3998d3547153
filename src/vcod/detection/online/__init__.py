"""Fast mode: each frame is answered from the past alone."""
