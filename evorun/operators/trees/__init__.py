"""Variation of trees. Every offspring keeps its types and the limits of size and depth."""
