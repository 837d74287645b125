"""Search spaces, and the genomes that stand for their points."""
