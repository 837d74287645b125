"""Methods that evolve programs."""
