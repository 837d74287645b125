"""Settling which plug-ins a config uses, and refusing those that do not fit together."""

from dataclasses import replace

from evorun import registry
from evorun.config.layers import METHOD, Layer, choice, method_of, section
from evorun.errors import IncompatibleError, InputError, suggest
from evorun.registry import LOCAL_SEARCH, NO_LOCAL_SEARCH, Plugin


def _names(plugins: list[Plugin]) -> str:
    return ", ".join(plugin.name for plugin in plugins) or "none"


def _default_algorithm(config: Layer, problem: Plugin, favourite: str | None) -> Plugin:
    """The problem's favourite, unless the chosen encoding or operators are of no use to it."""
    general = registry.GENERAL_ALGORITHM
    preferred = registry.find("algorithm", favourite or problem.prefers.get("algorithm", general))
    encodings = [encoding.name for encoding in registry.encodings_for(problem, preferred)]
    takes_operators = section(config, "operators").keys() <= {*preferred.operators, LOCAL_SEARCH}
    named = choice(config, "encoding")
    own = registry.find("encoding", named).prefers.get("algorithm") if named else None
    if own and (named not in encodings or not registry.find("encoding", str(named)).automatic):
        return registry.find("algorithm", own)
    if (takes_operators and named in (None, *encodings)) or preferred.several_objectives:
        return preferred
    return registry.find("algorithm", "gp" if named is None and "tree" in encodings else general)


def _algorithm(config: Layer, problem: Plugin, favourite: str | None) -> Plugin:
    chosen = choice(config, "algorithm")
    algorithm = method_of(config) if chosen else _default_algorithm(config, problem, favourite)
    if not registry.encodings_for(problem, algorithm):
        raise IncompatibleError(
            f"algorithm={algorithm.name} does not fit problem={problem.name}. "
            f"These do: {_names(registry.algorithms_for(problem))}."
        )
    return algorithm


def _encoding(config: Layer, problem: Plugin, algorithm: Plugin) -> Plugin:
    fitting = registry.encodings_for(problem, algorithm)
    encoding = registry.find("encoding", choice(config, "encoding") or fitting[0].name)
    if encoding not in fitting:
        raise IncompatibleError(
            f"encoding={encoding.name} does not fit algorithm={algorithm.name} on "
            f"problem={problem.name}. These do: {_names(fitting)}."
        )
    return encoding


def _operator(config: Layer, role: str, algorithm: Plugin, encoding: Plugin) -> Plugin:
    group, genome = f"operators/{role}", encoding.genomes[0]
    preferred = algorithm.prefers.get(role)
    if not preferred or not registry.find(group, preferred).accepts(genome):
        preferred = encoding.prefers.get(role)
    operator = registry.find(group, choice(config, group) or str(preferred))
    if not operator.accepts(genome):
        fitting = [other for other in registry.plugins(group) if other.accepts(genome)]
        raise IncompatibleError(
            f"{group}={operator.name} does not fit a genome of kind '{genome}'. "
            f"These do: {_names(fitting)}."
        )
    settings = algorithm.operator_settings.get(operator.name, {})
    return replace(operator, defaults=operator.defaults | settings)


def _local_search(
    config: Layer, problem: Plugin, algorithm: Plugin, encoding: Plugin
) -> list[Plugin]:
    """Any method can have one, and those that list it cannot do without."""
    group, required = f"operators/{LOCAL_SEARCH}", LOCAL_SEARCH in algorithm.operators
    if not (required or section(config, group)):
        return []
    if not (required or choice(config, group)):
        raise InputError(f"Choose {group} first. {suggest('', registry.config_files(group))}")
    operator = _operator(config, LOCAL_SEARCH, algorithm, encoding)
    if not set(operator.needs) <= set(problem.offers):
        raise IncompatibleError(f"{group}={operator.name} does not fit problem={problem.name}.")
    if required and operator.name == NO_LOCAL_SEARCH:
        raise IncompatibleError(f"algorithm={algorithm.name} cannot do without {group}.")
    return [operator]


def choose_problem(config: Layer) -> Plugin:
    if not (name := choice(config, "problem")):
        raise InputError(
            "No problem is chosen. Try 'evorun problem=tsp'; see 'evorun list' and 'evorun --help'."
        )
    return registry.find("problem", name)


def choose_plugins(config: Layer, kind: str, favourite: str | None) -> dict[str, Plugin]:
    """By group. Those that the config leaves open get what suits the problem."""
    problem = choose_problem(config)
    # What some problems search depends on their settings.
    problem = problem if len(problem.spaces) == 1 else replace(problem, spaces=[kind])
    algorithm = _algorithm(config, problem, favourite)
    encoding = _encoding(config, problem, algorithm)
    for role in section(config, "operators"):
        if role not in registry.OPERATOR_ROLES:
            raise InputError(
                f"Unknown key operators.{role}. {suggest(role, registry.OPERATOR_ROLES)}"
            )
        if role not in (*algorithm.operators, LOCAL_SEARCH):
            users = [other for other in registry.plugins("algorithm") if role in other.operators]
            raise IncompatibleError(
                f"algorithm={algorithm.name} takes no operators.{role}. These do: {_names(users)}."
            )
    roles = [role for role in algorithm.operators if role != LOCAL_SEARCH]
    operators = [_operator(config, role, algorithm, encoding) for role in roles]
    operators += _local_search(config, problem, algorithm, encoding)
    chosen = {plugin.group: plugin for plugin in (problem, algorithm, encoding, *operators)}
    named = registry.find("algorithm", choice(config, "algorithm") or algorithm.name)
    if not named.wraps:
        return chosen
    if not algorithm.migrates:
        fitting = [other for other in registry.plugins("algorithm") if other.migrates]
        raise IncompatibleError(
            f"algorithm.method={algorithm.name} takes no migrants. These do: {_names(fitting)}."
        )
    return chosen | {"algorithm": named, METHOD: algorithm}
