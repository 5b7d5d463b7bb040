"""Ranges and ticks, in the reader's number format."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from reportgen.figures.chart import Axis
from reportgen.texts import Texts

PADDING = 0.05  # as in ggplot2
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def extent(*columns: Any) -> tuple[float, float]:
    """The least and greatest finite value, moved apart when rounding alone parts them."""
    values = np.concatenate([np.asarray(column, float).ravel() for column in columns])
    values = values[np.isfinite(values)].clip(-1e307, 1e307)
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    size = max(abs(low), abs(high))
    if high - low > max(size * 1e-12, 1e-300):
        return low, high
    return low - max(1, size) / 2, high + max(1, size) / 2


def number_axis(texts: Texts, title: str, *columns: Any, ticks: int = 5, percent: bool = False) -> Axis:
    """Wide enough for the columns. A power of ten that huge or tiny values share moves into the title."""
    low, high = extent(*columns)
    start, end = low - PADDING * (high - low), high + PADDING * (high - low)
    power = 0 if percent else _shared_power(low, high)
    unit = 10.0**power
    places = MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10], min_n_ticks=2).tick_values(start / unit, end / unit)
    decimals = 2 - math.floor(math.log10(places[1] - places[0]))
    rounded = [round(float(place), decimals) for place in places if start <= place * unit <= end]
    labels = {place * unit: texts.percent(place) if percent else _tick(texts, place, decimals) for place in rounded}
    return Axis(_titled(title, power), start, end, labels)


def edge_axis(texts: Texts, title: str, edges: Sequence[float]) -> Axis:
    """Ranges drawn equally wide, from 0 to 1, 1 to 2 and so on. Their edges get the digits that tell them apart."""
    power = _shared_power(*edges)
    digits = next(it for it in range(3, 18) if len({f"{edge:.{it}g}" for edge in edges}) == len(set(edges)))
    labels = [signed(texts.brief(float(f"{edge / 10.0**power:.{digits}g}"), digits + 1)) for edge in edges]
    margin = PADDING * (len(edges) - 1)
    return Axis(_titled(title, power), -margin, len(edges) - 1 + margin, dict(enumerate(labels)))


def _shared_power(*values: float) -> int:
    magnitude = math.floor(math.log10(max(1e-300, *map(abs, values)))) if any(values) else 0
    return 0 if -3 <= magnitude < 6 else magnitude // 3 * 3


def _titled(title: str, power: int) -> str:
    return f"{title} (×10{str(power).translate(SUPERSCRIPTS)})" if power else title


def _tick(texts: Texts, value: float, decimals: int) -> str:
    return signed(texts.brief(value, max(0, decimals) + len(str(int(abs(value))))))


def unit_axis(texts: Texts, title: str, percent: bool = False) -> Axis:
    return number_axis(texts, title, [0, 1], percent=percent)


def named_axis(title: str, labels: Sequence[str], *, downwards: bool = False) -> Axis:
    """Categories at 0, 1, 2 and so on."""
    start, end = (len(labels) - 0.5, -0.5) if downwards else (-0.5, len(labels) - 0.5)
    return Axis(title, start, end, dict(enumerate(labels)), named=True)


def signed(number: str) -> str:
    return number.replace("-", "−")


def with_width(low: Any, high: Any) -> tuple[Any, Any]:
    """A constant has one range of no width, which would not show."""
    start, end = extent(low, high)
    margin = (end - start) / 50 if start < low.min() else 0
    return low - margin, high + margin
