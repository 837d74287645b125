"""Methods that move one point."""
