"""A program as a formula, a picture and a saved model."""
