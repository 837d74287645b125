"""Harmony search (Geem, Kim and Loganathan 2001).

The pitch rate and the bandwidth can follow the schedules of Mahdavi, Fesanghary and Damangir
(2007). One harmony is improvised at a time, and a generation is as many as the memory holds.
"""

from typing import Self

import numpy as np

from evorun.algorithms.bases import PopulationMethod, geometric_between
from evorun.compiled import Array, Routine, State, Struct, inline, kernel
from evorun.encodings.reals import Box, Reals, repair_point
from evorun.engine.interfaces import GENERATION_END, MID_GENERATION, AlgorithmState, Space, Task
from evorun.engine.population import copy_member, copy_population, is_better, worst_member
from evorun.engine.random import halves, next_word, split_word
from evorun.settings import Positive, Probability


class PitchAdjustment(State):
    """The pitch adjusting rate PAR and the bandwidth bw. The current pair is the log row."""

    pitch_rate: float
    bandwidth: float


class Improvisation(Struct):
    """For each gene a value from the memory, and a uniform draw that decides what becomes of it.

    A draw below `random_rate` asks for a random value, and one in the next `adjust_rate` for a
    pitch adjustment. Within its interval the draw is uniform again, and so gives the new value.
    """

    remembered: Array
    draws: Array
    random_rate: float
    adjust_rate: float = 0.0
    bandwidth: float = 0.0


@kernel
def improvise_reals(box: Box, choices: Improvisation, point: Array) -> None:
    random_rate, adjust_rate = choices.random_rate, choices.adjust_rate
    per_random, per_adjusted, bandwidth = 1.0 / random_rate, 2.0 / adjust_rate, choices.bandwidth
    for gene in range(len(point)):
        draw, value = choices.draws[gene], choices.remembered[gene]
        span = box.high[gene] - box.low[gene]
        change = ((draw - random_rate) * per_adjusted - 1.0) * bandwidth * span
        value = value + change if draw < random_rate + adjust_rate else value
        point[gene] = box.low[gene] + draw * per_random * span if draw < random_rate else value
    repair_point(box, point, choices.remembered)


@kernel
def improvise_bits(_: Struct, choices: Improvisation, bits: Array) -> None:
    """A bit has only one other pitch, so the bandwidth is the probability that it moves there."""
    random_rate = choices.random_rate
    flip_below = random_rate + choices.adjust_rate * choices.bandwidth
    for gene in range(len(bits)):
        draw, bit = choices.draws[gene], choices.remembered[gene]
        bits[gene] = draw < random_rate / 2 if draw < random_rate else bit ^ (draw < flip_below)


class HarmonyState(AlgorithmState):
    """The harmony memory, which is the population, and the schedules of PAR and bw."""

    improvise: Routine
    choices: Improvisation
    first: PitchAdjustment
    final: PitchAdjustment
    current: PitchAdjustment
    horizon: int
    spent: int = 0
    improvised: int = 0
    worst: int = 0


class HarmonySearch(PopulationMethod):
    """Harmony search on real vectors or bit strings."""

    memory_rate: Probability | None
    pitch_rate: Probability
    final_pitch_rate: Probability
    bandwidth: Positive
    final_bandwidth: Positive

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(memory_rate=max(0.9, 1 - 1 / space.length))

    def init(self, task: Task) -> HarmonyState:
        assert self.horizon is not None and self.memory_rate is not None
        space, row = task.space, task.space.row()
        choices = Improvisation(
            remembered=row, draws=np.zeros(len(row)), random_rate=1 - self.memory_rate
        )
        improvise = (
            Routine(improvise_reals, space.box)
            if isinstance(space, Reals)
            else Routine(improvise_bits, Struct())
        )
        return HarmonyState(
            rng=task.rng,
            batch=task.starting_batch(self.population),
            population=task.population(self.population),
            improvise=improvise.link(choices, row),
            choices=choices,
            first=PitchAdjustment(pitch_rate=self.pitch_rate, bandwidth=self.bandwidth),
            final=PitchAdjustment(pitch_rate=self.final_pitch_rate, bandwidth=self.final_bandwidth),
            current=PitchAdjustment(pitch_rate=self.pitch_rate, bandwidth=self.bandwidth),
            horizon=self.horizon,
        )

    @staticmethod
    @kernel
    def ask(state: HarmonyState) -> None:
        memory, choices, size = state.population.genomes, state.choices, state.population.size
        if size == 0:
            return
        if state.improvised == 0:
            # Migrants may have come since the last generation.
            state.worst = worst_member(state.population)
        seed = next_word(state.rng)
        for gene in range(len(choices.draws)):
            which, choices.draws[gene] = halves(split_word(seed, gene))
            choices.remembered[gene] = memory[np.uint32(which * size), gene]
        choices.adjust_rate = (1.0 - choices.random_rate) * state.current.pitch_rate
        choices.bandwidth, state.batch.size = state.current.bandwidth, 1
        state.improvise(choices, state.batch.genomes[0])

    @staticmethod
    @kernel
    def tell(state: HarmonyState) -> int:
        memory = state.population
        if memory.size == 0:
            copy_population(state.batch, memory)
        elif not is_better(memory, state.worst, state.batch, 0):
            copy_member(state.batch, 0, memory, state.worst)
            state.worst = worst_member(memory)
        state.improvised += state.batch.size
        if state.improvised < memory.size:
            return MID_GENERATION
        _follow_schedules(state)
        return GENERATION_END

    def logged(self, state: HarmonyState) -> PitchAdjustment:
        return state.current


@inline
def _follow_schedules(state: HarmonyState) -> None:
    state.spent, state.improvised = state.spent + state.improvised, 0
    first, final, share = state.first, state.final, min(1.0, state.spent / state.horizon)
    state.current.pitch_rate = first.pitch_rate + share * (final.pitch_rate - first.pitch_rate)
    state.current.bandwidth = geometric_between(first.bandwidth, final.bandwidth, share)
