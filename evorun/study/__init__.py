"""Carrying out planned runs: their folders, worker processes and clusters."""
