"""Crossover and mutation of programs. Every offspring keeps its types and its limits of size."""
