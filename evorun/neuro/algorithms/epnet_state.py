"""EPNet's stages, its log row and its state."""

from enum import IntEnum

from evorun.compiled import Array, Routine, Scratch, State, Struct
from evorun.engine.interfaces import AlgorithmState
from evorun.neuro.algorithms.epnet_mutations import Mutator


class Stage(IntEnum):
    """The step of the paper that the run has reached. Checkpoints hold these numbers."""

    INITIALISATION = 0
    PARTIAL_TRAINING = 1
    SELECTION = 2
    FURTHER_TRAINING = 3
    ANNEALING = 4
    NODE_DELETION = 5
    CONNECTION_DELETION = 6
    ADDITION = 7
    FINAL_TRAINING = 8


class EPNetLog(State):
    """The size of the best network, the epochs so far, and each mutation's tries and successes."""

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


class Training(Struct):
    """Partial training on the training rows, and final training on the validation rows too."""

    # Each is (network, epochs) -> the epochs that it took.
    partial: Routine
    final: Routine
    partial_epochs: int
    final_epochs: int
    # The evaluations between two final trainings, in a run that goes on past its horizon.
    horizon: int


class EPNetState(AlgorithmState):
    """The population with its marks of success, and how far the present generation has come."""

    stage: int = Stage.INITIALISATION
    parent: int = 0
    # By member: the paper's mark of "success" or "failure" for its last training.
    succeeded: Array
    success_gain: float
    # Whether the first offspring of an addition is the one with new connections.
    added_connections: bool = False
    ranked: Scratch[Array]
    mutator: Mutator
    training: Training
    evaluations: int = 0
    final_training_at: int
    log: EPNetLog
