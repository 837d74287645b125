"""Choosing among the offspring of a pair in EAX, by length and by edge entropy."""

import numpy as np

from evorun.algorithms.tours.edge_frequencies import entropy_change
from evorun.algorithms.tours.intermediate import IntermediateSolution
from evorun.algorithms.tours.linked_population import LinkedPopulation
from evorun.algorithms.tours.sorting import count_below, sort
from evorun.compiled import Array, Struct, inline, kernel, signed
from evorun.engine.population import copy_genes
from evorun.operators.tours.roads import City

# The paper's ε, which stands for the entropy lost by an offspring that loses none.
LEAST_ENTROPY_LOSS = 1e-8


class BestOffspring(Struct):
    """The best offspring of a pair so far, held as its differences from parent A."""

    # A row for each city at which it differs: the city and its two links.
    changed_links: Array
    changes: int = 0
    # How much shorter than A it is. 0 if there is no such offspring.
    gain: float = 0.0
    score: float = 0.0


def best_offspring_for(cities: int) -> BestOffspring:
    return BestOffspring(changed_links=np.zeros((cities, 3), City))


@inline
def selection_score(gain: float, entropy: float) -> float:
    """The paper's ΔL / ΔH: the length gained for each unit of edge entropy lost."""
    return gain / max(-entropy, LEAST_ENTROPY_LOSS)


@inline
def keep_if_best(
    best: BestOffspring,
    offspring: IntermediateSolution,
    tours: LinkedPopulation,
    a: int,
    gain: float,
) -> None:
    changed, links, rows = (
        offspring.changed[: offspring.changes],
        offspring.links,
        best.changed_links,
    )
    score = selection_score(gain, entropy_change(tours.frequencies, tours.links[a], links, changed))
    if score > best.score:
        best.score, best.gain, best.changes = score, gain, len(changed)
        for row in range(len(changed)):
            city = rows[row, 0] = changed[row]
            rows[row, 1], rows[row, 2] = links[city, 0], links[city, 1]


@kernel
def write_tour(
    best: BestOffspring,
    solution: IntermediateSolution,
    tours: LinkedPopulation,
    a: int,
    tour: Array,
) -> None:
    """Write the offspring as a permutation, copying whole segments of A. `solution` must hold A."""
    order, position = tours.members.genomes[a], tours.positions[a]
    links, cities, rows = solution.links, len(order), best.changed_links[: best.changes]
    places = solution.cuts[: len(rows)]
    for row in range(len(rows)):
        city = rows[row, 0]
        links[city, 0], links[city, 1], places[row] = rows[row, 1], rows[row, 2], position[city]
        solution.is_changed[city] = True
    sort(places)
    previous, city, written = signed(rows[0, 1]), signed(rows[0, 0]), 0
    while written < cities:
        if solution.is_changed[city]:
            tour[written], written = city, written + 1
            previous, city = city, signed(links[city, int(links[city, 0] == previous)])
            continue
        place = signed(position[city])
        later = count_below(places, place)
        if links[city, 0] == previous:
            stop = places[later] if later < len(places) else cities
            copy_genes(order[place:stop], tour[written : written + stop - place])
            written, previous = written + stop - place, signed(order[stop - 1])
            city = signed(links[previous, 1])
        else:
            stop = places[later - 1] if later else -1
            for step in range(place - stop):
                tour[np.uint64(written + step)] = order[np.uint64(place - step)]
            written, previous = written + place - stop, signed(order[stop + 1])
            city = signed(links[previous, 0])
    for row in range(len(rows)):
        solution.is_changed[rows[row, 0]] = False
