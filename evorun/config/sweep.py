"""From what the user asked for to the runs that it stands for."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evorun.config.compose import compose
from evorun.config.experiment_file import load_experiment, packaged_experiment
from evorun.config.layers import Layer, layer_of, overlay, section
from evorun.config.overrides import MAX_RUNS, combinations
from evorun.config.plan import Options, Plan
from evorun.config.planning import LoadedProblems, make_plan
from evorun.errors import IncompatibleError, InputError
from evorun.settings import leaves

# These concern the command, not any one run.
SHARED_OPTIONS = ("output", "workers", "report", "fail_fast", "accept_changes", "hydra")


@dataclass(frozen=True)
class Combination:
    """One configuration of a sweep, with the seeds that it is run with."""

    plan: Plan
    # The values that the sweep gave it.
    swept: dict[str, Any]

    @property
    def seeds(self) -> range:
        options = self.plan.options
        return range(options.seed, options.seed + options.repeats)

    @cached_property
    def label(self) -> str:
        provenance = self.plan.provenance(0)
        return f"{provenance.problem}-{provenance.algorithm}"


@dataclass(frozen=True)
class Sweep:
    """All the configurations that one command asks for."""

    combinations: list[Combination]
    # Why each pairing that is left out does not fit.
    incompatible_pairs: list[str]

    @property
    def options(self) -> Options:
        """Only those in SHARED_OPTIONS hold for every combination."""
        return self.combinations[0].plan.options


def _check_whole(planned: list[Combination]) -> None:
    if sum(len(combination.seeds) for combination in planned) > MAX_RUNS:
        raise InputError(f"The sweep has more than the limit of {MAX_RUNS:,} runs.")
    options = [dict(combination.plan.options) for combination in planned]
    for key in SHARED_OPTIONS:
        if len({str(each[key]) for each in options}) > 1:
            raise InputError(f"{key} must be the same for a whole sweep.")
    # The same run twice would pass for two samples.
    counts = Counter((c.plan.fingerprint, c.label, seed) for c in planned for seed in c.seeds)
    (_, label, seed), count = counts.most_common(1)[0]
    if count > 1:
        raise InputError(
            f"The sweep has {label} with seed {seed} more than once. Remove the repeated "
            "value, or space swept seeds at least `repeats` apart."
        )


def _with_files_sweep(base: Layer, overrides: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """A key on the command line takes the place of the file's sweep over it."""
    listed = dict(leaves(section(base, "sweep")))
    for key, values in listed.items():
        if not isinstance(values, list) or not values:
            raise InputError(f"sweep.{key} must be a list of values, as in [a, b].")
    given = {key.replace("/", ".") for key in overrides}
    return {key: values for key, values in listed.items() if key not in given} | overrides


def _layers(from_file: Layer, overrides: dict[str, list[Any]]) -> Iterator[tuple[Layer, Layer]]:
    """Each combination's settings, and those of them that are swept."""
    for preset in overrides.get("experiment", [None]):
        base = overlay(load_experiment(packaged_experiment(preset)) if preset else {}, from_file)
        choices = _with_files_sweep(base, overrides)
        base.pop("sweep", None)
        for values in combinations(choices | {"experiment": [preset]}):
            swept = {key: value for key, value in values.items() if len(choices.get(key, ())) > 1}
            del values["experiment"]
            yield overlay(base, layer_of(values)), swept


def plan_sweep(from_file: Layer, overrides: dict[str, list[Any]]) -> Sweep:
    loaded: LoadedProblems = {}
    planned, incompatible_pairs = [], []
    for layer, swept in _layers(from_file, overrides):
        try:
            plan = make_plan(compose(layer), loaded)
        except IncompatibleError as incompatible:
            incompatible_pairs.append(str(incompatible))
        except InputError as error:
            chosen = [f"{key}={swept[key]}" for key in ("problem", "algorithm") if key in swept]
            raise InputError(f"With {' '.join(chosen)}: {error}" if chosen else error) from error
        else:
            planned.append(Combination(plan, swept))
    incompatible_pairs = list(dict.fromkeys(incompatible_pairs))
    if not planned:
        raise InputError("\n".join(incompatible_pairs))
    _check_whole(planned)
    return Sweep(planned, incompatible_pairs)
