"""Swarm intelligence: particle swarms, bee colonies and their relatives."""
