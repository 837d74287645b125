"""The user's own problems: a Python function, or a command."""
