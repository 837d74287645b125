"""What the report's figures have in common."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator

from evorun.analysis.study import Numbers

WIDTH = 7.0
MAX_LINES = 12
MAX_LABEL = 44
# Positive values that span more than this factor get a logarithmic axis.
LOG_AXIS_RANGE = 100
_COLOURS = ("0072b2", "d55e00", "009e73", "cc79a7", "e69f00", "56b4e9", "222222", "8c6d31")
_SETTINGS: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    # A fixed place spares measuring every tick label.
    "axes.titley": 1.0,
    "legend.frameon": False,
    # Users' names stay text.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "evorun",
    # Journals refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
}


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def clipped(text: str, width: int = MAX_LABEL) -> str:
    return text if len(text) <= width else f"{text[: width // 3]}…{text[width // 3 - width + 1 :]}"


def line_styles(names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Colours that the colour-blind can tell apart, then the same ones dashed."""
    return {
        name: {"color": f"#{_COLOURS[at % len(_COLOURS)]}", "linestyle": "--" if at >= 8 else "-"}
        for at, name in enumerate(names)
    }


class Scale:
    """Linear, or logarithmic with zero at its foot, where matplotlib's own would lose the zeros."""

    def __init__(self, values: Numbers, minimized: bool = True) -> None:
        values = values[np.isfinite(values)]
        positive = values[values > 0]
        wide = len(positive) and positive.max() / LOG_AXIS_RANGE > positive.min()
        self.logarithmic = bool(minimized and wide and values.min() >= 0)
        self._zero = None
        if self.logarithmic and values.min() == 0:
            low, high = np.log10([positive.min(), positive.max()])
            self._zero = float(np.floor(low - (high - low) / 8))

    def __call__(self, values: Numbers) -> Numbers:
        """Where the values are drawn."""
        values = np.where(np.isfinite(values), values, np.nan)
        if not self.logarithmic:
            return values
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(values == 0, self._zero or 0.0, np.log10(values))

    def label(self, axis: Axis, ticks: int = 5) -> None:
        locator = MaxNLocator(ticks, integer=self.logarithmic, steps=[1, 2, 5, 10])
        axis.set_major_locator(locator)
        if not self.logarithmic:
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value + 0.0:.7g}"))
            return
        if (zero := self._zero) is not None:
            low, high = axis.get_view_interval()
            places = np.array(locator.tick_values(low, high))
            axis.set_ticks([zero, *places[(places > zero + (high - zero) / 9) & (places <= high)]])
        axis.set_major_formatter(FuncFormatter(lambda p, _: "0" if p == zero else f"1e{p + 0.0:g}"))


def count_axis(axes: Axes, ticks: int = 4) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def panels(
    titles: Sequence[str], styles: dict[str, dict[str, Any]], x_label: str, y_label: str
) -> tuple[Figure, list[Axes]]:
    """A panel for each title under one legend. Fixed margins are quicker than a layout engine."""
    columns = 2 if len(titles) == 4 else min(len(titles), 3)
    rows = -(-len(titles) // columns)
    names = [clipped(name) for name in styles]
    across = max(1, min(len(names), int(100 / (max(map(len, names), default=0) + 7))))
    top, bottom = 0.35 + 0.2 * -(-len(names) // across), 0.55
    height = top + bottom + rows * {1: 3.2, 2: 2.4, 3: 1.9}[columns] - 0.3
    figure = Figure(figsize=(WIDTH, height))
    grid = figure.add_gridspec(rows, columns, left=0.125, right=0.975, wspace=0.38, hspace=0.42)
    grid.update(top=1 - top / height, bottom=bottom / height)
    every = [figure.add_subplot(grid[at]) for at in range(len(titles))]
    for axes, title in zip(every, titles, strict=True):
        axes.set_title(clipped(title, 100 // columns), fontsize=9 if columns < 3 else 8)
        axes.tick_params(labelsize=8)
        # Left to themselves, even empty labels measure every tick to find their place.
        axes.xaxis.set_label_coords(0.5, 0)
        axes.yaxis.set_label_coords(0, 0.5)
    figure.supxlabel(x_label, fontsize=9, y=0.08 / height)
    figure.supylabel(y_label, fontsize=9, x=0.005)
    if styles:
        lines = [Line2D([], [], linewidth=2, **style) for style in styles.values()]
        figure.legend(lines, names, loc="upper center", ncols=across, fontsize=8)
    return figure, every
