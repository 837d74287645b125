"""The command line's grammar and help. It imports nothing slow."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import evorun
from evorun.errors import InputError

DESCRIPTION = """\
evorun runs experiments in evolutionary computation. Without a COMMAND, it runs
the experiment that FILE and the KEY=VALUE words describe, in any order."""
EPILOG = """\
examples:
  evorun problem=tsp problem.file=berlin52.tsp
  evorun problem=rastrigin algorithm=de termination.evaluations=3e5
  evorun problem=onemax operators/crossover=one_point algorithm.population=50
  evorun problem=regression problem.file=data.csv problem.target=y
  evorun my_experiment.yaml seed=3
  evorun -m algorithm=de,ga problem=ackley,rastrigin repeats=30 output=study
  evorun resume study termination.evaluations=1e6

keys (only problem is needed):
  problem, algorithm, encoding, operators/selection, operators/crossover,
  operators/mutation, operators/local_search
                  choose one, then set its settings: algorithm.population=50
  termination.evaluations, .generations, .seconds, .target, .stagnation,
  .tolerance      the first criterion that is met stops the run
  seed, repeats   runs use seed, seed + 1, ...
  workers         cores to use (default: all); results never depend on it
  initial         a file of starting solutions, one a line
  output          the folder (default: a new one under outputs/); a study that
                  is already there gets the runs that it lacks
  accept_changes  true builds on earlier results, though the objective or your
                  code has changed
  fail_fast       true stops a study at its first failed run
  hydra/launcher  joblib, submitit_local or submitit_slurm, with
                  hydra.launcher.KEY=VALUE
  schemata.patterns, .positions, .building_blocks
                  the schemata to follow, on bits or trees
  trace           a generation whose breeding is explained step by step
  report          false skips the HTML report and pictures

