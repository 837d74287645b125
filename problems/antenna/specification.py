"""What an antenna must do, and the room that it has."""

from typing import Annotated, Literal, Self

import numpy as np
from evorun.problems.antenna.far_field import LIGHT_SPEED, Directions
from pydantic import Field, model_validator

from evorun.compiled import Array
from evorun.settings import Count, Positive, Real, Settings

# Segments a wavelength in the search's mesh. The reported mesh has twice as many.
SEGMENTS = 14
# A segment of the mesh that checks the reported one must still be two radii long.
RADII_A_SEGMENT = 8 / 0.75
MAX_WAVELENGTHS = 30
Span = Annotated[list[Annotated[Real, Field(ge=0, le=360)]], Field(min_length=2, max_length=2)]


class Band(Settings):
    """A frequency, and the highest VSWR allowed there."""

    megahertz: Positive
    vswr: Annotated[Real, Field(gt=1)] | None = None


class Mask(Settings):
    """In dBi or dBic, over theta from the zenith and phi from the x axis, in degrees."""

    theta: Span
    phi: Span = [0, 360]  # noqa: RUF012  (pydantic copies it)
    at_least: Real | None = None
    at_most: Real | None = None
    varies_by: Positive | None = None

    @model_validator(mode="after")
    def _ask_for_something(self) -> Self:
        if (self.at_least, self.at_most, self.varies_by) == (None, None, None):
            raise ValueError("give at_least, at_most or varies_by")
        return self

    def covers(self, directions: Directions) -> Array:
        """A span of phi may run through 0."""
        (low, high), (start, stop) = self.theta, self.phi
        covered = (low <= directions.theta) & (directions.theta <= high)
        if self.phi != [0, 360]:
            covered &= (directions.phi - start) % 360 <= stop - start + 360 * (stop < start)
        return np.asarray(covered)

    def __str__(self) -> str:
        around = "" if self.phi == [0, 360] else ", phi {:g} to {:g}".format(*self.phi)
        return "theta {:g} to {:g}".format(*self.theta) + around


class Specification(Settings):
    """An antenna's requirements, its size limits and its kind of shape."""

    bands: Annotated[list[Band], Field(min_length=1, max_length=20)]
    impedance: Positive
    polarisation: Literal["right", "left", "vertical", "horizontal", "total"]
    masks: Annotated[list[Mask], Field(min_length=1, max_length=50)]
    ground: Literal["perfect", "none"]
    wire_radius: Positive
    width: Positive
    height: Positive
    shape: Literal["bent", "yagi"]
    wires: Annotated[Count, Field(ge=2, le=30)]

    @model_validator(mode="after")
    def _suit_nec(self) -> Self:
        if (self.shape == "bent") != self.grounded:
            raise ValueError("problem.shape=bent needs ground=perfect, and yagi needs ground=none")
        if self.wire_radius * RADII_A_SEGMENT > self.segment:
            most = self.segment / RADII_A_SEGMENT
            raise ValueError(
                f"problem.wire_radius must be at most {most:.3g} mm for NEC's thin wires"
            )
        if max(self.width, self.height) > MAX_WAVELENGTHS * self.wavelength:
            raise ValueError(
                f"problem.width and height, in mm, must be within {MAX_WAVELENGTHS} wavelengths"
            )
        if min(self.width, self.height) < 2 * self.segment:
            raise ValueError(f"problem.width and height must be at least {2 * self.segment:.3g} mm")
        return self

    @property
    def grounded(self) -> bool:
        return self.ground == "perfect"

    @property
    def frequencies(self) -> list[float]:
        return [band.megahertz for band in self.bands]

    @property
    def wavelength(self) -> float:
        """The shortest."""
        return LIGHT_SPEED / max(self.frequencies)

    @property
    def segment(self) -> float:
        return self.wavelength / SEGMENTS
