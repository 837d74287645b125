"""evorun.run: the command, as a function."""

import signal
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from evorun.analysis.frames import Results, load
from evorun.cli.commands import run as command
from evorun.config.experiment_file import load_experiment
from evorun.config.layers import DEPENDS_ON, is_path_key
from evorun.config.overrides import parse_overrides
from evorun.config.sweep import plan_sweep
from evorun.errors import InputError
from evorun.records.folder import literal


def plain(key: str, value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: plain(f"{key}.{name}", item) for name, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return [plain(key, item) for item in value]
    if isinstance(value, PathLike) or (isinstance(value, str) and is_path_key(key)):
        return literal(fspath(value))
    return value.item() if isinstance(value, np.generic) else value


def run(*words: str | PathLike[str] | Mapping[str, Any], **settings: Any) -> Results:
    """Run an experiment or a sweep, and return what `evorun.load` gives for its folder.

    Each word is an experiment file, a KEY=VALUE as on the command line, or a mapping of settings.
    Keywords are settings too. A list that is given directly for a key is swept over.
    Bad input raises `evorun.InputError`. A failed run has the status "failed" in `.runs`.
    """
    files = []
    overrides: dict[str, list[Any]] = {}
    for word in (*words, settings):
        if isinstance(word, Mapping):
            given = {key: plain(key, value) for key, value in word.items()}
            # These files are one setting, and no sweep.
            given |= {DEPENDS_ON: [given[DEPENDS_ON]]} if DEPENDS_ON in given else {}
            overrides |= {k: v if isinstance(v, list) else [v] for k, v in given.items()}
        elif isinstance(word, str) and "=" in word and not Path(word[:255]).is_file():
            overrides |= parse_overrides([word], multirun=True)
        else:
            files.append(Path(word))
    if len(files) > 1:
        raise InputError(f"'{files[1]}' is not KEY=VALUE, and there can be only one file.")
    for key in [key for key, values in overrides.items() if not values]:
        raise InputError(f"{key} has no values to sweep over.")
    sweep = plan_sweep(load_experiment(files[0]) if files else {}, overrides)
    outcome = command.run(sweep, multirun=False, file=files[0] if files else None)
    if outcome.status > 128:
        # The checkpoints are written, so the signal can now have its usual effect.
        signal.raise_signal(outcome.status - 128)
    return load(outcome.path)
