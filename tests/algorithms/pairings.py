"""The algorithms, problems and settings that are held to the contract."""

from evorun import registry
from evorun.contract.case import PROBLEMS, sized

NEVER_ENDING = {"eax": "algorithm.restarts=1e9 algorithm.population=20"}
PAIRINGS = [
    (algorithm.name, problem, NEVER_ENDING.get(algorithm.name, ""))
    for algorithm in registry.plugins("algorithm")
    for problem in PROBLEMS
    if registry.encodings_for(registry.find("problem", problem), algorithm)
]
# Settings that change a method's course enough to be held to the contract on their own.
RESTLESS = "algorithm.extinct_after=1 algorithm.migrate_every=2 algorithm.regroup_every=5"
DISCRETE = "algorithm.recombination=discrete algorithm.step_control=step_per_gene"
PAIRINGS += [
    ("ga", "onemax", "algorithm.replacement=steady_state algorithm.restart_after=2"),
    ("ga", "sphere", "algorithm.replacement=crowding"),
    ("ga", "sphere", "algorithm.replacement=plus encoding.repair=midpoint"),
    (
        "de",
        "sphere",
        "algorithm.strategy=best/2 algorithm.crossover=exponential encoding.repair=clip",
    ),
    *((name, "tsp", "operators/local_search=or_opt") for name in ("islands", "mmas", "tabu")),
    ("es", "sphere", "algorithm.population=1"),
    ("es", "sphere", f"algorithm.selection=plus {DISCRETE}"),
    ("cmaes", "sphere", "algorithm.diagonal=true algorithm.restarts=bipop encoding.repair=clip"),
    ("auto", "sphere", "algorithm.batch=4 algorithm.stages=[sqp,cmaes] algorithm.restarts=bipop"),
    ("cuckoo", "sphere", "algorithm.eggs=3 algorithm.flight=brownian"),
    ("islands", "sphere", f"algorithm.method=abc {RESTLESS}"),
    ("ga", "sphere", "algorithm.sharing_radius=0.05 encoding=binary"),
    ("islands", "sphere", f"algorithm.method=de algorithm.method.population=20 {RESTLESS}"),
    ("islands", "onemax", f"algorithm.method=pbil algorithm.topology=full {RESTLESS}"),
    ("islands", "onemax", f"algorithm.method.replacement=steady_state {RESTLESS}"),
]
# Methods that build models, each on a task that it cannot finish within these budgets.
MODELS = {
    "formula": (
        "problem.expression=a*sin(3*b)+a*a problem.noise=0.3 problem.rows=60 problem.split=[1]"
    ),
    "multiplexer": "problem.bits=6 termination.target=-1",
    "sequence": "problem.pattern=0010110111100010100 problem.periods=3 termination.target=-1",
}
HASTY = "algorithm.epochs=2 algorithm.final_epochs=2 algorithm.annealing_steps=1"
PAIRINGS += [
    *(
        (name, "formula", "")
        for name in ("memetic_gp", "linear_gp", "graph_gp", "gep", "neat", "gasen")
    ),
    ("gp", "formula", "algorithm.population=200 algorithm.parsimony=0.001"),
    ("gp", "multiplexer", "algorithm.population=200 algorithm.defined_functions=2"),
    ("probabilistic_gp", "multiplexer", "algorithm.population=300 algorithm.selected=0.05"),
    ("xcs", "multiplexer", "algorithm.problems_per_generation=2 algorithm.classifiers=200"),
    ("pittsburgh", "multiplexer", ""),
    ("fsm_ep", "sequence", ""),
    ("epnet", "formula", HASTY),
    ("epnet_lm", "formula", f"{HASTY} encoding.initial_hidden=[1,2] encoding.max_hidden=3"),
    ("hybrid", "formula", "algorithm.switch_after=4 algorithm.epochs=5"),
    ("elearnt", "formula", "encoding.epochs=1 encoding.trainer=rprop"),
]


def problem_words(problem):
    if problem in MODELS:
        return f"problem={problem} {MODELS[problem]}"
    return " ".join(sized(problem))


# Methods that do much work in Python for each evaluation are made for small budgets.
BUDGET_SHARES = {"rbf": 0.02, "lq_cmaes": 0.08, "sqp": 0.1, "levenberg_marquardt": 0.1, "auto": 0.7}
