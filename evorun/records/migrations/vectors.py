"""Changes to the saved state of the methods on bits, numbers and permutations."""

from evorun.records.migrations.step import Step

FROM_1: list[Step] = [
    Step("de lshade", {r"ask\.coins": "ask.crossover_mask", r"ask\.census": "ask.log"}),
    Step(
        "cmaes portfolio",
        {
            r"distribution\.moved": "distribution.repaired",
            r"ask\.record": "ask.best_of_run",
            r"ask\.restarting": "ask.restarts.enabled",
            r"ask\.alternating": "ask.restarts.bipop",
            r"ask\.own_record": "ask.restarts.search_best",
            r"ask\.idle_generations": "ask.restarts.stagnant_generations",
            r"ask\.(first_size|first_sigma|large_size|is_large)": r"ask.restarts.\1",
            r"ask\.(balance|history)": r"ask.restarts.\1",
            r"scan\.places": "scan.positions",
            r"ask\.scan": "ask.line_search",
            r"ask\.scanned_cost": "ask.searched_cost",
        },
    ),
    Step(
        "ga adaptive_ga dpe nsga2 gp linear_gp gep pittsburgh gasen hybrid",
        {"brood": "offspring_per_batch", "idle_generations": "stagnant_generations"},
    ),
    Step("pso", {r"ask\.reach": "ask.neighbours"}),
    Step("bees", {r"ask\.idle_cycles": "ask.stagnant_cycles"}),
    Step("cuckoo", {r"ask\.relaying": "ask.abandoning"}),
    Step("harmony", {r"ask\.now": "ask.current", r"ask\.played": "ask.improvised"}),
    Step("sa", {r"ask\.climate": "ask.log"}),
    Step("hill_climbing", {r"ask\.idle": "ask.stagnant_moves"}),
    Step(
        "islands",
        {
            r"archipelago\.events": "archipelago.log",
            r"(islands\.\d+)\.first_in_everyone": r"\1.first_in_merged",
            r"(islands\.\d+)\.idle_generations": r"\1.stagnant_generations",
        },
    ),
]
