"""hydra/launcher: where the runs of a study are carried out."""

import os
from dataclasses import dataclass, field
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from evorun.config.layers import Layer
from evorun.errors import InputError, suggest
from evorun.settings import leaves

ON_THIS_MACHINE = ("basic", "joblib")
THROUGH_SUBMITIT = ("submitit_local", "submitit_slurm")
# Hydra's default is not to queue a job again, since most programs keep no checkpoints.
SUBMITIT_DEFAULTS = {"submitit_folder": "", "name": "evorun", "max_num_timeout": 20}


@dataclass(frozen=True)
class Launcher:
    """Where runs are executed: in worker processes on this machine, or as cluster jobs."""

    # submitit's name for the cluster. None for evorun's own workers.
    cluster: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    workers: int | None = None


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def _on_this_machine(kind: str, given: Layer) -> Launcher:
    count = given.pop("n_jobs", None) if kind == "joblib" else None
    for key in given:
        takes = "only n_jobs" if kind == "joblib" else "no settings; choose another hydra/launcher"
        raise InputError(f"Unknown key hydra.launcher.{key}: {kind} takes {takes}.")
    if count is None:
        return Launcher()
    if not isinstance(count, int) or not 0 < abs(count) <= 1024:
        raise InputError(f"hydra.launcher.n_jobs={count}: give 1 to 1024, or -1 for all cores.")
    return Launcher(workers=count if count > 0 else max(1, usable_cores() + 1 + count))


def _through_submitit(kind: str, given: Layer) -> Launcher:
    try:
        from hydra_plugins.hydra_submitit_launcher.config import LocalQueueConf, SlurmQueueConf
    except ImportError as error:
        raise InputError(
            f"hydra/launcher={kind} needs the cluster extra. In evorun's folder, run: "
            "pip install '.[cluster]'"
        ) from error
    cluster = kind.removeprefix("submitit_")
    schema = OmegaConf.structured(SlurmQueueConf if cluster == "slurm" else LocalQueueConf)
    known = set(map(str, schema)) - {"_target_"}
    for key in given.keys() - known:
        raise InputError(f"Unknown key hydra.launcher.{key}. {suggest(key, known)}")
    for key, value in leaves(given):
        if isinstance(value, str) and (not value.isprintable() or "${" in value):
            raise InputError(f"hydra.launcher.{key} must be one line of plain text.")
    defaults = {key: value for key, value in SUBMITIT_DEFAULTS.items() if key in known}
    try:
        settings: Any = OmegaConf.to_container(OmegaConf.merge(schema, defaults, given))
    except OmegaConfBaseException as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"hydra.launcher.{error.full_key}: {reason}.") from error
    if settings["nodes"] * settings["tasks_per_node"] != 1:
        raise InputError(
            "A job is one task on one node. For more, set hydra.launcher.cpus_per_task."
        )
    return Launcher(cluster, {key: settings[key] for key in known})


def choose_launcher(hydra: Layer | None) -> Launcher:
    given = dict((hydra or {}).get("launcher") or {})
    kind = str(given.pop("kind", None) or "basic")
    if kind in ON_THIS_MACHINE:
        return _on_this_machine(kind, given)
    if kind in THROUGH_SUBMITIT:
        return _through_submitit(kind, given)
    hint = suggest(kind, (*ON_THIS_MACHINE, *THROUGH_SUBMITIT))
    raise InputError(f"Unknown hydra/launcher '{kind}'. {hint}")
