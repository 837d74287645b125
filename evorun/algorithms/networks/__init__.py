"""Methods made for networks."""
