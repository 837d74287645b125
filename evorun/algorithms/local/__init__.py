"""Trajectory methods, which move a single point, and harmony search."""
