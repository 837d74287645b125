"""Estimation of distribution: learn a model of the best members, and sample it."""
