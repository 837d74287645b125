"""What a second core gains."""

import statistics

from benchmarks.harness import print_table, summary_of

SEEDS = 5
ISLANDS = "algorithm=islands algorithm.method=de problem=rastrigin"
CASES = {
    "30-D Rastrigin": f"{ISLANDS} termination.evaluations=3e6",
    "300-D Rastrigin": f"{ISLANDS} problem.dimension=300 termination.evaluations=1e6",
    "3,000-D Rastrigin": f"{ISLANDS} problem.dimension=3000 termination.evaluations=1e5",
    "5,000 cities": "algorithm=islands problem=tsp problem.cities=5000 termination.evaluations=4e4",
}


def main():
    rows = []
    for name, words in CASES.items():
        trials = [
            [summary_of(*words.split(), f"seed={seed}", f"workers={n}")["seconds"] for n in (1, 2)]
            for seed in range(SEEDS)
        ]
        one, two = map(statistics.median, zip(*trials, strict=True))
        rows.append([name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}"])
    print_table("Islands", ["Problem", "One worker (s)", "Two (s)", "Times faster"], rows)
