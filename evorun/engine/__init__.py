"""The ask/tell loop, and the interfaces that plug into it."""
