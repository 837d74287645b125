"""Finding food in a maze, seeing only the eight neighbouring cells (Wilson 1995; Lanzi 1999)."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Problem
from evorun.engine.random import has_bit
from evorun.errors import InputError
from evorun.inputs.solutions import saved_solution
from evorun.learning.columns import ModelColumns, plain_columns
from evorun.records.files import csv_text
from evorun.rules.matching import Matcher, classify_rows, matcher_for, row_sets
from evorun.rules.model import RuleModel
from evorun.rules.problem import rules_point, rules_solution
from evorun.rules.space import RuleLists

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STEPS = {
    "N": (-1, 0),
    "NE": (-1, 1),
    "E": (0, 1),
    "SE": (1, 1),
    "S": (1, 0),
    "SW": (1, -1),
    "W": (0, -1),
    "NW": (-1, -1),
}
WALL, FOOD, EMPTY = "#F."
GOAL, MAX_STEPS, MAX_SIDE = -1, 50, 60


class _Agent(Struct):
    matcher: Matcher
    moves: Array
    actions: Array


@kernel
def _mean_steps(agent: _Agent, genome: Array) -> float:
    classify_rows(agent.matcher, genome)
    for cell, action in np.ndindex(agent.moves.shape):
        if has_bit(agent.matcher.given[action, cell // 64], cell % 64):
            agent.actions[cell] = action
    total = 0
    for start in range(len(agent.moves)):
        cell, steps = start, 0
        while cell != GOAL and steps < MAX_STEPS:
            cell, steps = agent.moves[cell, agent.actions[cell]], steps + 1
        total += steps
    return total / len(agent.moves)


class Maze(Problem):
    """A grid maze in which a rule list must reach food in the fewest steps."""

    layout: Annotated[list[Annotated[str, Field(max_length=MAX_SIDE)]], Field(max_length=MAX_SIDE)]
    # The encoding's.
    max_rules: int = Field(1, exclude=True)

    @cached_property
    def _grid(self) -> Array:
        letters = set("".join(self.layout))
        if len(set(map(len, self.layout))) != 1 or not {FOOD, EMPTY} <= letters <= {
            WALL,
            FOOD,
            EMPTY,
        }:
            raise InputError("problem.layout must be rows of one length, with . F and perhaps #.")
        return np.pad(np.array(list(map(list, self.layout))), 1, constant_values=WALL)

    @cached_property
    def _world(self) -> tuple[Array, Array]:
        """For each empty cell: what it senses, and where each step leads."""
        grid, cells = self._grid, np.argwhere(self._grid == EMPTY)
        numbers = np.full(grid.shape, GOAL)
        numbers[*cells.T] = np.arange(len(cells))
        around = tuple(np.moveaxis(cells[:, np.newaxis] + list(STEPS.values()), 2, 0))
        senses = np.c_[grid[around] == WALL, grid[around] == FOOD].astype(float)
        stays = np.arange(len(cells))[:, np.newaxis]
        return senses, np.ascontiguousarray(np.where(grid[around] == WALL, stays, numbers[around]))

    @property
    def _columns(self) -> ModelColumns:
        names = [f"{thing}_{way}" for thing in ("wall", "food") for way in STEPS]
        return plain_columns(names, "go", classes=list(STEPS), logical=True)

    @property
    def space(self) -> RuleLists:
        return RuleLists.over(self._world[0], np.zeros(0), len(STEPS), self.max_rules)

    def capability(self, name: str) -> Any:
        return self._world[1] if name == "moves" else None

    @property
    def best_possible(self) -> float:
        """By the shortest paths. Where two cells look alike, no rule list may reach it."""
        moves = self._world[1]
        steps = np.r_[np.full(len(moves), MAX_STEPS), 0]
        for _ in range(MAX_STEPS):
            steps[:-1] = np.minimum(MAX_STEPS, 1 + steps[moves].min(axis=1))
        return float(steps[:-1].sum() / len(moves))

    @property
    def default_target(self) -> float:
        return self.best_possible

    @property
    def default_evaluations(self) -> int:
        return 500_000

    def score(self) -> Routine:
        cases, moves = self.space.cases, self._world[1]
        matcher = matcher_for(row_sets(cases.levels, cases.tops), len(STEPS))
        return Routine(
            _mean_steps,
            _Agent(matcher=matcher, moves=moves, actions=np.zeros(len(moves), np.int64)),
        )

    def _model(self, point: Array) -> RuleModel:
        return RuleModel.of(point, self.space, self._columns)

    def solution(self, point: Array) -> list[Any]:
        return rules_solution(self._model(point))

    def point(self, solution: Any) -> Array:
        return rules_point(solution, self.space, self._columns)

    def starting_solutions(self, path: Path) -> list[tuple[int, Any]]:
        return saved_solution(path)

    def details(self, point: Array) -> dict[str, Any]:
        return {"in_short": "; ".join(self._model(point).lines())}

    def metrics(self, point: Array) -> dict[str, Any]:
        return {"shortest_mean_steps": self.best_possible, "rules": len(self._model(point).rules)}

    def artifacts(self, point: Array) -> dict[str, str]:
        model, grid = self._model(point), self._grid.astype(object)
        deciding = model.deciding(self._world[0])
        grid[grid == EMPTY] = [model.rules[number].label for number in deciding]
        lines = [
            f"{line}  (support {np.sum(deciding == at)} cells)"
            for at, line in enumerate(model.lines())
        ]
        return {
            "rules.txt": "\n".join(["# The first rule that matches decides.", *lines, ""]),
            "policy.csv": csv_text(grid[1:-1, 1:-1]),
        }

    @classmethod
    def pictures(cls, best: Path) -> dict[str, "Figure"]:
        from evorun.problems.agents.pictures import draw_policy  # Imports matplotlib.

        return {"policy": draw_policy(best / "policy.csv", STEPS)}
