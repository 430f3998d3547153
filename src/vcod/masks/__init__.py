"""Masks as PNG, RLE, polygons and boxes."""
