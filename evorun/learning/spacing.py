"""The step between the times of a series, and each time's place in whole steps."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evorun.compiled import Array
from evorun.inputs.times import DAY
from evorun.settings import Omissible, Positive, Settings

# A step may be off by this share, through jitter or summer time.
TOLERANCE = 0.25
# Further than any window reaches.
BREAK = 10**8
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
LEAST_DAYS_TO_SHOW_A_WEEK = 15


class Spacing(Settings):
    """The regular step between the times of a series."""

    unit: Literal["number", "second", "month", "weekday"]
    step: Positive
    # With the unit "weekday": which days from Monday the series has, as in 1111100.
    weekdays: Omissible[Annotated[str, Field(pattern="^[01]{7}$")]] = None

    def __str__(self) -> str:
        if self.unit == "weekday":
            days = (day for day, on in zip(WEEKDAYS, self.weekdays or "", strict=True) if on == "0")
            return f"1 day, without {' and '.join(days)}"
        if self.unit == "number":
            return f"{self.step:.6g}"
        units = {"month": 1, "year": 12} if self.unit == "month" else {}
        units = units or {"second": 1, "minute": 60, "hour": 3600, "day": DAY}
        name = next((n for n in reversed(units) if self.step % units[n] == 0), "second")
        count = self.step / units[name]
        return f"{count:.6g} {name}{'s' * (count != 1)}"

    def places(self, times: Array) -> Array:
        """For times in order. Where two are no whole number of steps apart, the series breaks."""
        counts = times
        if self.unit == "month":
            counts = _days(times).astype("datetime64[M]").astype(int)
        elif self.unit == "weekday":
            days = _days(times)
            counts = np.busday_count(days[0], days, weekmask=self.weekdays or "1111111")
        steps = np.diff(counts) / self.step
        whole = np.rint(steps)
        is_regular = (np.abs(steps - whole) <= TOLERANCE) & (whole >= 1) & (whole < BREAK)
        return np.asarray(np.r_[0, np.where(is_regular, whole, BREAK).astype(np.int64).cumsum()])


def _days(times: Array) -> Array:
    """The nearest, since midnight in another time zone lies on either side of it in UTC."""
    return np.asarray(np.floor(times / DAY + 0.49).astype(int).astype("datetime64[D]"))


def _usual(steps: Array) -> float:
    """The step that most others are near."""
    steps = np.sort(steps)
    low, high = (np.searchsorted(steps, steps * (1 + side * TOLERANCE)) for side in (-1, 1))
    best = (high - low).argmax()
    return float(f"{np.median(steps[low[best] : high[best]]):.9g}")


def spacing_of(times: Array, are_dates: bool) -> Spacing:
    """For times that are in order, and not all the same."""
    times = np.unique(times)
    step = _usual(np.diff(times))
    if not are_dates:
        return Spacing(unit="number", step=step)
    days = _days(times)
    if step > 29.5 * DAY and (months := np.diff(days.astype("datetime64[M]").astype(int))).all():
        return Spacing(unit="month", step=_usual(months))
    if step == DAY and len(days) >= LEAST_DAYS_TO_SHOW_A_WEEK:
        present = np.bincount((days.astype(int) + 3) % 7, minlength=7) > 0
        if not present.all():
            return Spacing(unit="weekday", step=1, weekdays="".join(map(str, present.astype(int))))
    return Spacing(unit="second", step=step)
