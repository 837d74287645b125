"""Learning tasks: a model is sought that maps inputs to targets."""
