"""EPNet (Yao and Liu 1997): evolutionary programming of a network's structure and weights.

After partial training of a random population, each generation selects one parent by rank and tries
these mutations on it, until one gives an offspring that is accepted:

    hybrid training -> node deletion -> connection deletion -> connection and node addition

Deletion comes before addition, so that networks stay small. At the horizon, the best network has
its final training. The engine evaluates each offspring, so a step has two halves: `ask` makes the
offspring, `tell` accepts or rejects it, and `state.stage` says which step they are in.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import PopulationMethod
from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.engine.interfaces import GENERATION_END, MID_GENERATION, Problem, Space, Task
from evorun.engine.population import (
    best_member,
    copy_genes,
    copy_member,
    copy_population,
    is_better,
    rank_members,
    worst_member,
)
from evorun.engine.random import Stream, below
from evorun.learning.examples import Rows
from evorun.neuro.algorithms.epnet_mutations import (
    add_connections,
    anneal,
    delete_connections,
    delete_nodes,
    mutator_for,
    split_nodes,
)
from evorun.neuro.algorithms.epnet_state import EPNetLog, EPNetState, Stage, Training
from evorun.neuro.encodings.base import examples_in, usual_decay
from evorun.neuro.space import Networks, count_parts, networks_of
from evorun.neuro.training import Method, trainer_for, training
from evorun.settings import Count, NonNegative, Probability, Whole

Epochs = Annotated[Whole, Field(le=10**7)]
MOST_EVALUATIONS, MOST_WITH_VALIDATION = 2000, 600
# The default budget is at most this many rows times epochs, by trainer.
DEFAULT_WORK = {"backprop": 2e8, "rprop": 3e8, "lm": 3e7}
# Of one step: an addition makes two.
MOST_OFFSPRING = 2


@inline
def _copy_parent(state: EPNetState) -> Array:
    """The copy lies just past the end of the batch, and joins it when the batch grows."""
    offspring: Array = state.batch.genomes[state.batch.size]
    copy_genes(state.population.genomes[state.parent], offspring)
    return offspring


@inline
def _train_and_submit(state: EPNetState, offspring: Array) -> None:
    state.log.epochs += state.training.partial(offspring, state.training.partial_epochs)
    state.batch.size += 1


@inline
def _reduced_error(state: EPNetState, offspring: int, parent: int) -> bool:
    """The paper's "significantly reduced": by more than the share `success_gain`."""
    before = state.population.costs[parent, 0]
    return bool(state.batch.costs[offspring, 0] < before - state.success_gain * abs(before))


@inline
def _replace(state: EPNetState, member: int, offspring: int, succeeded: bool) -> None:
    copy_member(state.batch, offspring, state.population, member)
    state.succeeded[member] = succeeded


# Partial training of the initial population


@inline
def train_population(state: EPNetState) -> None:
    for member in range(state.batch.size):
        network = state.batch.genomes[member]
        state.log.epochs += state.training.partial(network, state.training.partial_epochs)


@inline
def accept_population(state: EPNetState) -> None:
    for member in range(state.batch.size):
        _replace(state, member, member, _reduced_error(state, member, member))


# Rank-based selection


