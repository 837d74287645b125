"""Genomes that are a count, perhaps other fields, and then that many items of one width."""

from evorun.compiled import Array, kernel


@kernel
def replace_items(
    genome: Array, first: int, width: int, at: int, removed: int, genes: Array
) -> None:
    """Put whole items, from another array, in place of that many. Unused room is left as zeros."""
    start, end, growth = (
        first + width * at,
        first + width * int(genome[0]),
        len(genes) - width * removed,
    )
    if growth > 0:
        for place in range(end - 1, start + width * removed - 1, -1):
            genome[place + growth] = genome[place]
    elif growth < 0:
        for place in range(start + width * removed, end):
            genome[place + growth] = genome[place]
        for place in range(end + growth, end):
            genome[place] = 0
    for place in range(len(genes)):
        genome[start + place] = genes[place]
    genome[0] += growth // width
