"""Lays a chart out and has matplotlib draw it as SVG.

Artists go straight onto the figure, in points. Matplotlib's axes, ticks, legends and layout engines would take
most of the time, and a legend laid out here has room of its own, so it never covers data.
"""

import io
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform

from reportgen.figures.chart import GRID, INK, MARKERS, TALLEST, Axis, Chart, Mark, Panel, Style, apart
from reportgen.figures.labels import FONT, TEXT_SIZE, needs_outlines, width_of, wrapped

SETTINGS: dict[Any, Any] = {name: value for name, value in matplotlib.rcParamsDefault.items() if name != "backend"} | {
    "font.sans-serif": [FONT, "Verdana"],
    "svg.fonttype": "none",  # text stays text, so the reader's fonts supply any script
    "svg.hashsalt": "reportgen",
    "text.parse_math": False,
}
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings are global

# In points.
EDGE, GAP, LINE, TITLE_SIZE, SAMPLE = 3.0, 4.0, 11.0, 8.5, 18.0
TICK_INK = "#4d4d4d"
LEGEND_LINES, MOST_LEGEND_LINES = 3, 20  # beyond the first, a legend makes the figure taller


@dataclass(frozen=True)
class Box:
    left: float
    bottom: float
    right: float
    top: float


def as_svg(chart: Chart) -> str:
    with _ONE_AT_A_TIME, matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        output = io.StringIO()
        FigureCanvasSVG(Canvas(chart).figure).print_svg(output, metadata=NO_METADATA)
    svg = output.getvalue()
    return svg[svg.index("<svg") :]


