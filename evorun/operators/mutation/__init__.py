"""Changing one genome in place."""
