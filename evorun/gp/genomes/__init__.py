"""The forms of a program: typed trees (Koza 1992; Montana 1995), registers, graphs and genes."""
