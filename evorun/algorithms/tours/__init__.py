"""Methods for round trips, which need the distances between cities."""
