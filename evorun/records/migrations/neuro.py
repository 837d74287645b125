"""Changes to the saved state of neuroevolution, classifier systems and state machines."""

from evorun.records.migrations.step import Step

FROM_1: list[Step] = [
    Step(
        "epnet epnet_lm",
        {
            r"ask\.step": "ask.stage",
            r"ask\.next_final": "ask.final_training_at",
            r"ask\.added_links": "ask.added_connections",
        },
    ),
    Step(
        "hybrid",
        {
            r"ask\.pupils": "ask.trained_members",
            r"ask\.bar": "ask.cost_to_beat",
            r"ask\.waited": "ask.generations_without_gain",
        },
    ),
    Step(
        "neat",
        {
            r"species\.records": "species.best_costs",
            r"species\.idle": "species.stagnant_generations",
        },
    ),
    Step("xcs", {"niche_size": "action_set_size", "last_bred": "time_stamp"}),
]
