"""Changes to the saved state of genetic programming."""

from evorun.records.migrations.step import Step

FROM_1: list[Step] = [
    Step(
        "memetic_gp",
        {
            r"ask\.misfits": "ask.errors",
            r"ask\.child_misfits": "ask.child_errors",
            r"ask\.record": "ask.least_error",
        },
    ),
    Step("memetic_gp probabilistic_gp", {r"ask\.idle": "ask.stagnant_generations"}),
    Step("graph_gp", {r"ask\.idle_evaluations": "ask.stagnant_evaluations"}),
]
