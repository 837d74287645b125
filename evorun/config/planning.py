"""From a composed config to a validated experiment, before any work is done."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evorun.algorithms.adapter import adapted
from evorun.analysis.digest import solution_text
from evorun.analysis.schema_choice import SchemaSettings
from evorun.analysis.schemata import watch_schemata
from evorun.analysis.tree_schemata import tree_watcher
from evorun.compiled import Array
from evorun.compiled.timing import working_seconds
from evorun.config.choices import choose_plugins, choose_problem
from evorun.config.layers import METHOD, Layer, layer_of, section
from evorun.config.plan import Options, Plan
from evorun.encodings.bits import Bits
from evorun.encodings.reals import USUAL_REPAIR, RealCode
from evorun.engine.interfaces import Algorithm, Encoding, Part, Problem, Scope, Space
from evorun.engine.protocols import (
    RecordsEvaluations,
    change_times_of,
    problem_to_run,
    starting_solutions,
)
from evorun.engine.reserve import searched_of
from evorun.engine.run_state import Termination
from evorun.engine.search import Experiment, Watcher
from evorun.engine.tracing import watch_one_generation
from evorun.errors import IncompatibleError, InputError
from evorun.gp.genomes.trees import Trees
from evorun.inputs.table import counted
from evorun.inputs.text import error_at
from evorun.records.folder import RunFolder
from evorun.records.sources import checksums, read_sources
from evorun.registry import LOCAL_SEARCH, NO_LOCAL_SEARCH, OPERATOR_ROLES, Plugin
from evorun.settings import MAX_COUNT, Settings, validate
from evorun.user_code import file_and_name, imports_of

MAX_POPULATION_GENES = 500_000_000
SHOWN_START = 40


class LoadedProblem(NamedTuple):
    """A problem that has read its input."""

    problem: Problem
    # Its input files and their checksums, by key.
    files: dict[str, Path]
    inputs: dict[str, str]
    seconds: float


LoadedProblems = dict[str, LoadedProblem]


def build(plugin: Plugin, config: Layer, group: str, **given: Any) -> Any:
    values = plugin.defaults | section(config, group) | given
    values.pop("name", None)
    return adapted(validate(plugin.load(), values, group.replace("/", ".")))


def _build_parts(plugins: dict[str, Plugin], config: Layer) -> dict[str, Any]:
    method = {"method": build(plugins[METHOD], config, METHOD)} if METHOD in plugins else {}
    return {
        group: build(plugin, config, group, **(method if group == "algorithm" else {}))
        for group, plugin in plugins.items()
        if group not in (METHOD, "problem")
    }


def _plugin_files(plugins: dict[str, Plugin]) -> dict[str, Path]:
    files = {}
    for group, plugin in plugins.items():
        key = group.replace("/", ".")
        if found := file_and_name(plugin.name):
            files[f"{key}.source"] = found[0]
        files |= {f"{key}.imports.{name}": path for name, path in imports_of(plugin.target).items()}
    return files


def problem_files(problem: Problem) -> dict[str, Path]:
    return {f"problem.{key}": path for key, path in problem.input_files().items()}


def _given_genomes(
    path: Path | None, problem: Problem, encoding: Encoding
) -> tuple[list[Array], list[str]]:
    """With a note that shows how the user's file was understood."""
    genomes, notes = [], []
    if path:
        for line, values in (solutions := starting_solutions(problem, path)):
            try:
                genomes.append(encoding.encode(problem.space, problem.point(values)))
            except ValueError as error:
                raise error_at(
                    path, line, f"this is no solution of the problem: {error}"
                ) from error
        first = solution_text(problem.solution(problem.point(solutions[0][1])), SHOWN_START)
        notes.append(f"Read {counted(len(genomes), 'starting solution')} from {path.name}.")
        notes[0] += f" The first is: {first}"
    return genomes, notes


