"""Single active mutation (Goldman and Punch 2013): genes change until one that counts has."""

from evorun.compiled import Array, Routine, kernel
from evorun.engine.interfaces import Space
from evorun.engine.random import Stream, below, uniform
from evorun.gp.genomes.cartesian import WIDTH, CartesianPrograms, Grid, mark_active, random_gene
from evorun.operators.roles import Mutation
from evorun.settings import Probability


@kernel
def _mutate(grid: Grid, rng: Stream, genome: Array, rate: float) -> None:
    if uniform(rng) >= rate:
        return
    mark_active(grid, genome)
    while True:
        gene = below(rng, len(genome))
        cell, field = divmod(gene, WIDTH)
        counts = cell >= len(grid.active) or (
            grid.active[cell]
            and field <= (grid.alphabet.arities[genome[WIDTH * cell]] if cell >= grid.leaves else 0)
        )
        old, genome[gene] = genome[gene], random_gene(grid, rng, gene)
        if counts and genome[gene] != old:
            return


class SingleActive(Mutation):
    """Mutates random genes until an active one has changed."""

    rate: Probability

    def routine(self, space: Space) -> Routine:
        assert isinstance(space, CartesianPrograms)
        return Routine(_mutate, space.grid())
