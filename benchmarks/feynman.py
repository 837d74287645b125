"""Exact recovery of the 100 Feynman equations, at 20 s each on one core."""

import csv
import tempfile
from pathlib import Path

import sympy
import yaml
from joblib.externals.loky import get_reusable_executor

from benchmarks.harness import DATA, print_table, summary_of

SECONDS, DIGITS, PROOF_SECONDS = 20, 6, 60


def equations():
    """Each one's name, problem settings, and whether it was kept out of all tuning."""
    with (DATA / "regression" / "FeynmanEquations.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["Formula"]]
    for place, row in enumerate(rows):
        ranges = {
            row[f"v{n}_name"]: [float(row[f"v{n}_low"]), float(row[f"v{n}_high"])]
            for n in range(1, int(row["# variables"]) + 1)
        }
        problem = {"name": "formula", "expression": row["Formula"], "ranges": ranges}
        yield row["Filename"], problem, place % 3 == 2


def is_equal(found, problem):
    """By SymPy, with the constants on both sides rounded."""
    names = {name: sympy.Symbol(name, positive=True) for name in problem["ranges"]}
    plain = {sympy.Symbol(name): symbol for name, symbol in names.items()}
    true = sympy.sympify(problem["expression"], names | {"arcsin": sympy.asin})
    found = sympy.sympify(found).subs(plain)

    def rounded(expression):
        numbers = expression.evalf().atoms(sympy.Float)
        exact = {n: sympy.Rational(f"{float(n):.{DIGITS}g}") for n in numbers}
        return expression.evalf().xreplace(exact)

    for one, other in ((found, true), (rounded(found), rounded(true))):
        for form in (lambda e: e, sympy.expand):
            ratio = sympy.simplify(form(one) / form(other))
            if ratio.is_number and abs(ratio - 1) < 10 ** (2 - DIGITS):
                return True
    return sympy.simplify(rounded(sympy.expand(found)) - rounded(sympy.expand(true))) == 0


def is_proved(found, problem):
    executor = get_reusable_executor(1)
    try:
        return executor.submit(is_equal, found, problem).result(PROOF_SECONDS)
    except TimeoutError:
        executor.shutdown(kill_workers=True)
        return False


def main():
    tallies = {False: [], True: []}
    for name, problem, unseen in equations():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "run.yaml").write_text(yaml.dump({"problem": problem}, sort_keys=False))
            budget = f"termination.seconds={SECONDS}", "workers=1"
            summary = summary_of(f"{folder}/run.yaml", *budget, into=f"{folder}/run")
            found = Path(folder, "run", "best", "formula.txt").read_text()
        exact = (summary["metrics"]["test_nrmse"] or 0) < 1e-10 and summary["best_fitness"] < 1e-10
        proved = exact and is_proved(found, problem)
        tallies[unseen].append((proved, exact, summary["seconds"] < 1))
        print(name, proved, exact, summary["seconds"], found.strip()[:100], flush=True)
    groups = {"Used in tuning": tallies[False], "Unseen": tallies[True]}
    groups["All"] = tallies[False] + tallies[True]
    rows = [[k, len(v), *map(sum, zip(*v, strict=True))] for k, v in groups.items()]
    header = ["Equations", "Count", "Equal by SymPy", "Equal to rounding error", "Ended within 1 s"]
    print_table("Feynman", header, rows)
