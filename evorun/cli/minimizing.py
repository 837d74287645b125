"""evorun.minimize: one run on a callable, with SciPy's arguments and SciPy's result."""

import math
import numbers
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult

from evorun import registry, user_code
from evorun.analysis.digest import headline
from evorun.cli.from_python import plain
from evorun.cli.scipy_forms import Objective, as_arguments, constraints_of, space_settings
from evorun.config.launchers import choose_launcher
from evorun.config.layers import Layer, layer_of, merged, section
from evorun.config.plan import Plan
from evorun.config.sweep import Sweep, plan_sweep
from evorun.engine.fronts import saved_objectives
from evorun.engine.run import Run
from evorun.errors import InputError
from evorun.records.files import read_record, write_record
from evorun.records.folder import UNSCORED, RunFolder
from evorun.records.study import Summary
from evorun.study.jobs import PlanCache, execute_run
from evorun.study.placement import make_folder, require_unused, writing_output
from evorun.study.starting import starting

START_FILE = "x0.json"
# These follow from the function and its bounds.
DECIDED = ("name", "function", "variables", "type", "dimension", "low", "high")


class _Quiet:
    """A monitor that prints nothing, and leaves Ctrl-C to Python."""

    interrupted = False

    def __init__(self) -> None:
        self.notes: list[str] = []
        self._run: Run | None = None

    def progress(self, run: Run) -> None:
        self._run = run

    def note(self, message: str) -> None:
        self.notes.append(message)

    def warnings(self, summary: Summary) -> list[str]:
        """All notes but those on how the input was read and on what the method chose."""
        if (run := self._run) is None:
            return self.notes
        experiment = run.experiment
        routine = {*experiment.notes, *experiment.algorithm.notes(run.search.state)}
        return self.notes + [note for note in summary["notes"] if note not in routine]


def _layer(settings: Mapping[str, Any]) -> Layer:
    """The keys of problem=python need no prefix."""
    own = registry.find("problem", "python").defaults
    keys = {key: f"problem.{key}" if key in own else key for key in settings}
    layer = layer_of({keys[key]: plain(keys[key], value) for key, value in settings.items()})
    for key in section(layer, "problem").keys() & DECIDED:
        raise InputError(f"minimize takes no problem.{key}: the function and bounds decide that.")
    if layer.get("repeats", 1) != 1 or layer.keys() & {"sweep", "experiment", "hydra"}:
        raise InputError("minimize makes one run, in this process. For a study, use evorun.run.")
    return layer


def _seed(seed: Any) -> Any:
    """One that is drawn is saved with the run, like any other."""
    if seed is None or isinstance(seed, np.random.Generator | np.random.RandomState):
        return int(np.random.default_rng(seed).integers(2**31))
    return seed


def _start(x0: Any, space: Layer, is_named: bool) -> Any:
    """As it would stand in a solution.json."""
    variables = space.get("variables")
    if is_named and isinstance(x0, Mapping):
        return plain("x0", x0)
    values, length = plain("x0", list(x0) if np.iterable(x0) else [x0]), _length(space)
    are_finite = (isinstance(value, numbers.Real) and math.isfinite(value) for value in values)
    if len(values) != length or not (is_named or all(are_finite)):
        raise InputError(f"x0 must be one design, with {length} finite value(s).")
    if is_named or not variables:
        return values
    pairs = zip(values, variables.values(), strict=True)
    return [float(np.rint(value)) if "type" in variable else value for value, variable in pairs]


def _length(space: Layer) -> int:
    return len(space["variables"] if "variables" in space else space["low"])


@contextmanager
def _new_folder(output: str | PathLike[str] | None) -> Iterator[RunFolder]:
    """A call that is refused leaves nothing behind."""
    existed = output is not None and Path(output).expanduser().exists()
    with writing_output():
        path = make_folder((output and fspath(output)) or None, "minimize")
    try:
        require_unused(path)
    except InputError:
        raise InputError(f"output={path} is in use, and nothing is ever overwritten.") from None
    try:
        yield RunFolder(path)
    finally:
        if not RunFolder(path).config.exists():
            (path / START_FILE).unlink(missing_ok=True)
            if not existed:
                path.rmdir()


def _require_portable(plan: Plan, reference: str) -> None:
    if plan.experiment.problem.traits.reloads_code or (plan.options.workers or 1) > 1:
        try:
            user_code.portable(reference)
        except Exception as error:
            raise InputError(
                "With workers, costly, timeout or cluster, the function is called in another "
                f"process, but it cannot be sent there: {error}."
            ) from error


def _execute(sweep: Sweep, monitor: _Quiet) -> Summary:
    with starting(sweep, False, choose_launcher(None), monitor.note) as pending:
        (run,) = pending.runs
        try:
            return execute_run(run, PlanCache(pending.plans), sweep.options.workers or 1, monitor)
        except KeyboardInterrupt:
            run.folder.write_summary(run.summary() | {"status": "interrupted"})
            raise


