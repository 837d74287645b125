"""A validated experiment, with its fingerprint and all that a run records of its origin."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from evorun.config.layers import Layer, merged, section
from evorun.config.overrides import MAX_RUNS
from evorun.engine.run import Provenance, waiting_summary
from evorun.engine.search import Experiment
from evorun.records.folder import INCIDENTAL, config_text
from evorun.records.sources import read_sources
from evorun.records.study import RunSpec, Summary
from evorun.registry import short_name
from evorun.settings import Count, InputFile, Settings, Whole, leaves


class Options(Settings):
    """The top level of a config. Each section is validated later, by the class that it sets."""

    problem: Any = None
    algorithm: Any = None
    encoding: Any = None
    operators: Any = None
    termination: Any = None
    schemata: Any = None
    hydra: Any = None
    seed: Whole
    repeats: Annotated[Count, Field(le=MAX_RUNS)]
    workers: Annotated[Count, Field(le=1024)] | None
    initial: InputFile | None
    output: str | None
    data: str
    report: bool
    fail_fast: bool
    accept_changes: bool
    trace: Count | None


@dataclass(frozen=True)
class Plan:
    """A validated experiment with every default resolved, which can be run with any seed."""

    options: Options
    experiment: Experiment
    # Fully resolved, for one run that writes to a new folder, but without its seed.
    config: Layer
    # The files that decide the run, and their checksums, by key.
    files: dict[str, Path]
    inputs: dict[str, str]
    # The user's code, as it was when it was loaded.
    sources: dict[Path, bytes]
    has_users_objective: bool
    setup_seconds: float

    @property
    def complete_config(self) -> Layer:
        """`config` with what config.yaml leaves out. `make_plan` makes this plan again from it."""
        unsaved = {"seed", "data", "fail_fast", "accept_changes", "termination", "schemata"}
        return merged(self.options.model_dump(include=unsaved), self.config)

    def without_imports(self, but: Collection[str] = ()) -> "Plan":
        """A run that did not record the modules that its code imports keeps its fingerprint."""
        kept = {k: v for k, v in self.inputs.items() if ".imports." not in k or k in but}
        return self if kept == self.inputs else replace(self, inputs=kept)

    @cached_property
    def problem_identity(self) -> str:
        return json.dumps(
            [item for item in self._settings.items() if item[0].startswith("problem")]
        )

    def has_problem(self, settings: Layer, summary: Summary) -> bool:
        """Whether a run with this `problem` section and this summary had the same problem."""
        theirs = dict(leaves(settings, "problem.")) | summary["inputs"]
        shared = (key for key in theirs if key.startswith("problem.") and key not in INCIDENTAL)
        return all(self._settings.get(key) == theirs[key] for key in shared)

    def edited_sources(self) -> list[Path]:
        now = read_sources(self.sources)
        return [path for path, content in self.sources.items() if now.get(path) != content]

    @cached_property
    def _settings(self) -> dict[str, Any]:
        """All that decides a run's outcome. A file counts by its contents, not by its place."""
        settings = {key: value for key, value in leaves(self.config) if key not in INCIDENTAL}
        # The order of a user's variables is the order of the genes.
        if variables := section(self.config, "problem").get("variables"):
            settings["problem.variables"] = list(variables)
        return settings | self.inputs

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self._settings, sort_keys=True).encode()).hexdigest()[:20]

    def provenance(self, seed: int) -> Provenance:
        fixed = {k: v for k, v in self._settings.items() if not k.startswith("termination.")}
        return Provenance(
            problem=short_name(self.config["problem"]["name"]),
            algorithm=short_name(self.config["algorithm"]["name"]),
            inputs=self.inputs,
            identity=fixed | {"seed": seed},
            fingerprint=self.fingerprint,
            setup_seconds=self.setup_seconds,
        )

    @property
    def notes(self) -> list[str]:
        return [*self.experiment.problem.notes(), *self.experiment.notes]

    def spec(self, swept: dict[str, Any]) -> RunSpec:
        summary = waiting_summary(self.experiment, 0, self.provenance(0))
        return RunSpec(swept, config_text(self.config), summary)
