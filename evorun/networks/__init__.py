"""The one type of network: any node may read any earlier one, and has its own activation."""
