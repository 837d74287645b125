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
from typing import NoReturn

import evorun
from evorun.cli.text import say_once
from evorun.errors import InputError, suggest

COMMANDS = ("list", "resume", "verify", "predict", "report", "check")
HELP = """\
evorun runs experiments in evolutionary computation.

usage:
  evorun [FILE.yaml] KEY=VALUE ...   run one experiment
  evorun -m KEY=A,B ...              run every combination
  evorun resume DIR [KEY=VALUE ...]  continue a run or study, or give it a larger budget
  evorun verify DIR                  score the saved best again
  evorun predict DIR FILE            print the table with the model's predictions; it takes
                                     problem.types, .sheet, .header and .ignore for that file
  evorun report DIR ...              write the HTML report, tables and figures; it takes
                                     target=FITNESS for success, and output=DIR
  evorun check FILE [KEY=VALUE ...]  run the file's experiments, and fail on a regression
  evorun list [NAME]                 what can be chosen, or the settings of one choice

examples:
  evorun problem=tsp problem.file=berlin52.tsp
  evorun problem=rastrigin problem.dimension=30 algorithm=de termination.evaluations=3e5
  evorun problem=onemax algorithm=ga operators/crossover=one_point operators.mutation.rate=0.01
  evorun problem=regression problem.file=data.csv problem.target=y
  evorun my_experiment.yaml seed=3
  evorun -m algorithm=de,ga,sa problem=ackley,rastrigin repeats=30 output=outputs/study
  evorun resume outputs/study termination.evaluations=1e6

keys (only problem is needed):
  problem, algorithm, encoding, operators/selection, operators/crossover, operators/mutation,
  operators/local_search
                 choose one, then set its settings as in algorithm.population=50
  termination.evaluations, .generations, .seconds, .target, .stagnation, .tolerance
                 the first to fire stops the run
  seed, repeats  runs use seed, seed + 1, ...
  workers        cores to use (default: all); results never depend on it
  initial        a file of starting solutions, one a line
  output         the folder (default: a new one under outputs/); a study there gets what it lacks
  accept_changes true builds on earlier results, though the objective or your code has changed
  fail_fast      true stops a study at its first failed run
  hydra/launcher joblib, submitit_local or submitit_slurm, with hydra.launcher.KEY=VALUE
  schemata.patterns, .positions, .building_blocks
                 the schemata to follow, on bits or trees
  trace          a generation whose breeding is explained step by step
  report         false skips the HTML report and pictures

options:
  -m, --multirun  sweep over A,B,C, range(1,10), choice(A,B) or glob(*)
  -c, --cfg       print the resolved config, and run nothing
  -n, --dry-run   show how the files are read, count the work, and run nothing
  --update        with check: record the baselines
  --junit FILE    with check: write JUnit XML
  -h, --help      print this
  --version       print the version

exit status: 0 done; 1 a run, check or verification failed; 2 bad input; 130, 143 interrupted
"""


class _Parser(argparse.ArgumentParser):
    def format_help(self) -> str:
        return HELP

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See 'evorun --help'.")


def _run(names: list[str], overrides: list[str], options: argparse.Namespace) -> int:
    if names and not Path(names[0]).is_file():
        looks_like_path = Path(names[0]).suffix or os.sep in names[0]
        hint = "" if looks_like_path else f" {suggest(names[0], COMMANDS)}"
        raise InputError(f"'{names[0]}' is not a file, a command or KEY=VALUE.{hint}")
    if len(names) > 1:
        raise InputError(f"'{names[1]}' is not KEY=VALUE. Quote a path that has spaces in it.")
    from evorun.cli.commands.run import count_work, run, show_configs
    from evorun.config.experiment_file import load_experiment
    from evorun.config.overrides import parse_overrides
    from evorun.config.sweep import plan_sweep

    values = parse_overrides(overrides, options.multirun)
    sweep = plan_sweep(load_experiment(Path(names[0])) if names else {}, values)
    if options.cfg or options.dry_run:
        (show_configs if options.cfg else count_work)(sweep)
        return 0
    return run(sweep, options.multirun, Path(names[0]) if names else None).status


def _on_path(command: str, words: list[str], options: argparse.Namespace) -> int:
    if command == "report":
        from evorun.cli.commands.report import report

        return report(words)
    if command == "predict":
        from evorun.cli.commands.predict import predict

        return predict(words)
    if not words or any("=" not in word for word in words[1:]):
        kind, word = ("file", "FILE") if command == "check" else ("folder", "DIR")
        raise InputError(f"Give one {kind}: evorun {command} {word}.")
    path, overrides = Path(words[0]), words[1:]
    if command == "resume":
        from evorun.cli.commands.resume import resume

        return resume(path, overrides)
    if command == "verify":
        from evorun.cli.commands.verify import verify

        return verify(path, overrides)
    from evorun.cli.commands.check import check

    return check(path, overrides, options.update, options.junit)


def _refuse_stray_options(command: str | None, options: argparse.Namespace) -> None:
    if command != "check" and (options.update or options.junit):
        raise InputError("--update and --junit belong to 'evorun check'.")
    if command and (options.dry_run or options.cfg):
        raise InputError(f"'evorun {command}' takes neither --dry-run nor --cfg.")


def _dispatch(arguments: Sequence[str]) -> int:
    parser = _Parser(prog="evorun", allow_abbrev=False)
    parser.add_argument("words", nargs="*")
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-c", "--cfg", action="store_true")
    parser.add_argument("-n", "--dry-run", action="store_true")
    parser.add_argument("--update", action="store_true")
    parser.add_argument("--junit", type=Path)
    parser.add_argument("--version", action="version", version=f"evorun {evorun.__version__}")
    options = parser.parse_intermixed_args(arguments)
    words: list[str] = options.words
    command = words[0] if words and words[0] in COMMANDS else None
    _refuse_stray_options(command, options)
    if command == "list":
        from evorun.cli.commands.catalogue import show_catalogue

        return show_catalogue(" ".join(words[1:]) or None)
    from evorun.compiled.timing import announcing_compilation

    with announcing_compilation(say_once):
        if command:
            return _on_path(command, words[1:], options)
        # Hydra's users type --cfg job.
        words = [word for word in words if not (options.cfg and word == "job")]
        names = [w for w in words if os.path.isfile(w) or not ("=" in w or w.startswith("~"))]  # noqa: PTH113
        return _run(names, [word for word in words if word not in names], options)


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
