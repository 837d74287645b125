"""A checkpoint file: arrays, and one JSON text for the rest. Nothing in it is pickled."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evorun.records.files import FORMAT

# Of the state within a checkpoint. Any change to it needs a step in `migrations`.
LAYOUT = 2


class LayoutError(Exception):
    """A checkpoint is sound, but holds another kind of state than the run has."""


@dataclass(frozen=True)
class Checkpoint:
    """All that a run needs to go on from one point."""

    state: dict[str, Any]
    seconds: float
    # The length of each log at this point, in bytes.
    log_sizes: dict[str, int]
    # The settings that the state depends on.
    identity: dict[str, Any]
    layout: int = LAYOUT


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    arrays: dict[str, Any] = {}
    numbers = {}
    for name, value in checkpoint.state.items():
        if isinstance(value, np.ndarray):
            arrays[name] = value
        else:
            numbers[name] = value
    record = json.dumps(vars(checkpoint) | {"format": FORMAT, "state": numbers}, default=int)
    with path.open("wb") as file:
        np.savez(file, record=np.frombuffer(record.encode(), np.uint8), **arrays)


def read_checkpoint(path: Path) -> Checkpoint:
    """Raises ValueError if the file is damaged, and LayoutError if a later version wrote it."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        record = json.loads(arrays.pop("record").tobytes())
        layout = record.get("layout", 1)
        if record["format"] != FORMAT or layout not in range(1, LAYOUT + 1):
            raise LayoutError("a later version of evorun wrote it")
        state = record["state"] | arrays
        return Checkpoint(state, record["seconds"], record["log_sizes"], record["identity"], layout)
    except (zipfile.BadZipFile, EOFError, KeyError, OSError, RuntimeError) as error:
        raise ValueError(f"it is damaged: {error}") from error
