"""Genomes for the weights, the structure and the learning rule of a network."""
