"""The three presets: by default, and ST5 for ten minutes."""

from benchmarks.harness import print_table, summary_of

CASES = "problem.preset=yagi", "problem.preset=crooked_wire", "", "termination.seconds=600"


def main():
    rows = []
    for words in CASES:
        summary = summary_of("problem=antenna", *words.split())
        margins = ", ".join(f"{v:.2f}" for k, v in summary["metrics"].items() if "margin" in k)
        rows.append(
            [
                words or "st5",
                summary["feasible"],
                margins,
                summary["evaluations"],
                f"{summary['seconds']:.0f}",
            ]
        )
    print_table("Antennas", ["Run", "Feasible", "Margins", "Evaluations", "Seconds"], rows)
