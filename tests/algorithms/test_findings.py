"""What the real-valued methods achieve."""

import numpy as np
import pytest

from evorun import load, registry
from tests.algorithms.pairings import BUDGET_SHARES
from tests.helpers import experiment, searched

SPHERE = registry.find("problem", "sphere")
# The stages of auto are slow alone, and the contract has the same test for them.
METHODS = [a.name for a in registry.algorithms_for(SPHERE) if BUDGET_SHARES.get(a.name, 1) > 0.5]


@pytest.mark.parametrize(
    ("words", "reached"),
    [
        *((f"algorithm={name}", 1e-15) for name in ("es", "pso", "abc", "bees", "lshade", "tabu")),
        *((f"algorithm={name}", 1e-5) for name in ("hunting", "firefly", "cuckoo", "harmony")),
        *((f"algorithm={name}", 0.05) for name in ("ep", "fep")),
        ("algorithm=hill_climbing", 1e-15),
        ("algorithm=es algorithm.population=1", 1e-15),
        ("algorithm=es algorithm.population=10 algorithm.parents=1", 1e-15),
        ("algorithm=pso algorithm.variant=inertia algorithm.topology=global", 1e-15),
        ("algorithm=cmaes problem.dimension=300 termination.evaluations=6e4", 1e-8),
        (
            "algorithm=cmaes problem=schwefel_1_2 problem.rotate=true termination.evaluations=4e3",
            1e-8,
        ),
        ("algorithm=lshade problem=rastrigin", 1e-8),
        ("problem=schwefel termination.evaluations=1e4", 1e-8),
    ],
)
def test_converges(words, reached):
    assert (
        searched(experiment(f"problem=sphere problem.dimension=10 {words}")).best.fitness < reached
    )


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("function", ["sphere", "ackley"])
def test_no_method_is_drawn_to_the_centre(name, function):
    """A biased method gains many orders of magnitude there (Kudela 2022)."""

    def typical(words):
        common = f"problem={function} problem.dimension=6 termination.evaluations=12000"
        planned = (experiment(f"{common} algorithm={name} {words(seed)}") for seed in range(9))
        errors = [searched(each, seed).best.fitness for seed, each in enumerate(planned)]
        return np.log10(max(np.median(errors), 1e-8))

    centred = typical(lambda _: "problem.shift=false")
    assert typical(lambda seed: f"problem.instance={seed}") < centred + 1


def test_fast_ep_beats_classical_ep(evorun):
    evorun("experiment=fep_vs_cep repeats=3 report=false output=s")
    results = load("s").results.set_index(["method", "problem"])
    assert (results["worst"]["fep"] < results["best"]["ep"]).to_dict() == dict.fromkeys(
        ["rastrigin", "ackley", "schwefel"], True
    )


def test_abc_beats_de_and_pso_on_rastrigin(evorun):
    evorun("experiment=abc_comparison problem=rastrigin repeats=5 report=false output=s")
    results = load("s").results.set_index("method")
    assert results["worst"]["abc"] <= 1e-12 < 1 < min(results["best"][["de", "pso"]])
