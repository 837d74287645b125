"""Luus and Jaakola's (1973) search: each member samples a box round itself, which shrinks."""

from typing import ClassVar

from evorun.algorithms.bases import BoxState, PopulationMethod
from evorun.engine.interfaces import GENERATION_END
from evorun.engine.population import keep_improvements
from evorun.engine.random import fill_uniform


class ShrinkState(BoxState):
    width: float
    factor: float


class Shrink(PopulationMethod):
    plugin: ClassVar = {"genomes": ["reals"]}
    population: int = 10
    factor: float = 0.99

    def init(self, task):
        return ShrinkState(**self.box_fields(task), width=1.0, factor=self.factor)

    @staticmethod
    def ask(state):
        if state.population.size:
            points, low, high = state.batch.genomes, state.box.low, state.box.high
            fill_uniform(state.rng, points.reshape(-1))
            steps = (points - 0.5) * state.width * (high - low)
            points[:] = (state.population.genomes + steps).clip(low, high)

    @staticmethod
    def tell(state):
        keep_improvements(state.batch, state.population)
        state.width *= state.factor
        return GENERATION_END
