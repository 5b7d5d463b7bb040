"""What a figure shows, as plain data in the data's own units. `canvas` lays it out and draws it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

# In inches. A report sets the half-width figures in pairs.
SQUARE, LOW, KEY = (3.4, 3.3), (3.4, 2.5), (6.9, 2.1)
TALLEST = 7.5

# The same as in r_reference/drawing.R. Dashes and gaps are in line widths.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
DASHES = ((), (4, 2), (1, 2), (4, 2, 1, 2), (8, 2), (2, 2), (8, 2, 2, 2), (4, 2, 1, 2, 1, 2))
MARKERS = {
    "o": 1.1,
    "s": 1.0,
    "^": 1.25,
    "D": 0.9,
    "v": 1.25,
    "P": 1.35,
    "X": 1.35,
    "*": 1.7,
}  # scaled to look alike
INK, GREY, GRID = "#1f2933", "#737373", "#e6e8eb"


@dataclass(frozen=True)
class Style:
    colour: str
    dashes: tuple[int, ...] = ()
    width: float = 1.3  # of a line, of an area's outline or of a speck, in points
    marker: str = "o"
    size: float = 5.0
    hollow: bool = False
    opacity: float = 1.0

    def but(self, **changes: Any) -> "Style":
        return replace(self, **changes)

    @property
    def plain(self) -> "Style":
        return self.but(dashes=(), width=0.9)


REFERENCE, RULE = Style(GREY, (4, 4), 0.8), Style(INK, width=0.8)


def nth_style(position: int) -> Style:
    """Past the palette, dashes and markers shift by one, so that each combination is new."""
    turn, colour = divmod(position, len(COLOURS))
    shape = (colour + turn) % len(DASHES)
    return Style(COLOURS[colour], DASHES[shape], marker=list(MARKERS)[shape])


@dataclass(frozen=True)
class Mark:
    """None or NaN lifts the pen, so one mark can hold many strokes or shapes. Infinity is the panel's edge."""

    kind: Literal["line", "points", "specks", "area"]
    x: Any
    y: Any
    style: Style
    label: str | None = None  # puts it in the legend


@dataclass(frozen=True)
class Note:
    x: float
    y: float
    text: str
    colour: str = INK
    size: float = 8.0
    align: Literal["left", "center", "right"] = "center"


@dataclass(frozen=True)
class Axis:
    title: str
    start: float  # at the left or the bottom
    end: float
    ticks: dict[float, str]
    named: bool = False  # its ticks are categories: none may be dropped, and they get no grid


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    notes: Sequence[Note] = ()
    square: bool = False


@dataclass(frozen=True)
class Chart:
    size: tuple[float, float]
    panels: Sequence[Panel]  # in reading order
    columns: int = 1
    remarks: Sequence[str] = ()  # they follow the legend


def steps(x: ArrayLike, y: ArrayLike, first: Literal["vertical", "horizontal"]) -> tuple[Any, Any]:
    xs, ys = np.repeat(np.asarray(x, float), 2), np.repeat(np.asarray(y, float), 2)
    return (xs[:-1], ys[1:]) if first == "vertical" else (xs[1:], ys[:-1])


def apart(*corners: Any) -> Any:
    """One coordinate of many separate shapes, from that coordinate of each of their corners."""
    return np.column_stack(np.broadcast_arrays(*(np.asarray(it, float) for it in corners), np.nan)).ravel()


def boxes(left: Any, right: Any, bottom: Any, top: Any, style: Style, label: str | None = None) -> Mark:
    left, right, bottom, top = np.broadcast_arrays(left, right, bottom, top)
    return Mark("area", apart(left, right, right, left), apart(bottom, bottom, top, top), style.but(width=0), label)


def histogram(low: Any, high: Any, heights: Any, style: Style, label: str | None = None) -> Mark:
    """Of ranges that follow each other. It is one outline, so that two can overlap."""
    x, y = np.column_stack([low, high]).ravel(), np.repeat(heights, 2)
    return Mark("area", np.r_[x[0], x, x[-1]], np.r_[0, y, 0], style.but(width=1.0, opacity=0.25), label)


def bars(places: Any, heights: Any, position: int, count: int, style: Style, label: str | None) -> Mark:
    """One of `count` sets of bars that stand side by side at whole numbers."""
    left = places - 0.4 + 0.8 * position / count
    return boxes(left + 0.03 / count, left + 0.77 / count, 0, heights, style, label)


def across(y: float | None, style: Style = REFERENCE, label: str | None = None) -> list[Mark]:
    return [] if y is None else [Mark("line", [-np.inf, np.inf], [y, y], style, label)]


def upright(x: float | None, style: Style = REFERENCE, label: str | None = None) -> list[Mark]:
    return [] if x is None else [Mark("line", [x, x], [-np.inf, np.inf], style, label)]


def diagonal(label: str | None, low: float = 0, high: float = 1) -> Mark:
    return Mark("line", [low, high], [low, high], REFERENCE, label)


def legend_entry(kind: Literal["line", "points", "area"], style: Style, label: str | None) -> Mark:
    return Mark(kind, [], [], style, label)


def blue(depth: float) -> str:
    """From nearly white at 0 to a dark blue at 1."""
    stops = ((244, 207, 0, 8), (248, 229, 114, 62), (251, 242, 178, 104))
    return "#" + "".join(f"{round(np.interp(depth, (0, 0.2, 0.8, 1), channel)):02x}" for channel in stops)
