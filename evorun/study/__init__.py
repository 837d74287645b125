"""Starting, resuming and checking runs: their folders, worker processes and clusters."""
