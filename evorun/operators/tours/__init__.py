"""Working on round trips, for problems that offer distances."""
