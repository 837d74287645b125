"""Cooling schedules. Each is fitted to fall from the start to the final temperature in `moves`."""

import math
from collections.abc import Callable

from evorun.compiled import State, kernel


class Schedule(State):
    """The ends and the length of a cooling schedule, and the move that it has reached."""

    start: float
    final: float
    moves: int
    move: int = 0
    ratio: float = 1.0


@kernel
def geometric(schedule: Schedule, temperature: float) -> float:
    """Kirkpatrick, Gelatt and Vecchi (1983)."""
    return temperature * schedule.ratio


@kernel
def linear(schedule: Schedule, _: float) -> float:
    share = schedule.move / (schedule.moves - 1)
    return (1.0 - share) * schedule.start + share * schedule.final


@kernel
def inverse(schedule: Schedule, _: float) -> float:
    """Lundy and Mees (1986): T falls as 1 / k."""
    share = schedule.move / (schedule.moves - 1)
    return 1.0 / ((1.0 - share) / schedule.start + share / schedule.final)


@kernel
def logarithmic(schedule: Schedule, _: float) -> float:
    """Geman and Geman (1984): T falls as 1 / log k."""
    share = math.log(schedule.move + 1) / math.log(schedule.moves)
    return 1.0 / ((1.0 - share) / schedule.start + share / schedule.final)


SCHEDULES: dict[str, Callable[..., float]] = {
    "geometric": geometric,
    "linear": linear,
    "inverse": inverse,
    "logarithmic": logarithmic,
}
