"""Methods that evolve rules and state machines."""
