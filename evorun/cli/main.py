"""The evorun command. Slow imports wait until a command needs them."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from evorun.cli.arguments import COMMANDS, parse_arguments
from evorun.cli.text import say_once
from evorun.errors import InputError, suggest


def _run(words: list[str], options: argparse.Namespace) -> int:
    # Hydra's users type --cfg job.
    words = [word for word in words if not (options.cfg and word == "job")]
    names = [w for w in words if os.path.isfile(w) or not ("=" in w or w.startswith("~"))]  # noqa: PTH113
    if names and not Path(names[0]).is_file():
        looks_like_path = Path(names[0]).suffix or os.sep in names[0]
        hint = "" if looks_like_path else f" {suggest(names[0], COMMANDS)}"
        raise InputError(f"'{names[0]}' is not a file, a command or KEY=VALUE.{hint}")
    if len(names) > 1:
        raise InputError(f"'{names[1]}' is not KEY=VALUE. Quote a path that has spaces in it.")
    from evorun.cli.commands.run import run, show_configs, show_dry_run
    from evorun.config.experiment_file import load_experiment
    from evorun.config.overrides import parse_overrides
    from evorun.config.sweep import plan_sweep

    values = parse_overrides([word for word in words if word not in names], options.multirun)
    sweep = plan_sweep(load_experiment(Path(names[0])) if names else {}, values)
    if options.cfg or options.dry_run:
        (show_configs if options.cfg else show_dry_run)(sweep)
        return 0
    return run(sweep, options.multirun, Path(names[0]) if names else None).status


def _run_subcommand(command: str, words: list[str], options: argparse.Namespace) -> int:
    if command == "report":
        from evorun.cli.commands.report import report

        return report(words)
    if command == "predict":
        from evorun.cli.commands.predict import predict

        return predict(words)
    path, overrides = Path(words[0]), words[1:]
    if any("=" not in word for word in overrides):
        kind, word = ("file", "FILE") if command.startswith("check") else ("folder", "DIR")
        raise InputError(f"Give one {kind}: evorun {command} {word}.")
    if command == "check-plugin":
        from evorun.cli.commands.check_plugin import check_plugin

        return check_plugin(words[0], overrides)
    if command == "resume":
        from evorun.cli.commands.resume import resume

        return resume(path, overrides)
    if command == "verify":
        from evorun.cli.commands.verify import verify

        return verify(path, overrides)
    from evorun.cli.commands.check import check

    return check(path, overrides, options.update, options.junit)


def _dispatch(arguments: Sequence[str]) -> int:
    command, words, options = parse_arguments(arguments)
    if command == "list":
        from evorun.cli.commands.catalogue import show_catalogue

        return show_catalogue(words[0] if words else None)
    from evorun.compiled.timing import announcing_compilation

    with announcing_compilation(say_once):
        return _run_subcommand(command, words, options) if command else _run(words, options)


def run_command(arguments: Sequence[str]) -> int:
    try:
        return _dispatch(arguments)
    except InputError as error:
        print(f"evorun: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (OSError, MemoryError) as error:
        print(f"evorun: {error or 'out of memory'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def main() -> int:
    """`run_command`, in a process that is evorun's own to set up."""
    # A threaded BLAS would ignore `workers`, and its results can depend on the number of cores.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Imports make many lasting objects, and searching them for garbage slows start-up and exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return run_command(sys.argv[1:])
