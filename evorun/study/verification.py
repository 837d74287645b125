"""Scoring a run's saved best again, and comparing that with what its files say."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from evorun.analysis.models import read_model
from evorun.compiled import Array
from evorun.config.layers import Layer
from evorun.config.planning import problem_files
from evorun.config.saved import saved_problem_and_encoding
from evorun.engine.context import ObjectiveError
from evorun.engine.estimates import UNCERTAINTY_KEYS
from evorun.engine.fronts import FRONT_FILE, hypervolume, saved_objectives
from evorun.engine.interfaces import Problem
from evorun.engine.protocols import HasSolutionFormat, make_changes, problem_to_run
from evorun.engine.scoring import Score, objective_sign, score_point, score_points
from evorun.errors import InputError
from evorun.inputs.cells import EMPTY, label_places
from evorun.inputs.table import counted
from evorun.learning.model import MODEL_FILE, MODULE_FILE, Model
from evorun.learning.model_problem import ModelProblem
from evorun.learning.prediction import predictions_for
from evorun.records.files import checksum, read_record
from evorun.records.folder import RunFolder
from evorun.records.sources import checksums
from evorun.study.noisy_verification import SEED_OFFSET, disagreement, recorded_estimates

CHECKED_ROWS = 1000


class MismatchError(Exception):
    """A run's files disagree with each other, or with a fresh score of its best solution."""


def _agrees(recorded: Any, scored: float) -> bool:
    """Another processor may round the last digits of a sum differently."""
    is_number = isinstance(recorded, int | float)
    return is_number and math.isclose(recorded, scored, rel_tol=1e-11, abs_tol=1e-12)


def _score_front(
    problem: Problem, points: list[Array], folder: RunFolder, reference: Any
) -> Score | None:
    scored, sign = score_points(problem, points), objective_sign(problem)
    if not points or scored.violations.max() == np.inf:
        return None
    try:
        table = saved_objectives(folder.best, problem.objectives)
        np.testing.assert_allclose(table, sign * scored.costs, 1e-11, 1e-12)
    except (OSError, ValueError, AssertionError) as error:
        raise MismatchError(f"best/{FRONT_FILE} does not hold the front's objectives") from error
    volume = hypervolume(scored.costs, sign * np.array(problem.reference_point or reference))
    return Score(volume, float(scored.violations.max()))


def _tested_mean(
    problem: Problem, points: list[Array], folder: RunFolder, best: dict[str, Any]
) -> Score:
    """The score that solution.json gives, once new draws have borne it out."""
    if not best.get("fresh_draws"):
        raise MismatchError(
            "its objective is noisy, and its best fitness is a single draw, which cannot be "
            "tested. Resume it, with a larger budget if it has finished"
        )
    several, sign = problem.objectives > 1, objective_sign(problem)
    try:
        if several:
            means = saved_objectives(folder.best, problem.objectives).reshape(len(points), -1)
            reference = np.array(problem.reference_point or best["reference"])
            fitness = hypervolume(sign * means, sign * reference)
        else:
            means = np.array([[fitness := float(best["best_fitness"])]])
        estimates = recorded_estimates(best, means, problem)
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise MismatchError(f"its means of fresh draws cannot be read: {error}") from error
    if found := disagreement(problem, points, estimates):
        raise MismatchError(found)
    return Score(fitness, best["violation"])


def _check_model(problem: ModelProblem, point: Array, path: Path) -> None:
    """`predict` reads this file, so it must compute what was scored."""
    inputs, scored = problem.examples.selection_rows.inputs[:CHECKED_ROWS], problem.model(point)
    try:
        saved = read_model(path)
    except InputError as error:
        raise MismatchError(str(error).rstrip(".")) from error
    # Another SymPy may simplify a formula differently.
    least = 1e-9 * problem.examples.spread
    if saved.table.names != scored.table.names or not np.allclose(
        saved.predict(inputs), scored.predict(inputs), 1e-6, least, equal_nan=True
    ):
        raise MismatchError(f"best/{path.name} holds another model")
    _check_module(problem, saved, path)


