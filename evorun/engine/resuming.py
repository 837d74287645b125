"""Putting a checkpoint back into a search, whichever release wrote it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from evorun.engine.noisy_search import search_for
from evorun.engine.search import Experiment, Search
from evorun.errors import InputError
from evorun.records.checkpoint import Checkpoint, LayoutError, read_checkpoint
from evorun.records.folder import RunFolder
from evorun.records.migrations import method_has_changed, migrated

# The paths of what belongs to the method, and not to the engine.
_METHOD = ("batch.", "population.", "ask.", "tell.", "observe.")


def _best_saved(saved: dict[str, Any], room: int) -> Any:
    """The best ever seen, and then the population in order."""
    group = "population" if "population.size" in saved else "batch"
    size = saved[f"{group}.size"]
    order = np.lexsort((saved[f"{group}.costs"][:size, 0], saved[f"{group}.violations"][:size]))
    costs = saved["run_state.best.costs"]
    has_best = costs.shape[1] == 1 and saved["run_state.best.violations"][0] < np.inf
    best = saved["run_state.best.genomes"][: int(has_best)]
    rows = {row.tobytes(): row for row in (*best, *saved[f"{group}.genomes"][order])}
    return np.array(list(rows.values()), best.dtype).reshape(-1, best.shape[1])[:room]


def _with_new_method(search: Search, saved: dict[str, Any]) -> Search:
    experiment = search.experiment
    initial = _best_saved(saved, experiment.algorithm.starting_size)
    if initial.shape[1] != experiment.initial.shape[1]:
        raise LayoutError("its genomes have another length")
    search = search_for(replace(experiment, initial=initial), search.seed, search.cores)
    fresh = search.saved_state()
    kept = {path: saved[path] for path in fresh.keys() & saved if not path.startswith(_METHOD)}
    search.restore(fresh | kept)
    search.run_state.pending = search.run_state.converged = False
    return search


def resumed(search: Search, checkpoint: Checkpoint) -> Search:
    """This search, or a new one that starts from the saved population if the method has changed."""
    saved = migrated(checkpoint).state
    if method_has_changed(checkpoint):
        search = _with_new_method(search, saved)
    else:
        search.restore(saved)
    search.catch_up()
    return search


@contextmanager
def refusing_other_layouts(path: Path) -> Iterator[None]:
    try:
        yield
    except LayoutError as error:
        raise InputError(
            f"{path} is sound, but does not fit this run as it is now planned ({error}). "
            "It is kept. Resume it with the version of evorun that wrote it."
        ) from error


def require_usable_checkpoint(experiment: Experiment, seed: int, folder: RunFolder) -> None:
    """So that a resume can be refused before it changes anything. Damage is the run's to report."""
    with suppress(ValueError), refusing_other_layouts(path := folder.checkpoints[0]):
        checkpoint = read_checkpoint(path)
        resumed(search_for(experiment, seed), checkpoint)