exit status: 0 done; 1 a run, check or verification failed; 2 bad input;
             130 or 143 interrupted"""


class _Positional(NamedTuple):
    name: str
    help: str
    nargs: str | None = None


class _Command(NamedTuple):
    help: str
    details: str
    positionals: tuple[_Positional, ...]
    options: tuple[str, ...] = ()


def _settings(help: str) -> _Positional:
    return _Positional("KEY=VALUE", help, "*")


RUN_OR_STUDY = _Positional("DIR", "the folder of a run or a study")
COMMANDS = {
    "list": _Command(
        "show what can be chosen, or the settings of one choice",
        "With no NAME, it shows every problem with its default algorithm and those made for it, "
        "and the names of all other choices.",
        (_Positional("NAME", "a choice, such as tsp or de, or a group, such as algorithm", "?"),),
    ),
    "resume": _Command(
        "continue a run or study, or give it a larger budget",
        "Each run goes on from its checkpoint, exactly as if it had never stopped. A budget "
        "counts from the start of the run.",
        (
            RUN_OR_STUDY,
            _settings(
                "termination.KEY, workers, report, fail_fast, accept_changes, hydra/launcher, "
                "or the new place of an input file"
            ),
        ),
    ),
    "verify": _Command(
        "score the saved best solution again",
        "The exit status is 1 unless the score and the input files agree with the run's records.",
        (RUN_OR_STUDY, _settings("the new place of an input file, as in problem.file=PATH")),
    ),
    "predict": _Command(
        "print a table with the predictions of a saved model",
        "The table is printed as CSV, with a last column named prediction.",
        (
            _Positional("DIR", "the folder of a run of a learning task, or its model.json"),
            _Positional("FILE", "the table"),
            _settings("how FILE is read: problem.types, .sheet, .header and .ignore"),
        ),
    ),
    "report": _Command(
        "write the HTML report, with its tables and figures",
        "The page is report/index.html, in the first DIR unless output=DIR is given.",
        (
            _Positional("DIR", "runs, studies, or folders that hold either", "+"),
            _settings("target=FITNESS, which counts as success, and output=DIR"),
        ),
    ),
    "check": _Command(
        "run a file's experiments, and fail on a regression",
        "The exit status is 1 unless every experiment reaches its threshold or baseline.",
        (_Positional("FILE", "a YAML file of checks"), _settings("settings for every check")),
        ("--update", "--junit"),
    ),
    "check-plugin": _Command(
        "hold an algorithm or operator in a file to the contract that the built-in ones keep",
        "The exit status is 1 if the plug-in breaks the contract.",
        (
            _Positional("FILE.py[:CLASS]", "the plug-in; name its class if the file has several"),
            _settings("settings for the runs that test it"),
        ),
    ),
}
RUN_POSITIONALS = (
    _Positional("FILE", "an experiment file, or the config.yaml of a run", "?"),
    _settings("settings, which override those of the file"),
)
RUN_OPTIONS = ("--multirun", "--cfg", "--dry-run", "--version")


class Arguments(NamedTuple):
    """A parsed command line."""

    # None for the bare form, which runs an experiment.
    command: str | None
    # The positional arguments in order. Only the disk can tell a path with = in it from a setting.
    words: list[str]
    options: argparse.Namespace


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def _add_arguments(
    parser: argparse.ArgumentParser, positionals: Sequence[_Positional], options: Sequence[str]
) -> None:
    """Every parser knows every option, so that a stray one can be told where it belongs."""
    for name, help, nargs in positionals:
        parser.add_argument(name, help=help, nargs=nargs or 1, default=[])

    def add(*flags: str, help: str, action: str = "store_true", **more: Any) -> None:
        shown = help if flags[-1] in options else argparse.SUPPRESS
        parser.add_argument(*flags, help=shown, action=action, **more)

    add("-m", "--multirun", help="sweep over A,B,C, range(1,10), choice(A,B) or glob(*)")
    add("-c", "--cfg", help="print the resolved config, and run nothing")
    add("-n", "--dry-run", help="show how the files are read, count the work, and run nothing")
    add("--update", help="record the baselines")
    add("--junit", help="write the results as JUnit XML", action="store", type=Path, metavar="XML")
    version = f"evorun {evorun.__version__}"
    add("--version", help="print the version", action="version", version=version)


def _run_parser() -> _Parser:
    parser = _Parser(
        prog="evorun",
        description=DESCRIPTION,
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    _add_arguments(parser, RUN_POSITIONALS, RUN_OPTIONS)
    return parser


def _add_commands(parser: _Parser) -> dict[str, _Parser]:
    bare_usage = parser.format_usage().partition(": ")[2]
    parser.usage = f"{bare_usage}       %(prog)s COMMAND ..."
    subparsers = parser.add_subparsers(
        title="commands", metavar="COMMAND", prog="evorun", help="each has its own --help"
    )
    for name, command in COMMANDS.items():
        description = f"{command.help[0].upper()}{command.help[1:]}. {command.details}"
        own = subparsers.add_parser(
            name, help=command.help, description=description, allow_abbrev=False
        )
        _add_arguments(own, command.positionals, command.options)
    return dict(subparsers.choices)


def _command_in(arguments: list[str]) -> tuple[str | None, list[str]]:
    """argparse cannot mix options and words freely around a sub-command, so it is taken out."""
    for at, word in enumerate(arguments):
        if not word.startswith("-") and arguments[at - 1 : at] != ["--junit"]:
            if word in COMMANDS:
                return word, arguments[:at] + arguments[at + 1 :]
            break
    return None, arguments


def _refuse_stray_options(command: str | None, options: argparse.Namespace) -> None:
    if command != "check" and (options.update or options.junit):
        raise InputError("--update and --junit belong to 'evorun check'.")
    if command and (options.dry_run or options.cfg):
        raise InputError(f"'evorun {command}' takes neither --dry-run nor --cfg.")


def parse_arguments(arguments: Sequence[str]) -> Arguments:
    """Prints the help or the version and exits, if that is asked for."""
    parser, (command, rest) = _run_parser(), _command_in(list(arguments))
    if command:
        parser = _add_commands(parser)[command]
    elif {"-h", "--help"} & {*rest}:
        _add_commands(parser)
        parser.parse_args(["--help"])
    options = parser.parse_intermixed_args(rest)
    _refuse_stray_options(command, options)
    words: list[str] = []
    for name, *_ in COMMANDS[command].positionals if command else RUN_POSITIONALS:
        given = vars(options)[name]
        words += [given] if isinstance(given, str) else given
    return Arguments(command, words, options)