def _check_module(problem: ModelProblem, model: Model, path: Path) -> None:
    """The module is made afresh from the model's data, so no code from the folder is run."""
    written = read_record(path).get("module")
    if written and written != checksum(path.with_name(MODULE_FILE).read_bytes()):
        raise MismatchError(f"best/{MODULE_FILE} is not the file that the run wrote")
    if table := problem.task.table():
        cells, predicted = table.cells, predictions_for(model, table).values
    else:
        inputs = problem.examples.train.inputs
        cells = dict(zip(model.table.names, inputs.T, strict=True))
        predicted = model.predict(inputs)
    module: dict[str, Any] = {}
    exec(model.module(), module)
    try:
        exported = module["predict"](cells)
    except ValueError as error:
        raise MismatchError(f"best/{MODULE_FILE} cannot read the table: {error}") from error
    if model.table.classes:
        exported = label_places(exported, model.table.classes)
        differing = exported != np.nan_to_num(predicted, nan=EMPTY)
    else:
        least = 1e-9 * problem.examples.spread
        differing = np.isfinite(predicted) & ~np.isclose(exported, predicted, 1e-6, least)
    if differing.any():
        rows = counted(differing.sum(), "row")
        raise MismatchError(f"best/{MODULE_FILE} and 'evorun predict' disagree on {rows}")


def _rescore(folder: RunFolder, problem: Problem, summary: dict[str, Any]) -> float:
    for key, digest in checksums(problem_files(problem)).items():
        if summary["inputs"].get(key, digest) != digest:
            raise MismatchError(f"{key} is not the file that the run read")
    if not folder.solution.exists():
        raise MismatchError("it has no best/solution.json")
    best = read_record(folder.solution, "solution", "best_fitness", "feasible")
    is_noisy = not problem.traits.repeatable
    problem = problem.for_one_run(summary["seed"] + SEED_OFFSET * is_noisy)
    make_changes(problem, 0, best.get("changes", 0))
    several = problem.objectives > 1
    try:
        points = list(map(problem.point, best["solution"] if several else [best["solution"]]))
    except (ValueError, TypeError) as error:
        raise MismatchError(f"the saved solution is not valid: {error}") from error
    if is_noisy:
        score: Score | None = _tested_mean(problem, points, folder, best)
    elif several:
        score = _score_front(problem, points, folder, best.get("reference"))
    else:
        score = score_point(problem, points[0])
    if score is None:
        raise MismatchError("the saved solution scores NaN or infinity")
    # A killed run may have saved its best but not yet the summary that goes with it.
    records = {"solution.json": best} | (
        {} if summary["status"] == "running" else {"summary.json": summary}
    )
    for name, record in records.items():
        if not _agrees(record["best_fitness"], score.fitness):
            found = "its fresh draws gave" if is_noisy else "it scores"
            raise MismatchError(
                f"{name} says {record['best_fitness']}, but {found} {score.fitness}"
            )
        if not several and any(record.get(key) != best.get(key) for key in UNCERTAINTY_KEYS):
            raise MismatchError(f"{name} and solution.json differ on the fresh draws")
        if record["feasible"] != (score.violation == 0):
            raise MismatchError(f"{name} is wrong about feasibility")
    for name in () if several else problem.artifacts(points[0]):
        if not (folder.best / name).is_file():
            raise MismatchError(f"best/{name} is missing")
        held = (
            problem.solution_in(folder.best / name)
            if isinstance(problem, HasSolutionFormat)
            else None
        )
        if held not in (None, best["solution"]):
            raise MismatchError(f"best/{name} holds another solution")
    if isinstance(problem, ModelProblem) and not several:
        _check_model(problem, points[0], folder.best / MODEL_FILE)
    return score.fitness


def verify_run(folder: RunFolder, changes: Layer) -> float:
    """The best fitness, if all agrees. `changes` gives the new places of input files."""
    summary = folder.read_summary()
    if summary is None or summary["status"] == "waiting":
        raise MismatchError("it has not begun")
    problem, encoding = saved_problem_and_encoding(folder, changes)
    try:
        return _rescore(folder, encoding.model_problem(problem_to_run(problem, folder)), summary)
    except ObjectiveError as error:
        raise MismatchError(str(error)) from error
