"""What a sweep and its report cost."""

import statistics
import tempfile

from benchmarks.harness import EVORUN, measure, print_table

TRIALS = 5
SHORT = "problem=rastrigin algorithm=de termination.evaluations=2000 report=false"
LONG = "problem=rastrigin algorithm=de termination.evaluations=2e7 repeats=8 report=false"
FUNCTIONS = "problem=sphere,rosenbrock,rastrigin,ackley,griewank,schwefel"
STUDIES = {
    "24 problems, 7 methods, 30 repeats": f"{FUNCTIONS} problem.dimension=5,10,20,40 "
    "algorithm=de,sa,random,ga,adaptive_ga,islands,umda repeats=30",
    "1 problem, 100 settings, 50 repeats": "problem=rastrigin algorithm=de repeats=50 "
    "algorithm.population=range(10,110,10) algorithm.weight=range(0.1,1.05,0.1)",
    "250 problems, 4 methods, 5 repeats": "problem=rastrigin problem.instance=range(250) "
    "algorithm=de,sa,ga,random repeats=5",
}


def seconds_of(*commands):
    trials = [[measure([*EVORUN, *c.split()])[0] for c in commands] for _ in range(TRIALS)]
    return map(statistics.median, zip(*trials, strict=True))


def main():
    one, many = seconds_of(SHORT, f"-m {SHORT} algorithm.population=range(10,110,10) repeats=100")
    alone, shared = seconds_of(f"{LONG} workers=1", f"{LONG} workers=2")
    rows = [
        ["One short run; 1,000 of them", f"{one:.2f}", f"{many:.2f}", f"{many / one:.1f}"],
        [
            "Eight long runs on two workers; on one",
            f"{shared:.1f}",
            f"{alone:.1f}",
            f"{alone / shared:.2f}",
        ],
    ]
    print_table("Sweeps", ["Commands", "First (s)", "Second (s)", "Ratio"], rows)
    rows = []
    for name, words in STUDIES.items():
        with tempfile.TemporaryDirectory() as folder:
            common = ["termination.evaluations=3e4", "report=false", f"output={folder}"]
            sweep, _ = measure([*EVORUN, "-m", *words.split(), *common])
            seconds, megabytes = measure([*EVORUN, "report", folder])
        rows.append([name, f"{sweep:.0f}", f"{seconds:.1f}", f"{megabytes:.0f}"])
    print_table("Reports", ["Study", "Sweep (s)", "Report (s)", "Report's peak MB"], rows)
