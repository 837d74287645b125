"""EPNet (Yao and Liu 1997): evolutionary programming of a network's structure and weights.

A generation takes one parent and tries its mutations in order, until one is accepted. Each child
is trained before it is evaluated. At the horizon, the best is trained on the validation rows too.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from evorun.algorithms.bases import PopulationMethod
from evorun.compiled import Array, Routine, State, Struct, inline, kernel
from evorun.engine.interfaces import (
    GENERATION_END,
    MID_GENERATION,
    AlgorithmState,
    Problem,
    Space,
    Task,
)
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
    Surgeon,
    anneal,
    change_connections,
    change_nodes,
)
from evorun.neuro.encodings.base import examples_in, usual_decay
from evorun.neuro.propagation import circuit_for
from evorun.neuro.scaling import scaled_blocks
from evorun.neuro.space import count_parts, networks_of, nodes_of
from evorun.neuro.training import Method, trainer_for, training
from evorun.settings import Count, NonNegative, Probability, Whole

# The steps of the survey's algorithm 2, and what comes before and after them.
(
    UNTRAINED,
    FIRST_TRAINING,
    CHOOSING,
    TRAINING,
    ANNEALING,
    NODE_DELETION,
    LINK_DELETION,
    ADDITION,
    FINAL,
) = range(9)
Epochs = Annotated[Whole, Field(le=10**7)]
MOST_EVALUATIONS, MOST_WITH_VALIDATION = 2000, 600
# The default budget is at most this many rows times epochs, by trainer.
DEFAULT_WORK = {"backprop": 2e8, "rprop": 3e8, "lm": 3e7}


class _Log(State):
    hidden_nodes: int = 0
    connections: int = 0
    epochs: int = 0
    trainings_tried: int = 0
    trainings_accepted: int = 0
    annealings_tried: int = 0
    annealings_accepted: int = 0
    node_deletions_tried: int = 0
    node_deletions_accepted: int = 0
    connection_deletions_tried: int = 0
    connection_deletions_accepted: int = 0
    connection_additions_tried: int = 0
    connection_additions_accepted: int = 0
    node_splits_tried: int = 0
    node_splits_accepted: int = 0


class _Finish(Struct):
    train: Routine
    epochs: int
    every: int


class EPNetState(AlgorithmState):
    surgeon: Surgeon
    finish: _Finish
    # By member: whether its last training lowered its error by `success_gain`.
    succeeded: Array
    success_gain: float
    ranked: Array
    step: int = UNTRAINED
    parent: int = 0
    evaluations: int = 0
    next_final: int
    # Whether the first child of an addition has new connections.
    added_links: bool = False
    log: _Log


@inline
def draw_rank(rng: Stream, members: int) -> int:
    """Rank j, from 0, has a chance in proportion to members - j."""
    rank, left = 0, below(rng, members * (members + 1) // 2)
    while left >= members - rank:
        left, rank = left - (members - rank), rank + 1
    return rank


@inline
def _new_child(state: EPNetState) -> Array:
    copy_genes(state.population.genomes[state.parent], state.batch.genomes[state.batch.size])
    return state.batch.genomes[state.batch.size]  # type: ignore[no-any-return]


@kernel
def _mutate(state: EPNetState) -> None:
    """Fill the batch by this step, or by the first after it that can be done."""
    surgeon, rng, batch, log = state.surgeon, state.rng, state.batch, state.log
    if state.step == NODE_DELETION:
        batch.size = change_nodes(surgeon, rng, _new_child(state), False)
        log.node_deletions_tried += batch.size
        state.step += batch.size == 0
    if state.step == LINK_DELETION:
        batch.size = change_connections(surgeon, rng, _new_child(state), False)
        log.connection_deletions_tried += batch.size
        state.step += batch.size == 0
    if state.step == ADDITION:
        batch.size = state.added_links = change_connections(surgeon, rng, _new_child(state), True)
        log.connection_additions_tried += batch.size
        split = change_nodes(surgeon, rng, _new_child(state), True)
        batch.size, log.node_splits_tried = batch.size + split, log.node_splits_tried + split
        state.step = state.step if batch.size else TRAINING
    if state.step == TRAINING:
        _new_child(state)
        batch.size, log.trainings_tried = 1, log.trainings_tried + 1


@inline
def _gained(state: EPNetState, child: int, parent: int) -> bool:
    before = state.population.costs[parent, 0]
    return bool(state.batch.costs[child, 0] < before - state.success_gain * abs(before))


@kernel
def _judge(state: EPNetState) -> bool:
    """Whether a child was accepted."""
    batch, group, log, step = state.batch, state.population, state.log, state.step
    child, place = best_member(batch), state.parent if step <= ANNEALING else worst_member(group)
    gained = _gained(state, child, state.parent)
    if (step == ANNEALING and not gained) or (
        ANNEALING < step < ADDITION and not is_better(batch, child, group, place)
    ):
        return False
    copy_member(batch, child, group, place)
    # A new structure has not yet shown that more training is of no use to it.
    state.succeeded[place] = gained or step > ANNEALING
    log.trainings_accepted += step == TRAINING and gained
    log.annealings_accepted += step == ANNEALING
    log.node_deletions_accepted += step == NODE_DELETION
    log.connection_deletions_accepted += step == LINK_DELETION
    log.connection_additions_accepted += step == ADDITION and child == 0 and state.added_links
    log.node_splits_accepted += step == ADDITION and not (child == 0 and state.added_links)
    return True


class EPNet(PopulationMethod):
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
        """About."""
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

    def init(self, task: Task) -> EPNetState:
        networks = networks_of(task.space)
        examples, row = examples_in(networks), networks.row()
        rows, validation = (
            examples.mixed[: self.training_rows],
            examples.validation[: self.training_rows],
        )
        both = Rows(np.r_[rows.inputs, validation.inputs], np.r_[rows.targets, validation.targets])
        partial, final = (
            training(
                trainer_for(networks, examples, each, self.trainer, self.weight_decay or 0.0),
                self.trainer,
                row,
            )
            for each in (rows, both[np.random.default_rng(0).permutation(len(both))])
        )
        blocks = scaled_blocks(examples, rows, np.float32)
        sums, squares, chances = np.zeros((3, *nodes_of(networks.shape, row).shape))
        surgeon = Surgeon(
            circuit=circuit_for(networks, blocks.inputs.shape[2], np.float32),
            rows=blocks,
            train=partial,
            **self.model_dump(
                include={"epochs", "annealing_steps", "most_nodes", "most_connections"}
            ),
            sums=sums,
            squares=squares,
            chances=chances,
            best_weights=networks.row(),
        )
        return EPNetState(
            rng=task.rng,
            batch=task.starting_batch(self.population, 2),
            population=task.population(self.population),
            surgeon=surgeon,
            finish=_Finish(train=final, epochs=self.final_epochs, every=self.horizon or 1),
            succeeded=np.zeros(self.population, bool),
            success_gain=self.success_gain,
            ranked=np.zeros(self.population, np.int64),
            # An addition makes two children at once, and must leave room for it.
            next_final=(self.horizon or 1) - 2,
            log=_Log(),
        )

    @staticmethod
    @kernel
    def ask(state: EPNetState) -> None:
        batch, group, surgeon = state.batch, state.population, state.surgeon
        if state.step == UNTRAINED:
            return
        if state.step > FIRST_TRAINING:
            batch.size = 0
            if state.evaluations >= state.next_final:
                state.step, state.parent = FINAL, best_member(group)
                state.next_final += state.finish.every
                state.log.epochs += state.finish.train(_new_child(state), state.finish.epochs)
                batch.size = 1
                return
        if state.step == CHOOSING:
            rank_members(group, state.ranked, False)
            state.parent = state.ranked[draw_rank(state.rng, group.size)]
            state.step = TRAINING if state.succeeded[state.parent] else ANNEALING
        if state.step == ANNEALING:
            anneal(surgeon, state.rng, _new_child(state))
            batch.size, state.log.annealings_tried = 1, state.log.annealings_tried + 1
            return
        _mutate(state)
        for child in range(batch.size):
            state.log.epochs += surgeon.train(batch.genomes[child], surgeon.epochs)

    @staticmethod
    @kernel
    def tell(state: EPNetState) -> int:
        state.evaluations += state.batch.size
        if state.step <= FIRST_TRAINING:
            for member in range(state.batch.size):
                state.succeeded[member] = _gained(state, member, member)
            copy_population(state.batch, state.population)
        if state.step == UNTRAINED or (TRAINING <= state.step < FINAL and not _judge(state)):
            state.step += 1
            return MID_GENERATION
        state.step, best = CHOOSING, state.population.genomes[best_member(state.population)]
        state.log.hidden_nodes, state.log.connections = count_parts(
            state.surgeon.circuit.shape, best
        )
        return GENERATION_END

    def logged(self, state: EPNetState) -> Struct:
        return state.log