class Canvas:
    def __init__(self, chart: Chart) -> None:
        self.width = 72 * chart.size[0]
        legend = self._legend_lines(chart)
        self.height = min(72 * TALLEST, 72 * chart.size[1] + LINE * max(0, len(legend) - LEGEND_LINES))
        self.figure = Figure((self.width / 72, self.height / 72), dpi=72, facecolor="white")
        self._draw_legend(legend)
        floor = EDGE + (LINE * len(legend) + GAP if legend else 0)
        rows = [chart.panels[at : at + chart.columns] for at in range(0, len(chart.panels), chart.columns)]
        height = (self.height - floor) / len(rows)
        for position, panels in enumerate(reversed(rows)):
            self._draw_row(panels, chart.columns, floor + position * height, height)

    def _legend_lines(self, chart: Chart) -> list[list[Mark | str]]:
        labelled = {(it.label, it.kind, it.style): it for panel in chart.panels for it in panel.marks if it.label}
        lines: list[list[Mark | str]] = []
        for entry in labelled.values():
            if lines and sum(map(_entry_width, [*lines[-1], entry])) - LINE <= self.width - 2 * EDGE:
                lines[-1].append(entry)
            else:
                lines.append([entry])
        if len(lines) > MOST_LEGEND_LINES:
            lines[MOST_LEGEND_LINES - 2 : -1] = [["…"]]
        return lines + [[line] for it in chart.remarks for line in wrapped(it, self.width - 2 * EDGE, TEXT_SIZE)]

    def _draw_legend(self, lines: Sequence[Sequence[Mark | str]]) -> None:
        for position, entries in enumerate(reversed(lines)):
            x, y = (self.width - sum(map(_entry_width, entries)) + LINE) / 2, EDGE + LINE * (position + 0.5)
            for entry in entries:
                if isinstance(entry, str):
                    self._text(self.width / 2, y, entry, TICK_INK)
                    continue
                sample = _sample_width(entry)
                xs, ys = {"line": ([0, 1], [0, 0]), "area": ([0, 1, 1, 0, 0], [-3, -3, 3, 3, -3])}.get(
                    entry.kind, ([0.5], [0])
                )
                self._draw(entry.kind, x + sample * np.array(xs), y + np.array(ys), entry.style)
                self._text(x + sample + GAP, y, entry.label or "", INK, align="left")
                x += _entry_width(entry)

    def _draw_row(self, panels: Sequence[Panel], columns: int, floor: float, height: float) -> None:
        """Panels of equal size, in what their titles and tick labels leave."""
        y_titles = [wrapped(panel.y.title, height - 2 * LINE, TITLE_SIZE) for panel in panels]
        indents = [
            max(LINE * len(title) + GAP * bool(title) + _widest(it.y), 0 if it.x.named else _widest(it.x) / 2) + GAP
            for it, title in zip(panels, y_titles, strict=True)
        ]
        overhang = max(2 * GAP, *(_widest(panel.x) / 2 - GAP for panel in panels if not panel.x.named), 0)
        width = (self.width - 2 * EDGE - sum(indents) - GAP * (columns - len(panels))) / columns - overhang
        x_titles = [wrapped(panel.x.title, width + 2 * GAP, TITLE_SIZE) for panel in panels]
        turned = [it.x.named and _widest(it.x) + 2 > width / len(it.x.ticks) for it in panels]
        ticks_height = max(_widest(it.x) + GAP if turn else LINE + 1 for it, turn in zip(panels, turned, strict=True))
        bottom, top = floor + ticks_height + LINE * max(map(len, x_titles)) + 2, floor + height - EDGE - 2
        left = EDGE
        for panel, indent, x_title, y_title, turn in zip(panels, indents, x_titles, y_titles, turned, strict=True):
            wide, high = (min(width, top - bottom),) * 2 if panel.square else (width, top - bottom)
            inset = left + (width - wide) / 2
            box = Box(inset + indent, top - high, inset + indent + wide, top)
            for line, text in enumerate(x_title):
                y = box.bottom - ticks_height - LINE * (line + 0.5) - 1
                self._text((box.left + box.right) / 2, y, text, INK, TITLE_SIZE)
            for line, text in enumerate(y_title):
                reach = width_of(text, TITLE_SIZE) / 2
                y = min((box.bottom + box.top) / 2, top - reach)
                self._text(inset + LINE * (line + 0.5), y, text, INK, TITLE_SIZE, turned=True)
            self._draw_axes(panel, box, turn)
            self._draw_marks(panel, box)
            left += indent + width + overhang

    def _draw_axes(self, panel: Panel, box: Box, turned: bool) -> None:
        xs = _placed(list(panel.x.ticks), panel.x, box.left, box.right)
        ys = _placed(list(panel.y.ticks), panel.y, box.bottom, box.top)
        grid = Style(GRID, width=0.6)
        if not panel.x.named:
            self._draw("line", apart(xs, xs), np.tile([box.bottom, box.top, np.nan], len(xs)), grid)
        if not panel.y.named:
            self._draw("line", np.tile([box.left, box.right, np.nan], len(ys)), apart(ys, ys), grid)
        for x, label in _legible(panel.x, xs, _widest(panel.x) + GAP):
            if turned:
                self._text(x, box.bottom - 3, label, TICK_INK, align="right", turned=True)
            else:
                self._text(x, box.bottom - 7, label, TICK_INK)
        for y, label in _legible(panel.y, ys, LINE):
            self._text(box.left - 3, y, label, TICK_INK, align="right")

    def _draw_marks(self, panel: Panel, box: Box) -> None:
        for mark in panel.marks:
            x, y = _placed(mark.x, panel.x, box.left, box.right), _placed(mark.y, panel.y, box.bottom, box.top)
            leaves = (x < box.left - 1) | (x > box.right + 1) | (y < box.bottom - 1) | (y > box.top + 1)
            self._draw(mark.kind, x, y, mark.style, box if leaves.any() else None)
        for note in panel.notes:
            x, y = _placed(note.x, panel.x, box.left, box.right), _placed(note.y, panel.y, box.bottom, box.top)
            self._text(float(x), float(y), note.text, note.colour, note.size, note.align)

    def _draw(self, kind: str, x: Any, y: Any, style: Style, clip: Box | None = None) -> None:
        drawn = ~np.isnan(x + y)
        if not drawn.any():
            return
        if kind == "specks":  # as the round ends of one path, many dots take a third of the bytes of markers
            x, y = apart(x, x + 0.1), apart(y, y)
        x, y = x.round(2), y.round(2)
        dashes: Any = (0, style.dashes) if style.dashes else "-"
        artist: Line2D | PathPatch
        if kind == "area":
            starts = ~np.r_[False, drawn[:-1]]
            path = Path(np.column_stack([x, y])[drawn], np.where(starts, Path.MOVETO, Path.LINETO)[drawn])
            face = to_rgba(style.colour, style.opacity) if style.opacity else "none"
            edge = style.colour if style.width else "none"
            artist = PathPatch(path, facecolor=face, edgecolor=edge, linewidth=style.width, linestyle=dashes)
        elif kind == "points":
            face, edge = ("white", style.colour) if style.hollow else (style.colour, "white")
            size = style.size * MARKERS.get(style.marker, 0.8)
            rim = 1.0 if style.hollow else 0.5 if style.size > 4 else 0
            artist = Line2D(x, y, linestyle="", marker=style.marker, ms=size, mfc=face, mec=edge, mew=rim)
        else:
            cap: Any = "round" if kind == "specks" else "butt"
            artist = Line2D(
                x, y, lw=style.width, ls=dashes, color=style.colour, alpha=style.opacity, solid_capstyle=cap
            )
        if clip:
            artist.set_clip_box(Bbox.from_extents(clip.left, clip.bottom, clip.right, clip.top))
        self._add(artist)

    def _text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str,
        size: float = TEXT_SIZE,
        align: Any = "center",
        turned: bool = False,
    ) -> None:
        """`x` and `y` are at half the height of a digit."""
        x, y = (x + 0.36 * size, y) if turned else (x, y - 0.36 * size)
        artist = Text(round(x, 2), round(y, 2), text, color=colour, size=size, ha=align, rotation_mode="anchor")
        artist.set_rotation(90 * turned)
        if needs_outlines(text):
            artist.set_path_effects([Normal()])
        self._add(artist)

    def _add(self, artist: Any) -> None:
        artist.set_transform(IdentityTransform())
        artist.set_zorder(0)  # the order of drawing is the order of adding
        self.figure.add_artist(artist)


def _placed(values: Any, axis: Axis, start: float, end: float) -> Any:
    values = np.asarray(values, float)
    share = np.where(np.isinf(values), values > 0, (values - axis.start) / (axis.end - axis.start))
    return start + share * (end - start)


def _legible(axis: Axis, places: Any, room: float) -> Iterator[tuple[float, str]]:
    """Every tick, or every second or third where labels would touch, keeping 0."""
    crowded = not axis.named and len(places) > 1
    stride = math.ceil(room / np.diff(places).min()) if crowded else 1
    zero = list(axis.ticks).index(0) if 0 in axis.ticks else 0
    return zip(
        places.tolist()[zero % stride :: stride], list(axis.ticks.values())[zero % stride :: stride], strict=True
    )


def _widest(axis: Axis) -> float:
    return max(map(width_of, axis.ticks.values()), default=0)


def _sample_width(mark: Mark) -> float:
    return SAMPLE if mark.kind == "line" else SAMPLE / 2


def _entry_width(entry: Mark | str) -> float:
    return LINE + (
        width_of(entry) if isinstance(entry, str) else _sample_width(entry) + GAP + width_of(entry.label or "")
    )
