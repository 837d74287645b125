"""Operators on tours, for problems that offer distances."""