def _starting_genomes(given: list[Array], problem: Problem, encoding: Encoding, room: int) -> Array:
    genome_space, genomes = encoding.genome_space(problem.space), list(given)
    if isinstance(problem, RecordsEvaluations):
        known = problem.starting_points(max(0, room - len(genomes)))
        genomes += [encoding.encode(problem.space, point) for point in known]
    return np.array(genomes, genome_space.dtype).reshape(-1, genome_space.length)


def _check_sizes(name: str, algorithm: Algorithm, problem: Problem, initial: Array) -> None:
    count, length = initial.shape
    if problem.objectives > algorithm.max_objectives:
        raise IncompatibleError(
            f"The problem has {problem.objectives} objectives and algorithm={name} takes "
            f"{algorithm.max_objectives}. Combine them, or choose a multi-objective method."
        )
    if problem.reference_point and len(problem.reference_point) != problem.objectives:
        raise InputError(f"The reference point must have {problem.objectives} values.")
    if 0 < algorithm.archive_size < algorithm.members:
        raise InputError(
            f"algorithm.archive must be at least the population of {algorithm.members}."
        )
    if algorithm.genomes_held * length > MAX_POPULATION_GENES:
        raise InputError(
            f"algorithm={name} would hold {algorithm.genomes_held:,} genomes of {length:,} genes, "
            f"past the limit of {MAX_POPULATION_GENES:,} genes. Lower the population."
        )
    if count > algorithm.starting_size:
        raise InputError(
            f"initial has {count} solutions, but a generation of algorithm={name} has room for "
            f"{algorithm.starting_size}. Enlarge it, or shorten the file."
        )


def _with_budget(termination: Termination, usual: int) -> Termination:
    if termination.evaluations or termination.generations or termination.seconds:
        return termination
    return termination.model_copy(update={"evaluations": usual})


def _with_horizon(algorithm: Algorithm, termination: Termination, usual: int) -> Algorithm:
    budget = termination.evaluations_within(algorithm.generation_size) or usual
    return algorithm.model_copy(update={"horizon": algorithm.horizon or min(budget, MAX_COUNT)})


def _watchers(
    schemata: SchemaSettings, trace: int | None, algorithm: Algorithm, space: Space
) -> tuple[Watcher, ...]:
    watchers: list[Watcher] = []
    if isinstance(space, Bits):
        watchers += [partial(watch_schemata, schemata)] if schemata.enabled else []
    elif isinstance(space, Trees):
        watchers += [tree_watcher(schemata, space)] if schemata.enabled else []
    elif schemata.chosen_by_user:
        raise InputError("schemata are counted only on bits and trees. Try encoding=gray.")
    if trace:
        if not algorithm.traceable:
            raise InputError("trace needs algorithm=ga or adaptive_ga, and not in a steady state.")
        watchers.append(partial(watch_one_generation, trace))
    return tuple(watchers)


def _load(problem: Problem, loaded: LoadedProblems, folder: RunFolder | None) -> LoadedProblem:
    key = f"{type(problem)}{problem.model_dump_json()}"
    if key not in loaded:
        began = working_seconds()
        problem = problem_to_run(problem, folder)
        problem.prepare()
        files = problem_files(problem)
        loaded[key] = LoadedProblem(problem, files, checksums(files), working_seconds() - began)
    return loaded[key]


def _resolved(plugins: dict[str, Plugin], sections: dict[str, Settings], options: Options) -> Layer:
    resolved: Layer = {
        group: ({"name": plugins[group].name} if group in plugins else {})
        | settings.model_dump(mode="json")
        for group, settings in sections.items()
    }
    if METHOD in plugins:
        wrapper = resolved["algorithm"]
        wrapper["method"] = {"name": plugins[METHOD].name} | wrapper["method"]
    if resolved["termination"]["replay_evaluations"] is None:
        del resolved["termination"]["replay_evaluations"]
    plain = options.model_dump(mode="json", include={"workers", "initial", "report", "trace"})
    return layer_of(resolved | plain | {"repeats": 1, "output": None})


