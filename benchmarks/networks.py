"""EPNet's study, the ensembles, and NEAT against neat-python."""

import statistics
import tempfile
import time
from pathlib import Path

import neat

from benchmarks.harness import DATA, print_table, study_of

TASKS = "cancer diabetes heart card thyroid parity two_spiral mackey_glass mackey_glass_lm"
XOR = [((0, 0), 0), ((0, 1), 1), ((1, 0), 1), ((1, 1), 0)]
# The paper's settings, as neat-python names them.
PEER_SETTINGS = {
    "NEAT": "fitness_criterion=max fitness_threshold=99 pop_size=150 reset_on_extinction=True "
    "no_fitness_termination=False",
    "DefaultGenome": "num_inputs=2 num_hidden=0 num_outputs=1 feed_forward=True "
    "initial_connection=full_direct activation_default=sigmoid activation_options=sigmoid "
    "activation_mutate_rate=0 aggregation_default=sum aggregation_options=sum "
    "aggregation_mutate_rate=0 compatibility_disjoint_coefficient=1 "
    "compatibility_weight_coefficient=0.4 conn_add_prob=0.5 conn_delete_prob=0.5 node_add_prob=0.2 "
    "node_delete_prob=0.2 enabled_default=True enabled_mutate_rate=0.01 "
    "enabled_rate_to_true_add=0 enabled_rate_to_false_add=0 single_structural_mutation=False "
    "structural_mutation_surer=default "
    + " ".join(
        f"{gene}_init_mean={mean} {gene}_init_stdev={spread} {gene}_init_type=gaussian "
        f"{gene}_max_value=30 {gene}_min_value=-30 {gene}_mutate_power={spread / 2} "
        f"{gene}_mutate_rate={0.8 * spread} {gene}_replace_rate={0.1 * spread}"
        for gene, mean, spread in (("bias", 0, 1), ("weight", 0, 1), ("response", 1, 0))
    ),
    "DefaultSpeciesSet": "compatibility_threshold=3",
    "DefaultStagnation": "species_fitness_func=max max_stagnation=15 species_elitism=2",
    "DefaultReproduction": "elitism=2 survival_threshold=0.2 min_species_size=2",
}


def peer_on_xor(seed):
    """Its evaluations and seconds, until all four cases are right."""
    with tempfile.TemporaryDirectory() as folder:
        lines = (
            line for name, words in PEER_SETTINGS.items() for line in (f"[{name}]", *words.split())
        )
        Path(folder, "settings").write_text("\n".join(lines))
        kinds = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet
        config = neat.Config(*kinds, neat.DefaultStagnation, f"{folder}/settings")
    evaluations = 0

    def score(genomes, _):
        nonlocal evaluations
        for _, genome in genomes:
            network = neat.nn.FeedForwardNetwork.create(genome, config)
            misses = [abs(network.activate(case)[0] - wanted) for case, wanted in XOR]
            genome.fitness = 4 - sum(miss**2 for miss in misses) + 100 * (max(misses) < 0.5)
            evaluations += 1

    began = time.perf_counter()
    neat.Population(config, seed=seed).run(score, 1000)
    return evaluations, time.perf_counter() - began


def mean_of(column, scale=1):
    return f"{scale * column.mean():.3g} ± {scale * column.sem():.1g}"


def epnet():
    rows, ensembles = [], []
    for task in TASKS.split():
        runs = study_of(f"experiment=epnet_{task}", f"data={DATA}")
        for bits, each in runs.groupby("problem.bits") if task == "parity" else [("", runs)]:
            solved = each[each["best_fitness"] == 0]
            if "test_error_rate" in each:
                result = f"{mean_of(each['test_error_rate'], 100)}%"
                ensembles.append(
                    [
                        task,
                        result,
                        *(
                            mean_of(each[f"{n}_test_error_rate"], 100)
                            for n in ("vote", "rank", "rls")
                        ),
                    ]
                )
            elif "test_nrmse" in each:
                result = f"{mean_of(each['test_nrmse'])}; {mean_of(each['test_nrmse_90'])}"
            else:
                result = f"{len(solved)} solved; fewest hidden {solved['hidden_nodes'].min()}"
            sizes = each[["hidden_nodes", "connections", "seconds"]].mean().round(1)
            rows.append([f"{task} {bits}", result, *sizes])
            print(*rows[-1], flush=True)
    print_table("EPNet", ["Task", "Result", "Hidden", "Connections", "Seconds"], rows)
    print_table("Ensembles", ["Task", "Best network", "Vote", "Rank", "RLS"], ensembles)


def main():
    epnet()
    rows = []
    for problem, file, measure in (
        ("regression", "regression/concrete.csv", "nrmse"),
        ("regression", "regression/airfoil_self_noise.dat", "nrmse"),
        ("classification", "classification/pima-indians-diabetes.data", "error_rate"),
    ):
        runs = study_of(
            f"problem={problem}",
            f"problem.file={DATA}/{file}",
            "algorithm=gasen",
            "problem.instance=range(10)",
        )
        errors = (
            runs[f"{name}test_{measure}"].mean().round(3) for name in ("", "best_single_", "all_")
        )
        rows.append([Path(file).stem, measure, *errors, runs["networks"].mean()])
    print_table("GASEN", ["Table", "Measure", "GASEN", "Best single", "All 20", "Kept"], rows)
    ours = study_of(
        "problem=parity", "problem.bits=2", "algorithm=neat", "repeats=100", "workers=1"
    )
    poles = study_of("problem=cart_pole", "repeats=20")
    theirs = [statistics.mean(each) for each in zip(*map(peer_on_xor, range(20)), strict=True)]
    rows = [
        [
            name,
            f"{(runs['stop_reason'] == 'target').sum()} of {len(runs)}",
            *runs[["evaluations", "seconds"]].mean().round(4),
        ]
        for name, runs in (("XOR", ours), ("Two poles", poles))
    ]
    rows.append(["XOR, neat-python", "", f"{theirs[0]:.0f}", f"{theirs[1]:.3f}"])
    print_table("NEAT", ["Task", "Solved", "Mean evaluations", "Mean seconds"], rows)
    rule = study_of("problem=learning_rule", "problem.instance=range(6)")
    print(rule[["unseen_score", "delta_rule_unseen_score"]].mean())
