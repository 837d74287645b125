import re
import subprocess
import sys
from pathlib import Path

import pytest

import evorun as package
from evorun import registry
from evorun.cli.arguments import COMMANDS, parse_arguments
from tests.helpers import in_new_process


def widest(text):
    return max(map(len, text.splitlines()))


def test_help_and_version(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    shown = in_new_process("--help", tmp_path).out
    assert "evorun problem=tsp" in shown
    assert all(re.search(rf"^ +{name}\s", shown, re.MULTILINE) for name in COMMANDS)
    assert widest(shown) <= 80
    assert in_new_process("--version", tmp_path).out == f"evorun {package.__version__}\n"


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "evorun", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True).stderr
    assert not re.search("numpy|numba|hydra|pydantic|yaml", imported)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_its_own_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        parse_arguments([name, "--help"])
    shown = capsys.readouterr().out
    assert shown.startswith(f"usage: evorun {name} ")
    assert ("--junit" in shown, "--dry-run" in shown) == (name == "check", False)


@pytest.mark.parametrize(
    ("line", "command", "words"),
    [
        ("a=1 -m e.yaml -n b=2", None, "a=1 e.yaml b=2"),
        ("seed=1 list", None, "seed=1 list"),
        ("--junit list check --update c.yaml a=1", "check", "c.yaml a=1"),
        ("check c.yaml a=1 --junit=j.xml b=2", "check", "c.yaml a=1 b=2"),
        ("-m resume run a=1", "resume", "run a=1"),
        ("report target=1 a b", "report", "target=1 a b"),
        ("predict run t.csv", "predict", "run t.csv"),
        ("check-plugin jade.py:Jade a=1", "check-plugin", "jade.py:Jade a=1"),
        ("list", "list", ""),
    ],
)
def test_options_and_words_come_in_any_order(line, command, words):
    assert parse_arguments(line.split())[:2] == (command, words.split())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("resume", "required: DIR. See 'evorun resume --help'"),
        ("predict run", "required: FILE"),
        ("verify a b", "Give one folder"),
        ("check-plugin a.py b.py", "Give one file"),
        ("report target=1", "Give one folder or more"),
        ("resume run --dry-run", "takes neither"),
        ("problem=sphere --update", "belong to 'evorun check'"),
        ("list dee", "Did you mean de"),
    ],
)
def test_a_bad_command_line_is_refused(evorun, line, message):
    evorun(line).assert_refused(message)
    assert list(Path().iterdir()) == []


def test_list_names_every_plugin_within_a_terminals_width(evorun):
    listing = evorun("list").out
    assert (widest(listing) <= 80, listing.count("\n") < 100) == (True, True)
    for group in (*registry.GROUPS, "experiment"):
        described = evorun(f"list {group}").out
        assert widest(described) <= 80
        for name in registry.config_files(group):
            assert re.search(rf" {name}[,\n]", listing)
            assert f"\n  {name} " in described


def test_list_shows_the_methods_made_for_a_problem_and_its_name_the_rest(evorun):
    made_for_it = re.search(r"\n  tsp\n +(.*)", evorun("list").out)[1].split(", ")
    assert (made_for_it[0], "mmas" in made_for_it) == ("eax (default)", True)
    assert not {"de", "ga"} & {*made_for_it}
    shown = evorun("list tsp").out
    assert all(part in shown for part in (" de,", "cities: 50"))
    assert widest(shown) <= 80
    assert "crossover_rate: 0.9" in evorun("list de").out
