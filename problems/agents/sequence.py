"""Predicting each next symbol of a sequence with a finite-state machine."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Problem
from evorun.errors import InputError
from evorun.inputs.cells import text_of
from evorun.inputs.solutions import saved_solution
from evorun.inputs.symbols import read_symbols, symbols_in
from evorun.inputs.table import is_workbook
from evorun.inputs.table_file import TableOptions
from evorun.inputs.text import error_at
from evorun.records.files import csv_text
from evorun.rules.machines import FIRST_STATE, NEXT, START, STATES, WRITTEN, Machines, table_of
from evorun.settings import Count, InputFile, Probability

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_SYMBOLS, MAX_LENGTH = 100, 10_000_000
SHOWN_SYMBOLS = 8


class _Text(Struct):
    symbols: int
    sequence: Array
    # The predictions before this one are not counted.
    first: int


@kernel
def _error_rate(text: _Text, genome: Array) -> float:
    table, state, wrong = table_of(genome, text.symbols), genome[START], 0
    for at in range(1, len(text.sequence)):
        entry = table[state, text.sequence[at - 1]]
        wrong += (entry[WRITTEN] != text.sequence[at]) & (at >= text.first)
        state = entry[NEXT]
    return wrong / (len(text.sequence) - text.first)


class Sequence(TableOptions, Problem):
    """Prediction of each next symbol of a sequence by a finite-state machine."""

    pattern: str
    periods: Count
    file: InputFile | None
    target: str | None
    test_share: Annotated[Probability, Field(le=0.9)]
    max_states: Annotated[Count, Field(le=1000)]

    @cached_property
    def _symbols(self) -> tuple[list[str], list[str]]:
        """With the notes on how a table was read."""
        if self.file is None:
            if self.target is not None:
                raise InputError("problem.target names a column of problem.file. Give that too.")
            return symbols_in(self.pattern), []
        if self.target is None and not is_workbook(self.file):
            return read_symbols(self.file), []
        table = self.read_table(self.file, [self.target], may_be_one_column=True)
        name = table.find(self.target or table.last_name, "problem.target")
        column = table.labels(name)
        for line in table.lines[column.missing][:1]:
            raise error_at(self.file, line, "a symbol is missing")
        return list(map(text_of, column.values.tolist())), table.notes([column])

    @cached_property
    def _coded(self) -> tuple[list[str], Array]:
        words = self._symbols[0]
        periods = 1 if self.file else self.periods
        if not (20 <= len(words) * periods <= MAX_LENGTH and len(set(words)) <= MAX_SYMBOLS):
            raise InputError(
                f"The sequence must have from 20 to {MAX_LENGTH:,} symbols, of at most "
                f"{MAX_SYMBOLS} kinds. It has {len(words) * periods:,}, of {len(set(words)):,}."
            )
        alphabet, numbers = np.unique(words, return_inverse=True)
        return alphabet.tolist(), np.tile(numbers.astype(np.int16), periods)

    def notes(self) -> list[str]:
        alphabet, sequence = self._coded
        start = " ".join(alphabet[number] for number in sequence[:SHOWN_SYMBOLS])
        note = f"Read {len(sequence):,} symbols of {len(alphabet)} kinds, from: {start}"
        return [note, *self._symbols[1]] if self.file else []

    @property
    def _training_length(self) -> int:
        return max(2, round(len(self._coded[1]) * (1 - self.test_share)))

    @property
    def space(self) -> Machines:
        symbols = len(self._coded[0])
        return Machines(FIRST_STATE + 2 * symbols * self.max_states, symbols)

    @property
    def default_target(self) -> float:
        return 0.0

    @property
    def default_evaluations(self) -> int:
        return min(1_000_000, max(10_000, 10**9 // self._training_length))

    def score(self) -> Routine:
        alphabet, sequence = self._coded
        return Routine(
            _error_rate,
            _Text(symbols=len(alphabet), sequence=sequence[: self._training_length], first=1),
        )

    def solution(self, point: Array) -> list[dict[str, list[Any]]]:
        """For each state in reach, the start first: by symbol, the next state and the guess."""
        alphabet = self._coded[0]
        table, order = table_of(point, len(alphabet)), [int(point[START])]
        for state in order:
            order += [
                each for each in dict.fromkeys(table[state, :, NEXT].tolist()) if each not in order
            ]
        return [
            {
                read: [order.index(e[NEXT]) + 1, alphabet[e[WRITTEN]]]
                for read, e in zip(alphabet, table[state], strict=True)
            }
            for state in order
        ]

    def point(self, solution: Any) -> Array:
        alphabet, point = self._coded[0], self.space.row()
        try:
            entries = [
                [(state[s][0] - 1, alphabet.index(state[s][1])) for s in alphabet]
                for state in solution
            ]
            table = table_of(point, len(alphabet))
            table[: len(entries)], point[STATES] = entries, len(entries)
        except (KeyError, TypeError, IndexError, ValueError, OverflowError) as error:
            raise ValueError("it is not a machine for these symbols") from error
        if not 0 <= table[..., NEXT].min() <= table[..., NEXT].max() < len(entries):
            raise ValueError("it leads to a state that it does not have")
        return point

    def starting_solutions(self, path: Path) -> list[tuple[int, Any]]:
        return saved_solution(path)

    def details(self, point: Array) -> dict[str, Any]:
        return {"in_short": "a machine, in best/machine.csv"}

    def metrics(self, point: Array) -> dict[str, Any]:
        (alphabet, sequence), found = self._coded, {"train_error_rate": self.score()(point)}
        if self._training_length < len(sequence):
            whole = _Text(symbols=len(alphabet), sequence=sequence, first=self._training_length)
            found["test_error_rate"] = _error_rate(whole, point)
        return found | {"states": len(self.solution(point))}

    def artifacts(self, point: Array) -> dict[str, str]:
        states = enumerate(self.solution(point), start=1)
        rows = [[number, read, *entry] for number, state in states for read, entry in state.items()]
        return {
            "machine.csv": csv_text([["state", "reads", "next_state", "predicts"], *rows], True)
        }

    @classmethod
    def pictures(cls, best: Path) -> dict[str, "Figure"]:
        from evorun.problems.agents.pictures import draw_machine  # Imports matplotlib.

        return {"machine": draw_machine(best / "machine.csv")}
