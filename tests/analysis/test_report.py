import json
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from scipy import stats

from tests.helpers import in_new_process, table

PROBLEMS = "problem=sphere,ackley,rastrigin,griewank problem.dimension=2,4"
QUICK = "termination.evaluations=1000 report=false"
QUIET = ("quic", "background-networking", "component-update", "sync")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    words = f"-m {PROBLEMS} algorithm=de,sa,random repeats=7 termination.evaluations=8000 output=s"
    assert "mean rank" in in_new_process(words, folder).out
    return folder / "s"


def test_the_figures_follow_from_the_runs(study):
    runs = pd.read_csv(study / "runs.csv")
    by_cell = runs.groupby(["problem", "problem.dimension", "algorithm"], sort=False)
    medians = by_cell["best_fitness"].median().unstack(sort=False)
    report = {path.stem: pd.read_csv(path) for path in study.glob("report/*.csv")}
    assert report["medians"][medians.columns].values == pytest.approx(
        medians.values, rel=1e-12, abs=0
    )
    ranking = report["ranking"].set_index("method")["mean rank"]
    assert ranking.to_dict() == medians.rank(axis=1).mean().to_dict()
    assert report["friedman"]["p"][0] == pytest.approx(
        stats.friedmanchisquare(*medians.values.T)[1]
    )
    for row in report["wilcoxon"].itertuples():
        assert row.p == pytest.approx(stats.wilcoxon(medians[row.method], medians[row.against])[1])
    hits = []
    for name in by_cell.get_group(("ackley", 2, "sa"))["run"]:
        log = pd.read_csv(study / name / "improvements.csv")
        hits.append(log["evaluations"][log["best_fitness"] <= 1e-8].min())
    expected = np.nan_to_num(hits, nan=8000).sum() / np.isfinite(hits).sum()
    assert report["expected-running-time"]["sa"][2] == pytest.approx(expected)


def test_the_page_works_offline_in_a_browser(study):
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("neither chromium nor google-chrome is on the PATH")
    address = (study / "report/index.html").as_uri()
    with sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in QUIET]
        page = playwright.chromium.launch(executable_path=browser, args=flags).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)
        assert (requests, complaints) == ([address], [])
        assert page.title() == "3 methods on 8 problems: 168 runs"
        widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
        assert len(widths) == 5
        assert min(widths) > 0
        for link in page.eval_on_selector_all("a", "all => all.map(a => a.href)"):
            assert Path(unquote(urlparse(link).path)).exists()
        assert not page.is_visible("#runs-1")
        page.click("#table-medians td a")
        assert page.is_visible("#runs-1")
        assert page.locator("#runs-1 tbody tr").count() == 7
        page.set_viewport_size({"width": 380, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_two_parameters_get_a_heat_map_and_a_maximum_ranks_first(evorun):
    swept = "algorithm.population=4,40 operators.mutation.rate=0.01,0.5"
    evorun(f"-m problem=onemax {swept} repeats=6 termination.evaluations=1000 output=s")
    assert Path("s/report/heat-map-1.pdf").exists()
    results = table("s/report/results.csv")
    assert results[0]["method"] == "ga population=4 mutation.rate=0.01"
    assert float(results[0]["best"]) >= float(results[0]["median"]) > float(results[-1]["median"])
    assert table("s/report/mann-whitney.csv")[2]["verdict"] == f"{results[0]['method']} is better"
    assert table("s/report/targets.csv")[0]["from"] == "optimum"


def test_unfair_comparisons_are_flagged(evorun):
    evorun("-m problem=sphere algorithm=de,sa repeats=3 termination.generations=4 output=a")
    shutil.copytree("a", "b")
    shutil.rmtree(next(Path("a").glob("1-*")))
    evorun("report a")
    page = Path("a/report/index.html").read_text()
    for flag in ("Unequal budgets", "de had 400 evaluations", "1 waiting", "too small to judge"):
        assert flag in page
    assert "Duplicate seeds" in evorun("report a b output=both").out
    assert [row["runs"] for row in table("both/report/results.csv")] == ["3", "3"]


def test_overshooting_the_target_wins_nothing(evorun):
    evorun("-m problem=sphere algorithm=de,sa termination.target=50 repeats=5 output=s")
    assert {row["rank"] for row in table("s/report/results.csv")} == {"1.5"}
    assert table("s/report/success.csv") == [{"problem": "sphere", "de": "1.0", "sa": "1.0"}]
    evorun("report s target=-1")
    assert table("s/report/expected-running-time.csv")[0]["de"] == "inf"


def test_methods_with_inner_work_are_ranked_by_time_too(evorun):
    evorun(
        "-m problem=sphere algorithm=sa,random termination.evaluations=2e4 report=false output=s"
    )
    (path,) = Path("s").glob("*-sa-*/summary.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"inner_work": True, "seconds": 2e4}))
    log = pd.read_csv(path.with_name("generations.csv"))
    log.assign(seconds=log["evaluations"]).to_csv(path.with_name("generations.csv"), index=False)
    evorun("report s")
    assert table("s/report/ranking.csv")[0]["method"] == "sa"
    assert table("s/report/ranking-by-time.csv")[0]["method"] == "random"


def test_a_report_replaces_only_its_own_files(evorun):
    evorun(f"-m problem=sphere algorithm=de,sa {QUICK} output=all/s")
    evorun("report all")
    Path("all/report/notes.txt").write_text("mine")
    shutil.rmtree("all/s")
    evorun(f"problem=sphere {QUICK} output=all/run")
    evorun("report all")
    assert not Path("all/report/mann-whitney.csv").exists()
    assert Path("all/report/notes.txt").exists()
    Path("all/report/.written").unlink()
    evorun("report all").assert_refused("is not evorun's")


def test_users_text_stays_text(evorun):
    for name in ("<i>$\\x$.csv", "=b.csv"):
        Path(name).write_text(f"0 0\n3 0\n3 4\n9 {len(name)}")
    evorun(f"-m problem=tsp problem.file=<i>$\\x$.csv,=b.csv {QUICK} report=true output=s")
    page = Path("s/report/index.html").read_text()
    assert "&lt;i&gt;" in page
    assert "<i>" not in page + Path("s/report/convergence-1.svg").read_text()
    assert r"\$\textbackslash{}x\$" in Path("s/report/medians.tex").read_text()
    assert table("s/runs.csv")[-1]["problem.file"] == "'=b.csv"


def test_a_study_with_no_results_still_has_a_page(tmp_path, with_plugins):
    words = "problem=awkward problem.fault=nan repeats=2 output=s"
    assert in_new_process(words, tmp_path, with_plugins).status == 1
    assert "2 failed" in (tmp_path / "s/report/index.html").read_text()
