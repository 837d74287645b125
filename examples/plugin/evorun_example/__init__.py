"""A problem, an algorithm and an operator, added to evorun from outside."""
