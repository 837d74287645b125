"""Recombining a family of genomes in place."""
