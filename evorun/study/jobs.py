"""Carrying out one planned run, in whichever process has been given it."""

import traceback
from collections.abc import Iterable

import yaml

from evorun.config.compose import compose
from evorun.config.layers import merged
from evorun.config.plan import LoadedProblems, Plan, make_plan
from evorun.engine.run import Monitor, Run, first_line
from evorun.errors import InputError
from evorun.records.folder import config_text, exclusive_use
from evorun.records.sources import save_sources
from evorun.records.study import Member, Summary


class Plans:
    """The plan of each recipe, made when it is first needed unless it is at hand."""

    def __init__(self, ready: Iterable[Plan] = ()) -> None:
        self._known = {plan.fingerprint: plan for plan in ready}
        self._loaded: LoadedProblems = {}

    def of(self, member: Member) -> Plan:
        spec = member.spec
        fingerprint = spec.summary["fingerprint"]
        if fingerprint not in self._known:
            plan = make_plan(compose(yaml.safe_load(spec.config)), self._loaded, member.folder)
            plan = plan.without_imports(but=spec.summary["inputs"])
            if plan.fingerprint != fingerprint:
                raise InputError("an input file or a plug-in has changed since the run was planned")
            self._known[fingerprint] = plan
        return self._known[fingerprint]


def carry_out(member: Member, plans: Plans, cores: int, monitor: Monitor) -> Summary:
    folder, seed = member.folder, member.seed
    member.make_folder()
    with exclusive_use(folder.path):
        # A cluster job that starts again meets the runs that it finished before.
        if (summary := member.summary())["status"] == "completed":
            return summary
        try:
            plan = plans.of(member)
            # A costly objective is loaded from the disk again, in a process of its own.
            if plan.experiment.problem.traits.costly and (edited := plan.edited_sources()):
                raise InputError(f"{edited[0]} has changed since the run was planned")
            save_sources(folder.path, plan.sources)
            run = Run(plan.experiment, seed, plan.provenance(seed), folder, cores)
        except Exception as error:
            folder.log(traceback.format_exc())
            return member.record_failure(first_line(error))
        summary = run.execute(monitor)
        if plan.experiment.problem.traits.costly and (edited := plan.edited_sources()):
            note = f"{edited[0]} was edited during the run, whose scores may be of both versions."
            monitor.note(note)
            folder.write_summary(summary := summary | {"notes": [*summary["notes"], note]})
        if summary["stop_reason"] == "seconds":
            replay = {"termination": {"replay_evaluations": summary["evaluations"]}}
            folder.write_config(config_text(merged(plan.config, replay)), seed)
    return summary


def failure_text(member: Member, summary: Summary) -> str | None:
    if summary["status"] != "failed":
        return None
    cause = summary.get("error", "every evaluation gave NaN or infinity")
    if "error" not in summary and summary["invalid_evaluations"] < summary["evaluations"]:
        cause = "nothing that it found could be given a final score; resume it with a larger budget"
    stop = "\n" if "\n" in cause else ". "
    return f"{member.folder.path} failed: {cause}{stop}See its run.log."
