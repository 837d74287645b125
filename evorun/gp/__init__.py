"""Genetic programming: every form of program, from its genome to its exported formula."""
