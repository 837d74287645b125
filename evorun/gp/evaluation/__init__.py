"""Computing programs over many rows at once."""
