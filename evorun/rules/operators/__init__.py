"""Crossover and mutation of rule lists and of state machines."""
