"""Changes to the saved state of the methods on tours."""

from evorun.records.migrations.step import Step

FROM_1: list[Step] = [
    Step(
        choices="eax",
        renamed={
            r"brood\.herd\.census": "tours.frequencies",
            r"brood\.herd\.reach": "tours.longer_edges",
            r"brood\.herd": "tours",
            r"brood\.founding": "generation.is_initial",
            r"brood\.parents": "generation.replaced",
            "brood": "generation",
            r"ask\.idle_generations": "ask.stagnant_generations",
        },
    ),
    Step(
        choices="aco acs mmas",
        renamed={
            "nearness": "heuristic",
            "searching_locally": "has_local_search",
            r"ask\.record": "ask.best_so_far",
            r"ask\.champion": "ask.restart_best",
            r"ask\.idle_generations": "ask.stagnant_generations",
        },
    ),
]
