import re
import shlex
import shutil

import pytest

from evorun import registry
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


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
    manual = "".join(page.read_text() for page in PAGES)
    names = registry.config_files(group)
    assert [name for name in names if not re.search(f"[`=]{name}`", manual)] == []
