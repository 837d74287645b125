"""The steps of a generation of EAX. Those that take a `piece` run side by side."""

from evorun.algorithms.tours.assembly import longer_edge
from evorun.algorithms.tours.edge_frequencies import tally_city
from evorun.algorithms.tours.mating import Herd, Workshop, mate, write_best
from evorun.compiled import Array, State, Struct, StructList, Word, inline, kernel
from evorun.engine.population import Population, copy_genes, copy_score
from evorun.engine.random import reseed
from evorun.operators.tours.building import Builder, build
from evorun.operators.tours.local_search import Descent, improve
from evorun.operators.tours.roads import NOWHERE, City, Roads, leg


class Station(Struct):
    shop: Workshop
    builder: Builder
    descent: Descent


class Crew(Struct):
    stations: StructList[Station]
    roads: Roads
    nearness: Array
    # For each row of the batch: cities with their old links, and how many.
    old_links: Array
    changes: Array
    pieces: int = 1


class Brood(State):
    herd: Herd
    batch: Population
    crew: Crew
    children: int
    founding: bool = True
    in_blocks: bool = False
    # The members of the first batch that are the user's.
    given: int
    seed: Word = Word(0)
    ring: Array
    # For each member: what its best child gains, and how many it had.
    gains: Array
    tried: Array
    # The member that each row of the batch replaces.
    parents: Array


@kernel
def found(brood: Brood, piece: int) -> None:
    """Random tours that lean to near cities, each taken to a local optimum."""
    crew, batch = brood.crew, brood.batch
    station = crew.stations[piece]
    for member in range(piece, batch.size, crew.pieces):
        brood.parents[member] = member
        if member >= brood.given:
            reseed(station.shop.rng, brood.seed, member)
            build(station.builder, station.shop.rng, crew.nearness, 0.0, batch.genomes[member])
            improve(station.descent, batch.genomes[member])


@kernel
def breed(brood: Brood, piece: int) -> None:
    """A member's best child goes to the batch's row of the same number."""
    herd, ring, shop = brood.herd, brood.ring, brood.crew.stations[piece].shop
    pieces = brood.crew.pieces
    # One pair's B is the next one's A, and so is still in the cache.
    for place in range(piece * len(ring) // pieces, (piece + 1) * len(ring) // pieces):
        a = ring[place - 1]
        reseed(shop.rng, brood.seed, place)
        mate(shop, herd, a, ring[place], brood.children, brood.in_blocks)
        brood.gains[a], brood.tried[a] = shop.best_gain, shop.children
        if shop.best_gain:
            write_best(shop, herd.tours.genomes[a], herd.positions[a], brood.batch.genomes[a])


@kernel
def gather_children(brood: Brood) -> None:
    """Fill the batch's gaps with its last rows. With no child at all, it holds an old member."""
    batch, gains = brood.batch, brood.gains
    batch.size, last = 0, len(gains)
    for gain in gains:
        batch.size += gain > 0.0
    for row in range(batch.size):
        brood.parents[row] = row
        if not gains[row]:
            last -= 1
            while not gains[last]:
                last -= 1
            brood.parents[row] = last
            copy_genes(batch.genomes[last], batch.genomes[row])
    if batch.size == 0:
        batch.size, brood.parents[0] = 1, 0
        copy_genes(brood.herd.tours.genomes[0], batch.genomes[0])


@kernel
def index_tours(brood: Brood, piece: int) -> None:
    """Take in the batch's tours, and note the old links of each city whose roads have changed."""
    herd, batch, crew = brood.herd, brood.batch, brood.crew
    founding, directed = brood.founding, herd.census.directed
    for row in range(piece, batch.size, crew.pieces):
        member, old, changes = brood.parents[row], crew.old_links[row], 0
        order, links, position = (
            herd.tours.genomes[member],
            herd.links[member],
            herd.positions[member],
        )
        copy_genes(batch.genomes[row], order)
        before, city = City(order[len(order) - 2]), City(order[-1])
        for place in range(len(order)):
            after, first, second = City(order[place]), links[city, 0], links[city, 1]
            turned = (first == after) & (second == before) & (not directed)
            if not (((first == before) & (second == after)) | turned | founding):
                old[changes, 0], old[changes, 1], old[changes, 2] = city, first, second
                changes += 1
            links[city, 0], links[city, 1], position[after] = before, after, place
            before, city = city, after
        crew.changes[row] = changes
        for change in range(changes):
            herd.reach[member, old[change, 0]] = longer_edge(crew.roads, links, old[change, 0])


@kernel
def measure_lengths(brood: Brood) -> None:
    herd = brood.herd
    for member in range(herd.tours.size):
        herd.lengths[member] = 0.0
        for city in range(herd.links.shape[1]):
            herd.lengths[member] += leg(brood.crew.roads, city, herd.links[member, city, 1])
            herd.reach[member, city] = longer_edge(brood.crew.roads, herd.links[member], city)


@inline
def _count_all_edges(herd: Herd) -> None:
    herd.census.ends.fill(NOWHERE)
    herd.census.counts.fill(0)
    for city in range(herd.links.shape[1]):
        for member in range(len(herd.links)):
            tally_city(
                herd.census, city, herd.links[member, city, 0], herd.links[member, city, 1], 1
            )


@kernel
def admit(brood: Brood) -> None:
    """What is left to do, on one core, after `index_tours`."""
    herd, batch, crew = brood.herd, brood.batch, brood.crew
    for row in range(batch.size):
        member = brood.parents[row]
        copy_score(batch, row, herd.tours, member)
        herd.lengths[member] -= brood.gains[member]
        for change in range(crew.changes[row]):
            city, links = crew.old_links[row, change, 0], herd.links[member]
            tally_city(
                herd.census,
                city,
                crew.old_links[row, change, 1],
                crew.old_links[row, change, 2],
                -1,
            )
            tally_city(herd.census, city, links[city, 0], links[city, 1], 1)
    if brood.founding:
        herd.tours.size, brood.founding, brood.given = batch.size, False, 0
        measure_lengths(brood)
        _count_all_edges(herd)
