"""EAX's population, in which each tour is also held as a doubly linked list."""

import numpy as np

from evorun.algorithms.tours.edge_frequencies import (
    EdgeFrequencies,
    count_edges_at,
    edge_frequencies_for,
)
from evorun.compiled import Array, State, inline, kernel
from evorun.engine.interfaces import Task
from evorun.engine.population import Population
from evorun.operators.tours.roads import NOWHERE, City, Roads, distances_of, leg


class LinkedPopulation(State):
    """The members' tours in the forms that the crossover needs."""

    members: Population
    roads: Roads
    # For each member and city: its predecessor and successor, its place in the tour, and the length
    # of the longer of its two edges.
    links: Array
    positions: Array
    longer_edges: Array
    lengths: Array
    frequencies: EdgeFrequencies


def linked_population_for(task: Task, size: int) -> LinkedPopulation:
    distances, cities = distances_of(task), task.space.length
    return LinkedPopulation(
        members=task.population(size),
        roads=distances.roads,
        links=np.zeros((size, cities, 2), City),
        positions=np.zeros((size, cities), City),
        longer_edges=np.zeros((size, cities), np.float32),
        lengths=np.zeros(size),
        frequencies=edge_frequencies_for(cities, size, distances.directed),
    )


@inline
def longer_edge(roads: Roads, links: Array, city: int) -> float:
    return max(leg(roads, links[city, 0], city), leg(roads, city, links[city, 1]))


@inline
def update_links(tours: LinkedPopulation, member: int, is_new: bool, old_links: Array) -> int:
    """Follow a change of the member's genome, and return how many cities have other edges now.

    Each such city gets a row of `old_links`: the city, its old predecessor and its old successor.
    A new member has no old edges.
    """
    order, links = tours.members.genomes[member], tours.links[member]
    position, directed, changes = tours.positions[member], tours.frequencies.directed, 0
    before, city = City(order[len(order) - 2]), City(order[-1])
    for place in range(len(order)):
        after, first, second = City(order[place]), links[city, 0], links[city, 1]
        is_reversed = (first == after) & (second == before) & (not directed)
        if not (((first == before) & (second == after)) | is_reversed | is_new):
            old_links[changes, 0] = city
            old_links[changes, 1], old_links[changes, 2] = first, second
            changes += 1
        links[city, 0], links[city, 1], position[after] = before, after, place
        before, city = city, after
    for change in range(changes):
        changed = old_links[change, 0]
        tours.longer_edges[member, changed] = longer_edge(tours.roads, links, changed)
    return changes


@inline
def update_frequencies(tours: LinkedPopulation, member: int, old_links: Array) -> None:
    """Count the member's new edges in place of those that `update_links` listed."""
    frequencies, links = tours.frequencies, tours.links[member]
    for change in range(len(old_links)):
        city = old_links[change, 0]
        count_edges_at(frequencies, city, old_links[change, 1], old_links[change, 2], -1)
        count_edges_at(frequencies, city, links[city, 0], links[city, 1], 1)


@inline
def count_all_edges(tours: LinkedPopulation) -> None:
    frequencies, links = tours.frequencies, tours.links
    frequencies.ends.fill(NOWHERE)
    frequencies.counts.fill(0)
    for city in range(links.shape[1]):
        for member in range(len(links)):
            count_edges_at(frequencies, city, links[member, city, 0], links[member, city, 1], 1)


@kernel
def measure_lengths(tours: LinkedPopulation) -> None:
    for member in range(tours.members.size):
        tours.lengths[member] = 0.0
        for city in range(tours.links.shape[1]):
            tours.lengths[member] += leg(tours.roads, city, tours.links[member, city, 1])
            tours.longer_edges[member, city] = longer_edge(tours.roads, tours.links[member], city)
