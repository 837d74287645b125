"""A learning task whose points are programs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from evorun.compiled import Array, Routine, Struct, kernel
from evorun.engine.interfaces import Encoding, Problem, Space
from evorun.engine.protocols import Confirmation, Sample
from evorun.errors import InputError
from evorun.gp.code import END, FIRST, MAX_NODES, SIZE, nodes_of, program_of
from evorun.gp.evaluation.scoring import batch_scorer, final_scorer, outputs_of_each
from evorun.gp.export.model import ProgramModel
from evorun.gp.export.printing import formula_text, is_logical
from evorun.gp.parsing import parse
from evorun.gp.primitives import OUTPUT
from evorun.gp.vocabulary import Vocabulary, vocabulary_of
from evorun.inputs.text import read_text
from evorun.learning.examples import Blocks
from evorun.learning.model_problem import SIZE_CLASSES, ModelProblem, size_class_of, task_of
from evorun.learning.task import Models, measures
from evorun.records.files import csv_text

FRONT_FILE = "front.csv"
CHECKED_ROWS = 2000
# The default budget is this many rows evaluated, within limits.
DEFAULT_ROWS, FEWEST_EVALUATIONS, MOST_EVALUATIONS = 10**9, 20_000, 1_000_000
_LONG_NUMBER = re.compile(r"(?<![\w.])\d+\.\d{6,}(?:e[-+]\d+)?")


@dataclass(frozen=True, eq=False)
class Programs(Models):
    """The space of straight-line programs, to which every form of genome is decoded."""

    vocabulary: Vocabulary
    outputs: int

    dtype = np.int64


def programs_of(space: Space) -> Programs:
    assert isinstance(space, Programs)
    return space


@kernel
def _size_class(_: Struct, program: Array) -> int:
    return size_class_of(program[SIZE])


class ProgramTask(ModelProblem):
    """A learning task whose model is a program."""

    programs: Any

    @property
    def space(self) -> Programs:
        return programs_of(self.programs)

    @cached_property
    def _sample(self) -> Sample:
        return Sample()

    def for_one_run(self, seed: int) -> Self:
        own = self.model_copy()
        vars(own)["_sample"] = Sample()
        return own

    @property
    def _training(self) -> Blocks:
        examples = self.examples
        return examples.packed if self.space.vocabulary.packed else examples.training_blocks

    def prepare(self) -> None:
        from evorun.gp.export import simplifying  # noqa: F401  (SymPy's import is no search time)

        self.objective()
        self.confirmation()

    def capability(self, name: str) -> Any:
        if name == "sample":
            return self._sample, self._training.counts
        return super().capability(name)

    @property
    def default_evaluations(self) -> int:
        rows = self._training.inputs[:, 0].size
        return min(MOST_EVALUATIONS, max(FEWEST_EVALUATIONS, DEFAULT_ROWS // rows))

    def objective(self) -> Routine:
        return batch_scorer(self.examples, self._training, self.space.length, self._sample)

    def confirmation(self) -> Confirmation:
        examples, length, penalty = self.examples, self.space.length, self.task.size_power
        if self.space.vocabulary.packed and not len(examples.validation):
            final = batch_scorer(examples, self._training, length, Sample(), penalty)
        else:
            final = final_scorer(examples, examples.selection_blocks, length, penalty)
        size_class = Routine(_size_class, Struct())
        return Confirmation(final, size_class, SIZE_CLASSES, self._sample, self._front_files)

    def solution(self, point: Array) -> str:
        return formula_text(nodes_of(point), self.examples.columns.names, "own")

    def point(self, solution: Any) -> Array:
        if not isinstance(solution, str):
            raise ValueError("it is not a formula")
        space = self.space
        nodes = parse(solution, self.examples.columns.names, space.vocabulary.definitions)
        if sum(node.operation == OUTPUT for node in nodes) != space.outputs:
            raise ValueError(f"it must have {space.outputs} output{'s' * (space.outputs > 1)}")
        program = program_of(list(_with_leaves_merged(nodes)), space.length)
        if program[END] > space.length:
            raise ValueError("it is too large; raise the limit of size")
        return program[: space.length]

    def starting_solutions(self, path: Path) -> list[tuple[int, Any]]:
        text = read_text(path)
        if text.lstrip().startswith("{"):
            return super().starting_solutions(path)
        lines = enumerate(map(str.strip, text.split("\n")), start=1)
        if not (found := [(number, line) for number, line in lines if line[:1] not in "#"]):
            raise InputError(f"{path} holds no formulas. Write one a line.")
        return list(found)

    def _formula(self, point: Array) -> Any:
        from evorun.gp.export.simplifying import simplified  # Imports SymPy.

        key, examples = point[: point[END]].tobytes(), self.examples
        if vars(self).get("_simplified", (None,))[0] != key:
            inputs = np.r_[
                examples.mixed.inputs[:CHECKED_ROWS], examples.selection_rows.inputs[:CHECKED_ROWS]
            ]
            formula = simplified(point, examples.columns.names, inputs, examples.columns.logical)
            vars(self)["_simplified"] = key, formula
        return vars(self)["_simplified"][1]

    def model(self, point: Array) -> ProgramModel:
        columns = self.examples.columns
        return ProgramModel(
            table=columns, formula=formula_text(self._formula(point).nodes, columns.names, "own")
        )

    def details(self, point: Array) -> dict[str, Any]:
        text = self._formula(point).text
        if "\n" in text:
            return {"in_short": "a long program, in best/formula.txt"}
        return {"in_short": _LONG_NUMBER.sub(lambda found: f"{float(found[0]):.6g}", text)}

    def metrics(self, point: Array) -> dict[str, Any]:
        return super().metrics(point) | {"size": int(point[SIZE])}

    def artifacts(self, point: Array) -> dict[str, str]:
        formula = self._formula(point)
        return super().artifacts(point) | {
            "formula.txt": f"{formula.text}\n",
            "formula.tex": f"\\[ {formula.latex} \\]\n",
        }

    def _errors(self, points: list[Array]) -> list[dict[str, float]]:
        examples, columns = self.examples, self.examples.columns
        name = "error_rate" if columns.classes else "nrmse"
        errors: list[dict[str, float]] = [{} for _ in points]
        for split, rows in {"train": examples.train, "validation": examples.validation}.items():
            if len(rows):
                outputs = outputs_of_each(points, rows.inputs, columns.outputs)
                for own, predictions in zip(errors, map(columns.predictions, outputs), strict=True):
                    own[f"{split}_{name}"] = measures(columns, predictions, rows.targets)[name]
        return errors

    def _front_files(self, points: list[Array]) -> dict[str, str]:
        """Each is more accurate than all the smaller ones, on the selection rows."""
        columns, rows, least = self.examples.columns, [], np.inf
        sizes = (int(point[SIZE]) for point in points)
        scored = list(zip(sizes, self._errors(points), map(nodes_of, points), strict=True))
        for size, errors, nodes in sorted(scored, key=lambda s: (s[0], [*s[1].values()][-1])):
            if (error := [*errors.values()][-1]) < least:
                least, truths = error, columns.logical and is_logical(nodes)
                text = formula_text(nodes, columns.names, "sympy", truths)
                # In brackets, a leading minus is neither run by a spreadsheet nor hidden from it.
                rows.append([size, *errors.values(), f"({text})" if text[0] == "-" else text])
        return {FRONT_FILE: csv_text([["size", *scored[0][1], "formula"], *rows])}


def _with_leaves_merged(nodes: Sequence[Any]) -> Any:
    """Text repeats a leaf at each use, where the program may have had it once."""
    first: dict[Any, int] = {}
    for place, node in enumerate(nodes):
        operands = (each if nodes[each].operands else first[nodes[each]] for each in node.operands)
        first.setdefault(node, place)
        yield node._replace(operands=tuple(operands))


class ProgramCode(Encoding):
    """An encoding whose genomes are lowered to programs."""

    def most_nodes(self, vocabulary: Vocabulary, outputs: int) -> int:
        raise NotImplementedError

    def model_problem(self, problem: Problem) -> Problem:
        task = task_of(problem)
        vocabulary, outputs = vocabulary_of(task), task.examples.columns.outputs
        length = min(FIRST + outputs + self.most_nodes(vocabulary, outputs), MAX_NODES)
        model_problem = ProgramTask(task=task, programs=Programs(length, vocabulary, outputs))
        model_problem.prepare()
        return model_problem

    def encode(self, space: Space, point: Array) -> Array:
        raise ValueError("only trees can start from formulas")
