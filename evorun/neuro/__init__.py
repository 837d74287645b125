"""Neuroevolution. In every network, a node may read any earlier one and has its own activation."""
