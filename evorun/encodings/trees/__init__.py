"""Typed syntax trees (Koza 1992, 1994; Montana 1995)."""
