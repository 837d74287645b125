"""Classifier systems, and machines that predict."""
