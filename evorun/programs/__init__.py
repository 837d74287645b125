"""The expression graph to which every form of program is lowered, and its export."""
