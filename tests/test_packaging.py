import os
import shutil
import subprocess
import sys
import zipfile

from tests.helpers import ROOT, in_new_process

FOLDERS = {"evorun": "evorun", "conf": "evorun/conf", "problems": "evorun/problems"}


def test_a_clean_wheel_holds_every_file_and_runs_elsewhere(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        f"{installed}/{path.relative_to(source / folder)}"
        for folder, installed in FOLDERS.items()
        for path in (source / folder).rglob("*.*")
    }
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", source], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("evorun/")} == expected
        wheel.extractall(site)
    environment = os.environ | {"PYTHONPATH": str(site)}
    where = [sys.executable, "-c", "import evorun.problems as p; print(p.__file__)"]
    assert str(site) in subprocess.check_output(where, cwd=tmp_path, env=environment, text=True)
    assert in_new_process("experiment=tour", tmp_path, environment).status == 0
