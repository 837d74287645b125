"""Classifier systems, which learn lists of IF-THEN rules, and finite-state machines."""
