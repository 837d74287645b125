"""The default for real vectors, and the stages that it is made of."""