def _raise_if_nothing_worked(summary: Summary, objective: Objective, folder: RunFolder) -> None:
    if "error" not in summary or summary["best_fitness"] is not None:
        return
    if (error := objective.first_error) is None:
        raise InputError(f"{summary['error']}\nSee {folder.log_file}.")
    error.add_note(f"No design could be evaluated. See {folder.log_file}.")
    raise error


def _answer(summary: Summary, folder: RunFolder, is_named: bool) -> dict[str, Any]:
    if summary["best_fitness"] is None:
        return {"x": None, "fun": math.nan}
    best = read_record(folder.solution, "solution", "violation")
    several = summary["objectives"] > 1
    x = best["solution"] if several else [best["solution"]]
    if not is_named:
        x = np.array([[*each.values()] if isinstance(each, dict) else each for each in x], float)
    fun = summary["best_fitness"] if abs(summary["best_fitness"]) < UNSCORED else math.nan
    answer = {
        "x": x if several else x[0],
        "fun": saved_objectives(folder.best, summary["objectives"]) if several else fun,
        "violation": best["violation"],
    }
    if "standard_error" in (found := summary | best):
        # NaN stands for one that there were too few draws for.
        answer["standard_error"] = np.array(found["standard_error"], float)[()]
    return answer


def _calls(summary: Summary, objective: Objective, is_batch: bool) -> int:
    """A design that is remembered, or that fails the precheck, is an evaluation but no call."""
    counted = 0 if is_batch else objective.calls
    return int(counted or summary["metrics"].get("calls", summary["evaluations"]))


def minimize(
    f: Callable[..., Any],
    bounds: Any,
    *,
    constraints: Any = (),
    x0: Any = None,
    args: Any = (),
    integrality: ArrayLike | None = None,
    evaluations: float | None = None,
    seed: int | np.random.Generator | None = 0,
    noisy: bool = False,
    costly: bool = False,
    workers: int = 1,
    algorithm: str | Mapping[str, Any] | None = None,
    output: str | PathLike[str] | None = None,
    **settings: Any,
) -> OptimizeResult:
    """Minimise `f(x, *args)` within `bounds`, with a budget of `evaluations`.

    `bounds`, `constraints`, `x0`, `args` and `integrality` are as in SciPy. If `bounds` is a
    mapping, `f` gets its variables as keywords. Further keywords are evorun's settings.
    The result has `x`, `fun`, `nfev`, `success`, `message`, `notes` and the run's folder, `path`.
    Bad input raises `evorun.InputError`. If `f` fails on every design, its error is raised.
    """
    if not callable(f):
        raise InputError(f"minimize needs a function first, but got {type(f).__name__}.")
    is_named, args = isinstance(bounds, Mapping), as_arguments(args)
    if is_named and args:
        raise InputError("Named variables take no args. Bind those with functools.partial.")
    space = plain("problem", space_settings(bounds, integrality, x0))
    objective = Objective(f, args, constraints_of(constraints, _length(space)), is_named)
    given = {"seed": _seed(seed), "noisy": noisy, "costly": costly, "workers": workers}
    optional = {"termination.evaluations": evaluations, "algorithm": algorithm}
    given |= {key: value for key, value in optional.items() if value is not None}
    layer = merged(_layer(given | {"report": False}), _layer(settings))
    is_batch = bool(layer["problem"].get("batch"))
    if is_batch and objective.constraints:
        raise InputError("With batch, f itself must return the constraints of all its designs.")
    if x0 is not None and layer.get("initial"):
        raise InputError("Give x0 or initial, but not both.")

    monitor, name = _Quiet(), getattr(f, "__name__", type(f).__name__)
    with _new_folder(output) as folder, user_code.holding(objective, name) as reference:
        layer["problem"] |= space | {"name": "python", "function": reference}
        if x0 is not None:
            write_record(folder.path / START_FILE, {"solution": _start(x0, space, is_named)})
            layer["initial"] = plain("initial", folder.path / START_FILE)
        sweep = plan_sweep(layer | {"output": plain("output", folder.path)}, {})
        _require_portable(sweep.combinations[0].plan, reference)
        summary = _execute(sweep, monitor)
    _raise_if_nothing_worked(summary, objective, folder)
    if sweep.options.report:
        from evorun.analysis.report import write_report  # Imports matplotlib, which is slow.

        write_report([folder.path])
    for note in monitor.warnings(summary):
        warnings.warn(note, stacklevel=2)
    return OptimizeResult(
        **_answer(summary, folder, is_named),
        success=summary["status"] == "completed" and summary["feasible"],
        message=headline(summary),
        nfev=_calls(summary, objective, is_batch),
        nit=summary["generations"],
        notes=list(dict.fromkeys([*summary["notes"], *monitor.notes])),
        path=folder.path.absolute(),
    )
