"""NEC-2 through PyNEC, in a child process, since a bad shape can crash it.

The child runs this file alone, and ends when its input does.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Mesh(NamedTuple):
    """An antenna's wires, divided into segments for NEC."""

    # By wire: its two ends, and its count of segments.
    ends: NDArray[Any]
    segments: NDArray[Any]
    radius: float
    grounded: bool
    # The driven wire and its segment, both from 0.
    feed: tuple[int, int]


class Currents(NamedTuple):
    """NEC's solution at one frequency."""

    impedance: complex
    # At the middle of each segment, for one volt.
    amperes: NDArray[Any]


def _solve(mesh: Mesh, megahertz: float) -> tuple[complex, NDArray[Any]]:
    from PyNEC import nec_context

    nec = nec_context()
    for tag, (ends, count) in enumerate(
        zip(mesh.ends / 1000, mesh.segments.tolist(), strict=True), 1
    ):
        nec.get_geometry().wire(tag, count, *ends.ravel().tolist(), mesh.radius / 1000, 1.0, 1.0)
    nec.geometry_complete(int(mesh.grounded))
    nec.set_extended_thin_wire_kernel(True)
    if mesh.grounded:
        nec.gn_card(1, 0, 0, 0, 0, 0, 0, 0)
    nec.ex_card(0, mesh.feed[0] + 1, mesh.feed[1] + 1, 0, 1.0, 0, 0, 0, 0, 0)
    nec.fr_card(0, 1, megahertz, 0)
    nec.xq_card(0)
    impedance = complex(nec.get_input_parameters(0).get_impedance()[0])
    return impedance, np.array(nec.get_structure_currents(0).get_current())


def _serve() -> None:
    # Whatever NEC prints must not get among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            fields, frequencies = pickle.load(sys.stdin.buffer)
            try:
                reply = [_solve(Mesh(*fields), each) for each in frequencies]
            except RuntimeError:
                reply = None
            pickle.dump(reply, replies)
            replies.flush()


class Solver:
    """A child process that runs NEC. It is started again after a crash."""

    def __init__(self) -> None:
        self.child: Any = None

    def solve(self, mesh: Mesh, frequencies: list[float]) -> list[Currents] | None:
        """None if NEC refuses the shape, or dies of it."""
        if self.child is None:
            pipes: Any = {
                "stdin": subprocess.PIPE,
                "stdout": subprocess.PIPE,
                "stderr": subprocess.DEVNULL,
            }
            # In a session of its own, so that Ctrl-C cannot pass for a crash.
            self.child = subprocess.Popen(
                [sys.executable, "-P", __file__], start_new_session=True, **pipes
            )
        try:
            pickle.dump((tuple(mesh), frequencies), self.child.stdin)
            self.child.stdin.flush()
            reply = pickle.load(self.child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            return None
        return reply and [Currents(*each) for each in reply]

    def close(self) -> None:
        if child := self.child:
            self.child = None
            child.kill()
            with contextlib.suppress(OSError), child:
                pass

    __del__ = close


if __name__ == "__main__":
    _serve()
