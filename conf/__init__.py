"""The built-in plug-ins' config files."""
