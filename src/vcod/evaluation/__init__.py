"""Measures, protocols and aggregation."""
