"""Batches: finding inputs, the results folder, resuming and clusters."""
