"""Wire antennas, on NEC-2. Lengths are in millimetres and frequencies in megahertz."""
