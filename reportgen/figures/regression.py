"""Figures of predicted values, quantiles and intervals."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.figures.axes import extent, named_axis, number_axis, signed, unit_axis, with_width
from reportgen.figures.chart import (
    GREY,
    LOW,
    REFERENCE,
    RULE,
    SQUARE,
    Chart,
    Mark,
    Panel,
    Style,
    across,
    apart,
    blue,
    boxes,
    diagonal,
    histogram,
    legend_entry,
    nth_style,
    steps,
    upright,
)
from reportgen.figures.source import Columns, Pen, Source
from reportgen.predictions import Floats

SHADES = 6
RROC_REACH = 4  # times the models' own totals; the curve's far ends follow single outliers


def _specks(x: Floats, y: Floats, cases: Floats) -> list[Mark]:
    """A row that stands for more cases is larger. One path is evenly opaque, so three layers let crowding show."""
    width = (2.6 if len(x) > 100 else 3.6) + np.round(3 * np.sqrt((cases - cases.min()) / cases.max()))
    layers = [(it, (width == it) & (np.arange(len(x)) % 3 == layer)) for it in np.unique(width) for layer in range(3)]
    return [Mark("specks", x[rows], y[rows], nth_style(0).but(width=it, opacity=0.5)) for it, rows in layers]


def _density(s: Source, cells: Columns) -> list[Mark]:
    """Each shade covers the darker cells too, and joins neighbours in a column: few shapes, and no seams."""
    (left, right), (bottom, top) = (with_width(cells[f"{axis}_low"], cells[f"{axis}_high"]) for axis in "xy")
    least, most = cells["cases"].min(), cells["cases"].max()
    marks = []
    for shade, floor in enumerate(np.unique(least * (most / least) ** (np.arange(SHADES) / SHADES))):
        at = np.flatnonzero(cells["cases"] >= floor)
        parted = (left[at][1:] != left[at][:-1]) | (bottom[at][1:] != top[at][:-1])
        first, last = at[np.r_[True, parted]], at[np.r_[parted, True]]
        label = (
            s.word("cases_from", cases=float(f"{cells['cases'][at].min():.3g}")) if shade in (0, SHADES - 1) else None
        )
        style = Style(blue(0.2 + 0.7 * shade / (SHADES - 1)))
        marks.append(boxes(left[first], right[first], bottom[first], top[last], style, label))
    return marks


def observed_predicted(s: Source, model: Pen) -> Chart | None:
    if it := s.columns("scatter", model):
        marks = _specks(it["predicted"], it["observed"], it["cases"])
    elif it := s.columns("density", model):
        marks = _density(s, it)
    else:
        return None
    limits = extent(*(mark.x for mark in marks), *(mark.y for mark in marks))
    x, y = (number_axis(s.texts, s.texts(f"axis.{key}"), limits) for key in ("predicted", "observed"))
    return Chart(SQUARE, [Panel(x, y, [*marks, diagonal(s.word("exact"), *limits)], square=True)])


def residuals(s: Source, model: Pen) -> Chart | None:
    if it := s.columns("scatter", model):
        marks = _specks(it["predicted"], it["observed"] - it["predicted"], it["cases"])
    elif it := s.columns("residual_density", model):
        marks = _density(s, it)
    else:
        return None
    x = number_axis(s.texts, s.texts("axis.predicted"), *(mark.x for mark in marks))
    y = number_axis(s.texts, s.word("residual"), 0, *(mark.y for mark in marks))
    return Chart(LOW, [Panel(x, y, marks + across(0, RULE))])


def residual_histogram(s: Source) -> Chart | None:
    if not (curves := s.curves("residual_histogram")):
        return None
    ranges = [with_width(it["low"], it["high"]) for _, it in curves]
    widths = [high[0] - low[0] for low, high in ranges]
    # Each model has bins of its own. Heights are per the first model's bin, so that equal areas are equal shares.
    marks = [
        histogram(
            *edges,
            it["cases"] / it["cases"].sum() * (widths[0] / width),
            pen.style,
            pen.label,
            0.08 if s.several else 0.25,
        )
        for (pen, it), edges, width in zip(curves, ranges, widths, strict=True)
    ]
    title = s.word("share_per_width", width=float(f"{widths[0]:.3g}")) if len(curves) > 1 else s.word("share_of_cases")
    x = number_axis(s.texts, s.word("residual_defined"), 0, *(mark.x for mark in marks), ticks=6)
    y = number_axis(s.texts, title, *(mark.y for mark in marks), percent=True)
    return Chart(LOW, [Panel(x, y, marks + upright(0, RULE))])


def rec(s: Source) -> Chart | None:
    if not (curves := s.curves("rec", "share")):
        return None
    widest = max((it for _, it in curves), key=lambda it: it["tolerance"][-1])
    end = widest["tolerance"][-1]
    marks = [
        Mark(
            "line",
            *steps(np.r_[0, it["tolerance"], end], np.r_[0, it["share"], 1], "horizontal"),
            pen.style,
            pen.label or s.word("model"),
        )
        for pen, it in curves
    ]
    marks += [Mark("line", widest["tolerance"], widest["baseline"], REFERENCE, s.word("median"))]
    x = number_axis(s.texts, s.texts("axis.tolerance"), 0, end or 1)
    return Chart(SQUARE, [Panel(x, unit_axis(s.texts, s.texts("axis.share_within")), marks)])


def rroc(s: Source) -> Chart | None:
    if not (curves := s.curves("rroc", "over", "under")):
        return None
    marks = [Mark("line", it["over"], it["under"], pen.style, pen.label) for pen, it in curves]
    own = [
        Mark("points", it["over"][it["shift"] == 0], it["under"][it["shift"] == 0], pen.style.but(size=6))
        for pen, it in curves
    ]
    whole, near = (max(extent(0, *(it.x for it in group), *(-it.y for it in group))) for group in (marks, own))
    reach = min(whole, RROC_REACH * near)
    style = Style(GREY, size=6) if s.several else own[0].style
    marks += [
        Mark("line", [0, reach], [0, -reach], REFERENCE, s.word("unbiased")),
        *own,
        legend_entry("points", style, s.word("no_shift")),
    ]
    x = number_axis(s.texts, s.measure_name("rroc_over"), 0, reach)
    return Chart(LOW, [Panel(x, number_axis(s.texts, s.measure_name("rroc_under"), -reach, 0), marks)])


def error_by_range(s: Source) -> Chart | None:
    if not (curves := s.curves("error_by_range", "mae")):
        return None
    ranges, height = curves[0][1], 0.7 / len(curves)
    edges = _distinct_numbers(s, np.r_[ranges["low"][0], ranges["high"]].tolist())
    rows = named_axis(
        s.texts("axis.observed"), [s.word("range", low=low, high=high) for low, high in pairwise(edges)], downwards=True
    )
    panels = []
    for id in ("mae", "bias"):
        marks = [
            boxes(
                0, it[id], top := np.arange(len(it[id])) - 0.35 + at * height, top + 0.92 * height, pen.style, pen.label
            )
            for at, (pen, it) in enumerate(curves)
        ]
        x = number_axis(s.texts, s.measure_name(id), *(mark.x for mark in marks), ticks=3)
        panels.append(Panel(x, replace(rows, title="", ticks={}) if panels else rows, marks + upright(0, RULE)))
    return Chart(LOW, panels, columns=2)


def _distinct_numbers(s: Source, values: list[float]) -> list[str]:
    """With the fewest digits, from three, that tell them apart."""
    digits = next(it for it in range(3, 18) if len({f"{value:.{it}g}" for value in values}) == len(set(values)))
    rounded = [float(f"{value:.{digits}g}") for value in values]
    return [
        signed(s.texts.number(it, digits) if not 1e-4 <= abs(it) < 1e15 and it else s.texts.brief(it, digits + 1))
        for it in rounded
    ]


def coverage(s: Source) -> Chart | None:
    marks, kinds = [], {"quantile_coverage": {}, "interval_coverage": {"hollow": True, "size": 6}}
    keys = {}
    for at, model in enumerate(s.models):
        for id, look in kinds.items():
            if rows := s.rows(id, model.name):
                level, value, low, high = np.array([(row.at, row.value, row.low, row.high) for row in rows], float).T
                level += 0.012 * (at - (len(s.models) - 1) / 2)  # side by side, where models share a level
                marks += [Mark("line", apart(level, level), apart(low, high), model.style.plain)]
                marks += [Mark("points", level, value, model.style.but(**look))]
                keys[model.name] = legend_entry("points", model.style, model.label)
                keys[f" {id}"] = legend_entry(
                    "points", (Style(GREY) if s.several else model.style).but(**look), s.word(id)
                )
    if not marks:
        return None
    x, y = (unit_axis(s.texts, s.word(key), percent=True) for key in ("nominal", "coverage"))
    return Chart(LOW, [Panel(x, y, [*marks, *keys.values(), diagonal(s.word("as_promised"))])])
