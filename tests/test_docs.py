import re
import shlex
import shutil

import pytest

from evorun import registry
from evorun.config.plan import Options
from evorun.engine.run_state import Termination
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "".join(page.read_text() for page in PAGES)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_run_and_links_lead_somewhere(evorun, page):
    shutil.copytree(ROOT / "examples", "examples")
    text = page.read_text()
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        for line in block.splitlines():
            assert evorun("", *shlex.split(line, comments=True)[1:]).status == 0, line
    for block in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(block, {})
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize("group", registry.GROUPS)
def test_every_plugin_is_in_the_manual(group):
    names = registry.config_files(group)
    assert [name for name in names if not re.search(f"[`=]{name}`", MANUAL)] == []


def first_column(heading):
    """The names in the first column of every table with this heading."""
    tables = re.findall(rf"^\| {re.escape(heading)} \|.*\n((?:\|.*\n)+)", MANUAL, re.MULTILINE)
    cells = (row.split("|")[1] for table in tables for row in table.splitlines())
    return {name for cell in cells for name in re.findall(r"`(\w+)", cell)}


@pytest.mark.parametrize("group", registry.GROUPS)
def test_the_manual_names_only_what_is_registered(group):
    dotted = group.replace("/", ".")
    chosen = first_column(f"`{group}=`") | set(re.findall(f"`{group}=([a-z_0-9]+)`", MANUAL))
    example = {path.stem for path in ROOT.glob(f"examples/plugin/*/{group}/*.yaml")}
    assert chosen - registry.config_files(group).keys() - example == set()
    keys = first_column(f"`{dotted}.`") | set(re.findall(rf"`{dotted}\.([a-z_]+)", MANUAL))
    known = {key for plugin in registry.plugins(group) for key in plugin.load().model_fields}
    assert keys - known == set()


def test_the_tables_of_keys_are_complete():
    assert first_column("`termination.`") == Termination.model_fields.keys() - {
        "replay_evaluations"
    }
    assert first_column("Key") >= Options.model_fields.keys() - {"termination"}
