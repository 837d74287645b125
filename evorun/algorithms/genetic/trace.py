"""One generation in words: parents, cut points and mutations."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from evorun.algorithms.genetic.breeding import GAState
from evorun.compiled import Array, Routine
from evorun.encodings.bits import Bits
from evorun.engine.interfaces import Space, Task
from evorun.engine.random import Stream
from evorun.engine.snapshot import rehearsal
from evorun.operators.roles import HasCutPoints


def _genome_text(space: Space, genome: Array, cuts: list[int]) -> str:
    words = [f"{value:.6g}" for value in space.to_values(genome)]
    for cut in reversed(cuts):
        words.insert(cut, "|")
    return ("" if isinstance(space, Bits) else " ").join(words)


class _Recorder:
    """Stands in for the two operators, and records what they do."""

    def __init__(self, state: GAState) -> None:
        self.state = state
        # The cut points of each family that was crossed, by its first child.
        self.cuts: dict[int, list[int]] = {}
        self.before_mutation: list[Array] = []

    def cross(self, rng: Stream, family: Array) -> None:
        self.state.cross(rng, family)
        children = self.state.batch.genomes
        first = (family.ctypes.data - children.ctypes.data) // children.strides[0]
        data = self.state.cross.data
        self.cuts[first] = list(map(int, data.cuts)) if isinstance(data, HasCutPoints) else []

    def mutate(self, rng: Stream, genome: Array, rate: float) -> None:
        self.before_mutation.append(genome.copy())
        self.state.mutate(rng, genome, rate)


def _family_lines(space: Space, recorder: _Recorder, children: range) -> list[str]:
    state, cuts = recorder.state, recorder.cuts.get(children[0], [])
    how = "crossed" if children[0] in recorder.cuts else "not crossed"
    how += f", cut after gene {', '.join(map(str, cuts))}" if cuts else ""
    parents = state.parents[children]
    lines = ["", f"Members {', '.join(str(parent + 1) for parent in parents)}: {how}"]
    for parent in parents:
        lines.append(f"  parent   {_genome_text(space, state.population.genomes[parent], cuts)}")
    for child in children:
        crossed, final = recorder.before_mutation[child], state.batch.genomes[child]
        lines.append(f"  child    {_genome_text(space, crossed, cuts)}")
        if changed := ", ".join(str(gene + 1) for gene in np.flatnonzero(crossed != final)):
            verb = "flips" if isinstance(space, Bits) else "changes"
            lines.append(f"  mutated  {_genome_text(space, final, cuts)}  {verb} gene {changed}")
    return lines


def explain_breeding(ask: Callable[[GAState], None], task: Task, state: GAState) -> str:
    """Runs the method's own `ask` with recording operators, and then puts the state back."""
    recorder, population = _Recorder(state), state.population
    recording = type(state).extending(
        state,
        cross=Routine(_Recorder.cross, recorder).link(),
        mutate=Routine(_Recorder.mutate, recorder).link(),
    )
    with rehearsal(state):
        ask(recording)
        if not recorder.before_mutation:
            return "The population restarts at random.\n"
        copies, lines = Counter(state.parents.tolist()), ["member  fitness       copies  genome"]
        for member in range(population.size):
            fitness = population.costs[member, 0] * (-1 if task.maximize else 1)
            genome = _genome_text(task.space, population.genomes[member], [])
            lines.append(f"{member + 1:<6}  {fitness:<12.6g}  {copies[member]:<6}  {genome}")
        children = range(state.batch.size)
        for first in children[:: state.family_size]:
            lines += _family_lines(
                task.space, recorder, children[first : first + state.family_size]
            )
    return "\n".join(lines) + "\n"
