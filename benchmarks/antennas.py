"""The three presets: by default or to their target, and ST5 for ten minutes."""

from benchmarks.harness import print_table, summary_of

CASES = (
    "problem.preset=yagi",
    *(f"problem.preset=crooked_wire termination.target=0 seed={seed}" for seed in range(4)),
    "problem.preset=st5",
    "problem.preset=st5 termination.seconds=600",
)


def main():
    rows = []
    for words in CASES:
        summary = summary_of("problem=antenna", *words.split())
        margins = ", ".join(f"{v:.2f}" for k, v in summary["metrics"].items() if "margin" in k)
        rows.append(
            [
                words,
                summary["feasible"],
                margins,
                summary["evaluations"],
                f"{summary['seconds']:.0f}",
            ]
        )
    print_table("Antennas", ["Run", "Feasible", "Margins", "Evaluations", "Seconds"], rows)
