"""Variation of register programs, Cartesian programs, genes, rule lists and machines."""