def _operators(parts: dict[str, Any], plugins: dict[str, Plugin]) -> dict[str, Part]:
    groups = {role: f"operators/{role}" for role in OPERATOR_ROLES if f"operators/{role}" in parts}
    if LOCAL_SEARCH in groups and plugins[groups[LOCAL_SEARCH]].name == NO_LOCAL_SEARCH:
        del groups[LOCAL_SEARCH]
    return {role: parts[group] for role, group in groups.items()}


def _fitted(
    parts: dict[str, Any], plugins: dict[str, Plugin], problem: Problem, space: Space
) -> dict[str, Part]:
    fitted, operators = {}, _operators(parts, plugins)
    for group, part in parts.items():
        if isinstance(part, Part):
            fitted[group] = part.suited_to(problem).with_operators(operators).fitted_to(space)
    return fitted


def make_plan(config: Layer, loaded: LoadedProblems, folder: RunFolder | None = None) -> Plan:
    """Plans that share `loaded` share their problems, so that a sweep reads each file once.

    `folder` is that of the run, if the config is one that was saved.
    """
    options = validate(Options, config)
    settings = build(choose_problem(config), config, "problem")
    problem, files, inputs, setup_seconds = _load(settings, loaded, folder)
    plugins = choose_plugins(config, problem.space.kind, problem.traits.preferred_algorithm)
    parts: dict[str, Any] = {"problem": settings} | _build_parts(plugins, config)
    termination = validate(Termination, options.termination, "termination")
    schemata = validate(SchemaSettings, options.schemata, "schemata")

    encoding = parts["encoding"]
    if isinstance(encoding, RealCode):
        repair = plugins.get(METHOD, plugins["algorithm"]).prefers.get("repair", USUAL_REPAIR)
        parts["encoding"] = encoding = encoding.with_defaults(repair=repair)
    parts["encoding"] = encoding = parts["algorithm"].shaped(encoding).suited_to(problem)
    problem = encoding.model_problem(problem)
    space = encoding.genome_space(problem.space)
    parts |= _fitted(parts, plugins, problem, space)
    operators = _operators(parts, plugins)
    usual = parts["algorithm"].default_evaluations(problem, LOCAL_SEARCH in operators)
    # There must be time to recover from the last change.
    usual = max([usual, *(2 * at for at in change_times_of(problem))])
    termination = termination.with_defaults(target=parts["algorithm"].default_target(problem))
    parts["termination"] = termination = _with_budget(termination, usual)
    given, notes = _given_genomes(options.initial, problem, encoding)
    algorithm = parts["algorithm"]
    # The algorithm plans with what a noisy run's closing draws leave of the budget.
    searched = termination.evaluations and searched_of(problem, termination.evaluations)
    limits = termination.model_copy(update={"evaluations": searched})
    usual = searched_of(problem, usual)
    budget = searched or (None if termination.generations else usual)
    algorithm = algorithm.sized_for(Scope(problem, space, algorithm.horizon or budget, len(given)))
    parts["algorithm"] = algorithm = _with_horizon(algorithm, limits, usual)
    initial = _starting_genomes(given, problem, encoding, algorithm.starting_size)
    _check_sizes(plugins["algorithm"].name, algorithm, problem, initial)
    if isinstance(space, Bits):
        parts["schemata"] = schemata = schemata.fitted_to(space.length)
    elif isinstance(space, Trees):
        parts["schemata"] = schemata
    watchers = _watchers(schemata, options.trace, algorithm, space)

    experiment = Experiment(
        problem, encoding, algorithm, operators, termination, initial, watchers, notes
    )
    others = ({"initial": options.initial} if options.initial else {}) | _plugin_files(plugins)
    is_built_in = plugins["problem"].target.startswith("evorun.")
    return Plan(
        options,
        experiment,
        _resolved(plugins, parts, options),
        files | others,
        inputs | checksums(others),
        read_sources((files | others).values()),
        has_users_objective=isinstance(problem, RecordsEvaluations) or not is_built_in,
        setup_seconds=setup_seconds,
    )
