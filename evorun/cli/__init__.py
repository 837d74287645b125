"""The commands, and composing and validating the config."""
