"""What each gene of a real vector stands for, where a problem has variables of mixed kinds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GeneKind:
    """The capability `gene_kinds` has one for each gene."""

    name: str
    # Whether the gene is the logarithm of the variable.
    log: bool = False
    # A discrete variable has `count` values, which are `step` apart. A real one has a count of 0.
    first: float = 0.0
    step: float = 0.0
    count: int = 0
    # False for categories, where one value is as far from any other.
    ordered: bool = True
