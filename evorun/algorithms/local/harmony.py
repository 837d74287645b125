"""Harmony search (Geem, Kim and Loganathan 2001).

The pitch rate and the bandwidth can follow the schedules of Mahdavi, Fesanghary and Damangir
(2007). One harmony is made at a time, and a generation is as many as the memory holds.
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


class Tuning(State):
    pitch_rate: float
    bandwidth: float


class Notes(Struct):
    """For each gene a note from the memory, and a uniform draw that decides what becomes of it.

    A draw below `fresh` asks for a random note. The next `adjusted` ask for a change of pitch.
    Where in its interval the draw fell is uniform again, and gives the note or the change.
    """

    remembered: Array
    draws: Array
    fresh: float
    adjusted: float = 0.0
    bandwidth: float = 0.0


@kernel
def play_reals(box: Box, notes: Notes, point: Array) -> None:
    fresh, adjusted = notes.fresh, notes.adjusted
    per_fresh, per_adjusted, bandwidth = 1.0 / fresh, 2.0 / adjusted, notes.bandwidth
    for gene in range(len(point)):
        draw, note, span = notes.draws[gene], notes.remembered[gene], box.high[gene] - box.low[gene]
        change = ((draw - fresh) * per_adjusted - 1.0) * bandwidth * span
        note = note + change if draw < fresh + adjusted else note
        point[gene] = box.low[gene] + draw * per_fresh * span if draw < fresh else note
    repair_point(box, point, notes.remembered)


@kernel
def play_bits(_: Struct, notes: Notes, bits: Array) -> None:
    """A bit has only one other pitch, so the bandwidth is the chance that it moves there."""
    fresh, flipped = notes.fresh, notes.fresh + notes.adjusted * notes.bandwidth
    for gene in range(len(bits)):
        draw = notes.draws[gene]
        bits[gene] = draw < fresh / 2 if draw < fresh else notes.remembered[gene] ^ (draw < flipped)


class HarmonyState(AlgorithmState):
    play: Routine
    notes: Notes
    first: Tuning
    final: Tuning
    now: Tuning
    horizon: int
    spent: int = 0
    played: int = 0
    worst: int = 0


class HarmonySearch(PopulationMethod):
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
        notes = Notes(remembered=row, draws=np.zeros(len(row)), fresh=1 - self.memory_rate)
        play = (
            Routine(play_reals, space.box)
            if isinstance(space, Reals)
            else Routine(play_bits, Struct())
        )
        return HarmonyState(
            rng=task.rng,
            batch=task.starting_batch(self.population),
            population=task.population(self.population),
            play=play.link(notes, row),
            notes=notes,
            first=Tuning(pitch_rate=self.pitch_rate, bandwidth=self.bandwidth),
            final=Tuning(pitch_rate=self.final_pitch_rate, bandwidth=self.final_bandwidth),
            now=Tuning(pitch_rate=self.pitch_rate, bandwidth=self.bandwidth),
            horizon=self.horizon,
        )

    @staticmethod
    @kernel
    def ask(state: HarmonyState) -> None:
        memory, notes, size = state.population.genomes, state.notes, state.population.size
        if size == 0:
            return
        if state.played == 0:
            # Migrants may have come since the last generation.
            state.worst = worst_member(state.population)
        seed = next_word(state.rng)
        for gene in range(len(notes.draws)):
            which, notes.draws[gene] = halves(split_word(seed, gene))
            notes.remembered[gene] = memory[np.uint32(which * size), gene]
        notes.adjusted = (1.0 - notes.fresh) * state.now.pitch_rate
        notes.bandwidth, state.batch.size = state.now.bandwidth, 1
        state.play(notes, state.batch.genomes[0])

    @staticmethod
    @kernel
    def tell(state: HarmonyState) -> int:
        memory = state.population
        if memory.size == 0:
            copy_population(state.batch, memory)
        elif not is_better(memory, state.worst, state.batch, 0):
            copy_member(state.batch, 0, memory, state.worst)
            state.worst = worst_member(memory)
        state.played += state.batch.size
        if state.played < memory.size:
            return MID_GENERATION
        _retune(state)
        return GENERATION_END

    def logged(self, state: HarmonyState) -> Tuning:
        return state.now


@inline
def _retune(state: HarmonyState) -> None:
    state.spent, state.played = state.spent + state.played, 0
    first, final, share = state.first, state.final, min(1.0, state.spent / state.horizon)
    state.now.pitch_rate = first.pitch_rate + share * (final.pitch_rate - first.pitch_rate)
    state.now.bandwidth = geometric_between(first.bandwidth, final.bandwidth, share)
