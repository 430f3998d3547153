"""Training samples, the loss and the loop."""
