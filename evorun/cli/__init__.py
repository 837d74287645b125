"""The sub-commands, and what they print."""
