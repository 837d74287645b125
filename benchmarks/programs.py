"""The forms of program on the classic tasks."""

import numpy as np

from benchmarks.harness import print_table, study_of
from evorun.analysis.runtimes import computational_effort
from evorun.compiled.timing import working_seconds
from evorun.config.overrides import parse_overrides
from evorun.config.sweep import plan_sweep
from evorun.engine.search import Search
from evorun.gp.code import nodes_of

FORMS = "gp", "linear_gp", "graph_gp", "gep", "probabilistic_gp"


def solved(words, repeats):
    runs = study_of(*words.split(), f"repeats={repeats}", "seed=100")
    won = runs["best_fitness"] == 0
    effort = computational_effort(np.where(won, runs["evaluations"], np.inf))
    return [
        f"{won.sum()} of {repeats}",
        f"{effort:,.0f}",
        f"{runs['seconds'].median():.2f}",
        f"{runs['seconds'].max():.1f}",
    ]


def nanoseconds_a_node(form, seed):
    """For each active function node and thousand rows, over the whole search."""
    words = (
        f"problem=formula problem.expression=a*b+sin(c)/(2+d) problem.noise=0.3 algorithm={form} "
    )
    words += "problem.functions=[add,sub,mul,div] problem.rows=10000 problem.split=[1] "
    words += "termination.evaluations=50000"
    (only,) = plan_sweep({}, parse_overrides(words.split(), multirun=False)).combinations
    search, seconds, counts = Search(only.plan.experiment, seed), 0.0, []
    decode, point = search.encoding.decoder(search.problem.space), search.problem.space.row()
    while not search.stop_reason:
        began = working_seconds()
        search.advance(1000)
        seconds += working_seconds() - began
        search.drain_generations(), search.drain_improvements()
        for observer in search.observers:
            observer.drain()
        active = []
        for genome in search.state.batch.genomes[:50]:
            decode(genome, point)
            active.append(sum(bool(node.operands) for node in nodes_of(point)))
        counts.append(np.mean(active))
    return 1e9 * seconds / (50_000 * np.mean(counts) * 10), np.mean(counts)


def main():
    cases = [(f"problem=parity problem.bits={bits} algorithm=graph_gp", 100) for bits in (3, 4, 5)]
    cases += [
        (f"problem=parity problem.bits=4 algorithm={form}", 30)
        for form in ("gp", "linear_gp", "gep")
    ]
    cases += [("problem=parity problem.bits=5", 30), ("problem=multiplexer", 10)]
    cases += [(f"problem=formula algorithm={form}", 30) for form in (*FORMS, "memetic_gp")]
    cases += [("problem=two_spiral algorithm=memetic_gp", 10), ("problem=sequence", 30)]
    rows = [[f"`{words}`", *solved(words, repeats)] for words, repeats in cases]
    print_table(
        "Programs", ["Command", "Solved", "Koza's effort", "Median (s)", "Longest (s)"], rows
    )
    runs = study_of("problem=mackey_glass", "algorithm=memetic_gp", "repeats=6")
    print(runs.filter(like="test_nrmse").median())
    rows = []
    for form in FORMS:
        cost, nodes = np.median([nanoseconds_a_node(form, seed) for seed in range(5)], axis=0)
        rows.append([f"`{form}`", f"{cost:.0f}", f"{nodes:.0f}"])
    print_table("Forms", ["Form", "ns a node and 1,000 rows", "Active nodes"], rows)
