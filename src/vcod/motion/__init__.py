"""Optical flow, camera motion, scene cuts, and the maps of motion that the network sees."""
