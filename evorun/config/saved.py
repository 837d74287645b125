"""The config.yaml of an earlier run, with the few changes that a later command may make to it."""

from typing import NamedTuple

from evorun import registry
from evorun.config.compose import compose
from evorun.config.experiment_file import experiment_layer, load_experiment
from evorun.config.layers import DEPENDS_ON, Layer, choice, is_path_key, layer_of, overlay, section
from evorun.config.overrides import combinations, parse_overrides
from evorun.config.plan import Plan
from evorun.config.planning import LoadedProblems, build, make_plan
from evorun.engine.interfaces import Encoding, Problem
from evorun.errors import InputError
from evorun.inputs.text import read_text
from evorun.inputs.yaml_file import MAX_BYTES, parse_yaml
from evorun.records.folder import RunFolder, seed_line
from evorun.records.study import PlannedRun, RunSpec, Summary
from evorun.settings import leaves

BUDGETS = ("evaluations", "generations", "seconds")
CHANGEABLE = ("termination", "workers", "report", "fail_fast", "accept_changes", "hydra")
PLACES = ("problem.cluster", DEPENDS_ON)


def changes_for_resume(words: list[str]) -> Layer:
    changes = layer_of(combinations(parse_overrides(words, multirun=False))[0])
    for key, _ in leaves(changes):
        moved_input = (is_path_key(key) and key != "output") or key in PLACES
        if not (key.partition(".")[0] in CHANGEABLE or moved_input):
            raise InputError(
                f"{key.removesuffix('.name')} cannot change in a resumed run. Only termination, "
                "workers, report, fail_fast, the launcher and the place of an input file can."
            )
    return changes


def changes_for_verify(words: list[str]) -> Layer:
    moved = combinations(parse_overrides(words, multirun=False))[0]
    if others := [key for key in moved if not (is_path_key(key) or key == DEPENDS_ON)]:
        raise InputError(f"verify takes no {others[0]}: only the new place of an input file.")
    return layer_of(moved)


def saved_problem_and_encoding(folder: RunFolder, changes: Layer) -> tuple[Problem, Encoding]:
    config = compose(overlay(load_experiment(folder.config), changes))
    problem, encoding = (
        build(registry.find(group, str(choice(config, group))), config, group)
        for group in ("problem", "encoding")
    )
    return problem, encoding


def _spent_budgets(saved: Layer, changes: Layer, summary: Summary) -> tuple[str, ...]:
    """A run that is given a new budget of one kind must not stop at once on a spent one."""
    renewed, limits = section(changes, "termination"), section(saved, "termination")
    if not any(renewed.get(budget) for budget in BUDGETS):
        return ()
    kept = [budget for budget in BUDGETS if budget not in renewed and limits.get(budget)]
    # A noisy run stops its search early enough for its closing draws, which may take less time.
    spent = [budget for budget in kept if summary[budget] >= float(limits[budget])]
    return tuple(budget for budget in kept if budget in (*spent, summary["stop_reason"]))


class _SavedConfig(NamedTuple):
    # Its text, without the last line if that gives the seed that study.json lists for the run.
    shared_text: str
    settings: Layer
    has_listed_seed: bool


class ResumePlanner:
    """Plans runs from their saved configs, once for all that differ only in their seed."""

    def __init__(self, changes: Layer) -> None:
        self._changes = changes
        self._parsed: dict[str, Layer] = {}
        self._planned: dict[tuple[object, ...], tuple[Plan, RunSpec]] = {}
        self._loaded: LoadedProblems = {}

    @property
    def plans(self) -> list[Plan]:
        return [plan for plan, _ in self._planned.values()]

    def _read(self, run: PlannedRun) -> _SavedConfig:
        """Parsing is slow, so the repeats of a configuration are recognised by their text."""
        path, ending = run.folder.config, seed_line(run.seed)
        text = read_text(path, MAX_BYTES) if path.exists() else run.spec.config + ending
        has_listed_seed = text.endswith(f"\n{ending}")
        shared_text = text.removesuffix(ending) if has_listed_seed else text
        if shared_text not in self._parsed:
            self._parsed[shared_text] = experiment_layer(path, parse_yaml(path, text), [])
        return _SavedConfig(shared_text, self._parsed[shared_text], has_listed_seed)

    def plan(self, run: PlannedRun, summary: Summary | None) -> tuple[Plan, PlannedRun]:
        """The run's plan with the changes made, and the run as that plan describes it."""
        saved = self._read(run)
        spent = _spent_budgets(saved.settings, self._changes, summary) if summary else ()
        recorded = tuple(summary["inputs"]) if summary else ()
        if (key := (saved.shared_text, spent, recorded)) not in self._planned:
            changes = overlay(self._changes, layer_of({"termination": dict.fromkeys(spent)}))
            plan = make_plan(compose(overlay(saved.settings, changes)), self._loaded, run.folder)
            plan = plan.without_imports(but=recorded) if summary else plan
            self._planned[key] = plan, plan.spec({})
        plan, spec = self._planned[key]
        seed = run.seed if saved.has_listed_seed else plan.options.seed
        return plan, PlannedRun(run.folder, seed, spec)
