"""The step that the gene-swapping crossovers share."""

from evorun.compiled import Array, inline


@inline
def swap_genes(family: Array, start: int, stop: int) -> None:
    first, second = family[0, start:stop], family[1, start:stop]
    for gene in range(len(first)):
        first[gene], second[gene] = second[gene], first[gene]
