"""Balancing one or two poles on a cart (Wieland 1991), from the count of steps survived alone."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from evorun.compiled import Array, Routine, Struct, inline, kernel
from evorun.compiled.elementary import cos_pi, sin_pi
from evorun.engine.interfaces import Space
from evorun.learning.task import Models
from evorun.neuro.model import Network
from evorun.neuro.problem import NETWORK_FILE, NetworkProblem
from evorun.neuro.propagation import (
    SparseNetwork,
    forward,
    load_network,
    outputs_of,
    sparse_network_for,
)
from evorun.records.files import csv_text, read_record
from evorun.settings import Count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GRAVITY, CART_MASS, FORCE, HINGE_FRICTION = 9.8, 1.0, 10.0, 2e-6
MASSES, HALF_LENGTHS = (0.1, 0.01), (0.5, 0.05)
TRACK_END, FALLEN, FIRST_TILT = 2.4, math.radians(36), math.radians(4.5)
TICK, TICKS_A_STEP = 0.01, 2
# The state, and what each part is divided by to be an input.
NAMES = ("position", "speed", "angle_1", "turn_1", "angle_2", "turn_2")
SCALES = (2.4, 2.0, 0.3, 1.0, 0.3, 2.0)
RECORDED_STEPS = 1000


class _Cart(Struct):
    net: SparseNetwork
    steps: int
    state: Array
    # For Runge-Kutta: a trial state, and the four derivatives.
    trial: Array
    derivatives: Array
    inputs: Array
    # The first steps' states and forces.
    record: Array


@kernel
def fill_derivatives(state: Array, force: float, derivatives: Array) -> None:
    mass = CART_MASS
    for pole in range(len(state) // 2 - 1):
        angle, turn = state[2 + 2 * pole], state[3 + 2 * pole]
        sine, cosine = sin_pi(angle / math.pi), cos_pi(angle / math.pi)
        torque = HINGE_FRICTION * turn / (MASSES[pole] * HALF_LENGTHS[pole]) - GRAVITY * sine
        force += MASSES[pole] * (HALF_LENGTHS[pole] * turn**2 * sine + 0.75 * cosine * torque)
        mass += MASSES[pole] * (1.0 - 0.75 * cosine**2)
        # Kept here until the cart's acceleration is known.
        derivatives[2 + 2 * pole], derivatives[3 + 2 * pole] = cosine, torque
    derivatives[0], derivatives[1] = state[1], force / mass
    for pole in range(len(state) // 2 - 1):
        cosine, torque = derivatives[2 + 2 * pole], derivatives[3 + 2 * pole]
        derivatives[2 + 2 * pole] = state[3 + 2 * pole]
        derivatives[3 + 2 * pole] = -0.75 * (derivatives[1] * cosine + torque) / HALF_LENGTHS[pole]


@inline
def _tick(cart: _Cart, force: float) -> None:
    state, derivatives = cart.state, cart.derivatives
    fill_derivatives(state, force, derivatives[0])
    for stage, share in enumerate((0.5, 0.5, 1.0)):
        for part in range(len(state)):
            cart.trial[part] = state[part] + share * TICK * derivatives[stage, part]
        fill_derivatives(cart.trial, force, derivatives[stage + 1])
    for part in range(len(state)):
        state[part] += (
            TICK
            / 6
            * (
                derivatives[0, part]
                + 2 * (derivatives[1, part] + derivatives[2, part])
                + derivatives[3, part]
            )
        )


@kernel
def _balance(cart: _Cart, network: Array) -> float:
    state = cart.state
    load_network(cart.net, network)
    state.fill(0.0)
    state[2] = FIRST_TILT
    for step in range(cart.steps):
        for part in range(len(state)):
            cart.inputs[part, 0] = cart.record[min(step, RECORDED_STEPS), part] = (
                state[part] / SCALES[part]
            )
        forward(cart.net, cart.inputs)
        force = cart.record[min(step, RECORDED_STEPS), -1] = FORCE * outputs_of(cart.net)[0, 0]
        for _ in range(TICKS_A_STEP):
            _tick(cart, force)
        if not (
            abs(state[0]) <= TRACK_END and abs(state[2]) <= FALLEN and abs(state[-2]) <= FALLEN
        ):
            return step
    return cart.steps


class Controllers(Models):
    """Stands in until an encoding says what kind of network is sought."""

    kind = "controllers"


class CartPole(NetworkProblem):
    """Single or double pole balancing, with velocities among the inputs."""

    poles: Literal[1, 2]
    steps: Annotated[Count, Field(le=10**7)]

    @property
    def _parts(self) -> int:
        return 2 + 2 * self.poles

    @property
    def space(self) -> Space:  # type: ignore[override]
        return self.networks or Controllers(1)

    def prepare(self) -> None:
        """There is nothing to read."""

    def capability(self, name: str) -> Any:
        return (self._parts, 1) if name == "episodes" else None

    @property
    def maximize(self) -> bool:
        return True

    @property
    def best_possible(self) -> float:
        return self.steps

    default_target = best_possible

    @property
    def default_evaluations(self) -> int:
        return 200_000

    def score(self) -> Routine:
        state, trial, *_ = np.zeros((2, self._parts))
        cart = _Cart(
            net=sparse_network_for(self.networks, 1, np.float64),
            steps=self.steps,
            state=state,
            trial=trial,
            derivatives=np.zeros((4, self._parts)),
            inputs=np.zeros((self._parts, 1)),
            record=np.zeros((RECORDED_STEPS + 1, self._parts + 1)),
        )
        return Routine(_balance, cart)

    def artifacts(self, point: Array) -> dict[str, str]:
        balance = self.score()
        steps = min(int(balance(point)) + 1, self.steps, RECORDED_STEPS)
        rows = balance.data.record[:steps] * [*SCALES[: self._parts], 1]
        table = np.c_[np.arange(steps) * TICK * TICKS_A_STEP, rows].round(6).tolist()
        return super().artifacts(point) | {
            "episode.csv": csv_text([["seconds", *NAMES[: self._parts], "force"], *table])
        }

    @classmethod
    def pictures(cls, best: Path) -> dict[str, "Figure"]:
        from evorun.problems.agents.pictures import draw_episode  # Imports matplotlib.

        from evorun.neuro.drawing import draw_network

        figure, names = draw_episode(best / "episode.csv")
        network = Network.model_validate(read_record(best / NETWORK_FILE, "network")["network"])
        return {"episode": figure, "network": draw_network(network, names, ["force"])}
