import os
import shutil
import tomllib
from pathlib import Path

import pytest
from hypothesis import settings

from evorun.cli.main import run_command
from tests.helpers import ROOT, Outcome

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("EVORUN_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"the reference data is not at {folder}; set EVORUN_DATA")
    return folder


@pytest.fixture
def evorun(tmp_path, monkeypatch, capsys):
    """The command, in this process and in an empty folder. Words are split unless in a list."""
    monkeypatch.chdir(tmp_path)

    def call(words, *literal):
        capsys.readouterr()
        status = run_command([*words.split(), *map(str, literal)])
        out, err = capsys.readouterr()
        return Outcome.of(status, out, err)

    return call


@pytest.fixture(scope="session")
def with_plugins(tmp_path_factory):
    """An environment in which the example plug-in and the awkward problems are installed."""
    site = tmp_path_factory.mktemp("site")
    example = ROOT / "examples" / "plugin"
    shutil.copytree(example / "evorun_example", site / "evorun_example")
    shutil.copytree(ROOT / "tests" / "fixtures" / "awkward", site / "awkward")
    project = tomllib.loads((example / "pyproject.toml").read_text())["project"]
    entries = project["entry-points"]["evorun.plugins"] | {"awkward": "awkward"}
    info = site / "plugins-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: plugins\nVersion: 1.0\n")
    lines = [f"{name} = {package}" for name, package in entries.items()]
    (info / "entry_points.txt").write_text("\n".join(["[evorun.plugins]", *lines]))
    return os.environ | {"PYTHONPATH": str(site)}
