"""The base of the problems that maximise a function of so many bits."""

from evorun.encodings.bits import Bits
from evorun.engine.interfaces import Problem
from evorun.settings import GeneCount


class BitStringProblem(Problem):
    """A function of a bit string, to be maximised."""

    bits: GeneCount

    @property
    def space(self) -> Bits:
        return Bits(self.bits)

    @property
    def maximize(self) -> bool:
        return True