@inline
def draw_rank(rng: Stream, members: int) -> int:
    """Rank j, from 0, has a chance in proportion to members - j."""
    rank, left = 0, below(rng, members * (members + 1) // 2)
    while left >= members - rank:
        left, rank = left - (members - rank), rank + 1
    return rank


@inline
def select_parent(state: EPNetState) -> None:
    rank_members(state.population, state.ranked, False)
    state.parent = state.ranked[draw_rank(state.rng, state.population.size)]


# Hybrid training: by gradients while that succeeds, and then by simulated annealing


@inline
def train_further(state: EPNetState) -> None:
    _train_and_submit(state, _copy_parent(state))
    state.log.trainings_tried += 1


@inline
def accept_further_training(state: EPNetState) -> None:
    """The offspring always replaces its parent, and is marked as a success or a failure."""
    succeeded = _reduced_error(state, 0, state.parent)
    _replace(state, state.parent, 0, succeeded)
    if succeeded:
        state.log.trainings_accepted += 1


@inline
def try_annealing(state: EPNetState) -> None:
    anneal(state.mutator, state.rng, _copy_parent(state))
    state.batch.size = 1
    state.log.annealings_tried += 1


@inline
def accept_annealing(state: EPNetState) -> bool:
    if not _reduced_error(state, 0, state.parent):
        return False
    _replace(state, state.parent, 0, True)
    state.log.annealings_accepted += 1
    return True


# Node deletion and connection deletion


@inline
def try_node_deletion(state: EPNetState) -> None:
    offspring = _copy_parent(state)
    if delete_nodes(state.mutator, state.rng, offspring):
        _train_and_submit(state, offspring)
        state.log.node_deletions_tried += 1


@inline
def try_connection_deletion(state: EPNetState) -> None:
    offspring = _copy_parent(state)
    if delete_connections(state.mutator, state.rng, offspring):
        _train_and_submit(state, offspring)
        state.log.connection_deletions_tried += 1


@inline
def accept_deletion(state: EPNetState) -> bool:
    """The offspring replaces the worst member if it is better."""
    worst = worst_member(state.population)
    if not is_better(state.batch, 0, state.population, worst):
        return False
    # A new structure counts as a success, since training has not yet failed on it.
    _replace(state, worst, 0, True)
    if state.stage == Stage.NODE_DELETION:
        state.log.node_deletions_accepted += 1
    else:
        state.log.connection_deletions_accepted += 1
    return True


# Connection and node addition


@inline
def try_addition(state: EPNetState) -> None:
    """One offspring gets new connections, and another gets new nodes."""
    offspring = _copy_parent(state)
    state.added_connections = add_connections(state.mutator, state.rng, offspring)
    if state.added_connections:
        _train_and_submit(state, offspring)
        state.log.connection_additions_tried += 1
    offspring = _copy_parent(state)
    if split_nodes(state.mutator, state.rng, offspring):
        _train_and_submit(state, offspring)
        state.log.node_splits_tried += 1


@inline
def accept_addition(state: EPNetState) -> None:
    """The better offspring always replaces the worst member."""
    better = best_member(state.batch)
    _replace(state, worst_member(state.population), better, True)
    if better == 0 and state.added_connections:
        state.log.connection_additions_accepted += 1
    else:
        state.log.node_splits_accepted += 1


# Final training


@inline
def train_best(state: EPNetState) -> None:
    """The result stays out of the population, since it has seen the validation rows."""
    state.parent = best_member(state.population)
    state.log.epochs += state.training.final(_copy_parent(state), state.training.final_epochs)
    state.batch.size = 1
    state.final_training_at += state.training.horizon


# The order of the steps


@kernel
def make_offspring(state: EPNetState) -> bool:
    """False if the mutation of this stage cannot be applied to the parent."""
    state.batch.size = 0
    if state.stage == Stage.FURTHER_TRAINING:
        train_further(state)
    elif state.stage == Stage.ANNEALING:
        try_annealing(state)
    elif state.stage == Stage.NODE_DELETION:
        try_node_deletion(state)
    elif state.stage == Stage.CONNECTION_DELETION:
        try_connection_deletion(state)
    elif state.stage == Stage.ADDITION:
        try_addition(state)
    elif state.stage == Stage.FINAL_TRAINING:
        train_best(state)
    return state.batch.size > 0


@kernel
def accept_offspring(state: EPNetState) -> bool:
    """False if the offspring is rejected, so that the generation goes on."""
    if state.stage == Stage.PARTIAL_TRAINING:
        accept_population(state)
    elif state.stage == Stage.FURTHER_TRAINING:
        accept_further_training(state)
    elif state.stage == Stage.ANNEALING:
        return accept_annealing(state)
    elif state.stage == Stage.NODE_DELETION or state.stage == Stage.CONNECTION_DELETION:
        return accept_deletion(state)
    elif state.stage == Stage.ADDITION:
        accept_addition(state)
    return True


@inline
def go_to_next_mutation(state: EPNetState) -> None:
    """After a mutation that was rejected, or could not be applied."""
    if state.stage == Stage.ANNEALING:
        state.stage = Stage.NODE_DELETION
    elif state.stage == Stage.NODE_DELETION:
        state.stage = Stage.CONNECTION_DELETION
    elif state.stage == Stage.CONNECTION_DELETION:
        state.stage = Stage.ADDITION
    else:
        # A network with no room to grow can still be trained.
        state.stage = Stage.FURTHER_TRAINING


class EPNet(PopulationMethod):
    """Evolves whole networks by training, deletion and addition, with no crossover."""

    trainer: Method
    epochs: Epochs
    final_epochs: Epochs
    weight_decay: NonNegative | None
    success_gain: Probability
    annealing_steps: Epochs
    most_nodes: Annotated[Count, Field(le=1000)]
    most_connections: Annotated[Count, Field(le=1000)]
    training_rows: Count

    inner_work = True

    def fitted_to(self, space: Space) -> Self:
        return self.with_defaults(weight_decay=usual_decay(examples_in(networks_of(space))))

    @property
    def generation_size(self) -> int:
        """An estimate: a generation makes from one to five offspring."""
        return 2

    @property
    def genomes_held(self) -> int:
        return self.population

    def default_evaluations(self, problem: Problem, local_search: bool) -> int:
        examples = problem.capability("examples")
        rows = max(100, min(len(examples.train), self.training_rows))
        affordable = int(DEFAULT_WORK[self.trainer] / rows / max(self.epochs, 10))
        # The longer structures are chosen on the validation rows, the more they fit those alone.
        most = MOST_WITH_VALIDATION if len(examples.validation) else MOST_EVALUATIONS
        return max(10 * self.population, min(affordable, most))

    def default_target(self, problem: Problem) -> None:
        """After a perfect network it looks for a smaller one."""

    def _training(self, networks: Networks, rows: Rows) -> Routine:
        decay = self.weight_decay or 0.0
        trainer = trainer_for(networks, examples_in(networks), rows, self.trainer, decay)
        return training(trainer, self.trainer, networks.row())

    def init(self, task: Task) -> EPNetState:
        networks, horizon = networks_of(task.space), self.horizon or 1
        rows = examples_in(networks).mixed[: self.training_rows]
        validation = examples_in(networks).validation[: self.training_rows]
        both = Rows(np.r_[rows.inputs, validation.inputs], np.r_[rows.targets, validation.targets])
        shuffled = both[np.random.default_rng(0).permutation(len(both))]
        return EPNetState(
            rng=task.rng,
            batch=task.starting_batch(self.population, MOST_OFFSPRING),
            population=task.population(self.population),
            succeeded=np.zeros(self.population, bool),
            success_gain=self.success_gain,
            ranked=np.zeros(self.population, np.int64),
            mutator=mutator_for(
                networks, rows, self.annealing_steps, self.most_nodes, self.most_connections
            ),
            training=Training(
                partial=self._training(networks, rows),
                final=self._training(networks, shuffled),
                partial_epochs=self.epochs,
                final_epochs=self.final_epochs,
                horizon=horizon,
            ),
            # Early enough that no step before it can use up the last evaluation.
            final_training_at=horizon - MOST_OFFSPRING,
            log=EPNetLog(),
        )

    @staticmethod
    @kernel
    def ask(state: EPNetState) -> None:
        if state.stage == Stage.INITIALISATION:
            # The random networks are scored untrained, to show what partial training gains.
            return
        if state.stage == Stage.PARTIAL_TRAINING:
            train_population(state)
            return
        if state.evaluations >= state.final_training_at:
            state.stage = Stage.FINAL_TRAINING
        elif state.stage == Stage.SELECTION:
            select_parent(state)
            succeeded = state.succeeded[state.parent]
            state.stage = Stage.FURTHER_TRAINING if succeeded else Stage.ANNEALING
        while not make_offspring(state):
            go_to_next_mutation(state)

    @staticmethod
    @kernel
    def tell(state: EPNetState) -> int:
        state.evaluations += state.batch.size
        if state.stage == Stage.INITIALISATION:
            copy_population(state.batch, state.population)
            state.stage = Stage.PARTIAL_TRAINING
            return MID_GENERATION
        if not accept_offspring(state):
            go_to_next_mutation(state)
            return MID_GENERATION
        state.stage = Stage.SELECTION
        best = state.population.genomes[best_member(state.population)]
        state.log.hidden_nodes, state.log.connections = count_parts(state.mutator.net.shape, best)
        return GENERATION_END

    def logged(self, state: EPNetState) -> Struct:
        return state.log
