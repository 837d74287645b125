"""Ways to combine a population of networks (Yao and Liu 1998)."""

import numpy as np

from evorun.compiled import Array
from evorun.learning.examples import Examples
from evorun.neuro.model import NetworkModel

# The paper's beta: each network counts this many times as much as the next, in logarithms.
RANK_STEEPNESS = 0.25
FIRST_VARIANCE = 1.0
MOST_ROWS = 2000


def recursive_least_squares(members: Array, wanted: Array) -> Array:
    """`members` is by row, then by network. The shares start equal."""
    shares = np.full(members.shape[1], 1 / members.shape[1])
    covariance = FIRST_VARIANCE * np.eye(len(shares))
    for outputs, target in zip(members, wanted, strict=True):
        projected = covariance @ outputs
        gain = projected / (1 + outputs @ projected)
        shares += gain * (target - outputs @ shares)
        covariance -= np.outer(gain, projected)
    return shares


def ensembles_of(model: NetworkModel, examples: Examples) -> dict[str, NetworkModel]:
    """Its networks come best first, with equal shares. For numbers, a vote is the mean."""
    ranked = np.exp(-RANK_STEEPNESS * np.arange(len(model.networks)))
    parts = [examples.mixed[:MOST_ROWS], examples.validation[:MOST_ROWS]]
    members = np.stack(
        model.member_outputs(np.concatenate([rows.inputs for rows in parts])), axis=2
    )
    wanted = (
        np.concatenate([examples.wanted(rows) for rows in parts]) - model.level
    ) / model.spread
    fitted = recursive_least_squares(members.reshape(-1, len(ranked)), wanted.ravel())
    return {
        "vote": model.model_copy(update={"votes": bool(model.table.classes)}),
        "rank": model.model_copy(update={"shares": (ranked / ranked.sum()).tolist()}),
        "rls": model.model_copy(update={"shares": fitted.tolist()}),
    }
