"""Executing one planned run, in whichever process has been given it."""

import traceback
from collections.abc import Iterable
from pathlib import Path

from evorun.config.layers import merged
from evorun.config.plan import Plan
from evorun.config.planning import LoadedProblems, make_plan
from evorun.engine.run import Monitor, Run, first_line
from evorun.errors import InputError
from evorun.records.folder import config_text, exclusive_use
from evorun.records.sources import save_sources
from evorun.records.study import PlannedRun, Summary


class PlanCache:
    """Plans by fingerprint. In a new process, each is made from its settings at its first use."""

    def __init__(self, plans: Iterable[Plan] = ()) -> None:
        self._plans = {plan.fingerprint: plan for plan in plans}
        self._configs = {key: plan.complete_config for key, plan in self._plans.items()}
        self._loaded: LoadedProblems = {}

    def for_another_process(self, runs: Iterable[PlannedRun]) -> "PlanCache":
        """Only these runs' settings, since a plan holds loaded code that cannot be pickled."""
        copy = PlanCache()
        copy._configs = {run.spec.fingerprint: self._configs[run.spec.fingerprint] for run in runs}
        return copy

    def of(self, run: PlannedRun) -> Plan:
        if (fingerprint := run.spec.fingerprint) not in self._plans:
            plan = make_plan(self._configs[fingerprint], self._loaded, run.folder)
            plan = plan.without_imports(but=run.spec.summary["inputs"])
            if plan.fingerprint != fingerprint:
                raise InputError("an input file or a plug-in has changed since the run was planned")
            self._plans[fingerprint] = plan
        return self._plans[fingerprint]


def _edits_that_count(plan: Plan, cores: int) -> list[Path]:
    """Code that runs in this process was loaded with the plan, and later edits do not reach it."""
    traits = plan.experiment.problem.traits
    is_reloaded = traits.reloads_code or (traits.uses_workers and cores > 1)
    return plan.edited_sources() if is_reloaded else []


def execute_run(planned: PlannedRun, plans: PlanCache, cores: int, monitor: Monitor) -> Summary:
    folder, seed = planned.folder, planned.seed
    planned.make_folder()
    with exclusive_use(folder.path):
        # A cluster job that starts again meets the runs that it finished before.
        if (summary := planned.summary())["status"] == "completed":
            return summary
        try:
            plan = plans.of(planned)
            if edited := _edits_that_count(plan, cores):
                raise InputError(f"{edited[0]} has changed since the run was planned")
            save_sources(folder.path, plan.sources)
            run = Run(plan.experiment, seed, plan.provenance(seed), folder, cores)
        except Exception as error:
            folder.log(traceback.format_exc())
            return planned.record_failure(first_line(error))
        summary = run.execute(monitor)
        if edited := _edits_that_count(plan, cores):
            note = f"{edited[0]} was edited during the run, whose scores may be of both versions."
            monitor.note(note)
            folder.write_summary(summary := summary | {"notes": [*summary["notes"], note]})
        if summary["status"] == "completed" and (stops := run.search.replay_evaluations):
            replay = {"termination": {"replay_evaluations": stops}}
            folder.write_config(config_text(merged(plan.config, replay)), seed)
    return summary


def failure_text(planned: PlannedRun, summary: Summary) -> str | None:
    if summary["status"] != "failed":
        return None
    cause = summary.get("error", "every evaluation gave NaN or infinity")
    if "error" not in summary and summary["invalid_evaluations"] < summary["evaluations"]:
        cause = "nothing that it found could be given a final score; resume it with a larger budget"
    stop = "\n" if "\n" in cause else ". "
    return f"{planned.folder.path} failed: {cause}{stop}See its run.log."
