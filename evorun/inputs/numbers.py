"""A column of numbers, with its decimal mark and its unit."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evorun.inputs.cells import number_readings
from evorun.inputs.column import Cells, Column, ColumnType

MARKS = {"decimal_point": ".", "decimal_comma": ","}
GROUPED = "grouped"


def _proven_marks(readings: dict[str, NDArray[Any]]) -> set[str]:
    """The decimal marks without which some cell is no number."""
    point, comma = np.isnan(readings["."]), np.isnan(readings[","])
    return {mark for mark, only in ((".", comma & ~point), (",", point & ~comma)) if only.any()}


def _doubtful(readings: dict[str, NDArray[Any]]) -> NDArray[Any]:
    return np.asarray(np.abs(readings["."] - readings[","]) > 0)


def _beside_small_wholes(readings: dict[str, NDArray[Any]]) -> bool:
    """Whether 1.572 stands beside whole numbers such as 516, and beside none such as 1572."""
    whole = np.abs(readings["."][readings["."] == readings[","]])
    return bool(_doubtful(readings).any() and 0 < whole.max(initial=0) < 1000)


def evidence_in(texts: list[str]) -> set[str]:
    """What a column shows of its file: its decimal mark, or that digits may be grouped."""
    readings = number_readings(texts)[0]
    return _proven_marks(readings) or ({GROUPED} if _beside_small_wholes(readings) else set())


def _looks_grouped(cells: Cells, readings: dict[str, NDArray[Any]]) -> bool:
    typed = np.array([isinstance(cell, str) for cell in cells.different])
    if _beside_small_wholes({mark: values[typed] for mark, values in readings.items()}):
        return True
    # Between commas or spaces, 2.500 comes from a program that prints three decimals.
    printed = cells.separator in (",", " ") and not any("€" in text for text in cells.texts)
    values = readings[","][_doubtful(readings)]
    return bool(len(values) > 2 and not printed and not (values % 10).any())


def _mark(cells: Cells, readings: dict[str, NDArray[Any]], usual: str | None) -> str | None:
    """The column's own evidence decides. Only a doubt that it leaves goes to the other columns."""
    if len(proven := _proven_marks(readings)) == 1:
        return proven.pop()
    if proven:
        only = (np.isnan(readings[a]) & ~np.isnan(readings[b]) for a, b in (".,", ",."))
        rarer = min(only, key=lambda cells_only: cells.counts[cells_only].sum())
        raise cells.error(rarer, "has another decimal mark than the rest")
    if not (doubtful := _doubtful(readings)).any():
        return None
    others = cells.conventions() & {".", ","}
    has_points = bool((np.abs(readings[","]) > np.abs(readings["."]))[doubtful].all())
    grouped = has_points and _looks_grouped(cells, readings)
    if usual and others <= {usual} and cells.separator != {".": ";", ",": ","}[usual]:
        return usual
    if len(others) == 1 and (others == {"."} or grouped or not has_points):
        return others.pop()
    suspect = grouped or GROUPED in cells.conventions() or cells.separator == ";"
    if has_points and not others and not suspect:
        return "."
    problem = f"has a {'point' if has_points else 'comma'} that may mark decimals or thousands"
    hint = "" if cells.declarable else "; write it with a decimal point and another count of digits"
    raise cells.error(doubtful, problem + hint, *MARKS)


def _unit(cells: Cells, units: NDArray[Any], values: NDArray[Any], remedies: Sequence[str]) -> str:
    # 0 is the same in any unit, and is often written without one.
    counted = cells.given & ((values != 0) | (units != ""))
    if len(found := Counter(units[counted].tolist())) > 1:
        unit = found.most_common(1)[0][0]
        rest = f"the rest are in {unit}" if unit else "the rest have none"
        raise cells.error(counted & (units != unit), f"has another unit: {rest}", *remedies)
    return str(next(iter(found), ""))


def number_column(cells: Cells, declared: str | None, usual: ColumnType | None) -> Column:
    if cells.cells.dtype != object:
        if np.isinf(cells.cells).any():
            raise cells.error(np.isinf(cells.different), "is not a finite number")
        return Column(cells.name, ColumnType(kind="number", unit=""), cells.cells)
    readings, units = number_readings(cells.different)
    remedies = () if declared or usual else ("category", "identifier")
    if (words := cells.given & np.isnan(readings["."]) & np.isnan(readings[","])).any():
        raise cells.error(words, "is not a finite number", *remedies)
    mark = MARKS.get(declared or "") or _mark(
        cells, readings, usual.decimal_mark if usual else None
    )
    values = readings[mark or "."]
    if (wrong := cells.given & np.isnan(values)).any():
        raise cells.error(wrong, f"is no number with a {declared}".replace("_", " "))
    unit = _unit(cells, units, values, remedies)
    remarks = [f"in {unit}"] * bool(unit) + ["decimal comma"] * (mark == ",")
    own = ColumnType(kind="number", decimal_mark=mark, unit=unit)  # type: ignore[arg-type]
    return Column(cells.name, own, cells.by_row(values), remarks)
