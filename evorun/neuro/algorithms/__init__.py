"""Methods that evolve networks."""
