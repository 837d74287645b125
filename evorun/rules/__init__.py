"""Ordered lists of IF-THEN rules."""
