"""What all learning tasks and all kinds of model have in common."""
