"""Figures of predicted values, quantiles and intervals."""

import numpy as np

from reportgen.figures.axes import edge_axis, extent, number_axis, unit_axis, with_width
from reportgen.figures.chart import (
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
    bars,
    blue,
    boxes,
    diagonal,
    legend_entry,
    nth_style,
    steps,
    upright,
)
from reportgen.figures.distributions import distributions
from reportgen.figures.source import Columns, Pen, Source
from reportgen.predictions import Floats

SHADES = 6
RROC_REACH = 4  # times the models' own totals; the curve's far ends follow single outliers


def _specks(x: Floats, y: Floats, cases: Floats) -> list[Mark]:
    """A row that stands for more cases is larger. One path is evenly opaque, so three layers let crowding show."""
    least, opacity = (2.6, 0.55) if len(x) > 100 else (3.8, 0.8)
    width = least + np.round(3 * np.sqrt((cases - cases.min()) / cases.max()))
    layers = [(it, (width == it) & (np.arange(len(x)) % 3 == layer)) for it in np.unique(width) for layer in range(3)]
    return [Mark("specks", x[rows], y[rows], nth_style(0).but(width=it, opacity=opacity)) for it, rows in layers]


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
    x, y = (number_axis(s.texts, s.texts(f"axis.{key}"), limits, ticks=6) for key in ("predicted", "observed"))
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
    marks, y = distributions(s, curves)
    x = number_axis(
        s.texts, s.word("residual_defined"), 0, *(extent(it["low"], it["high"]) for _, it in curves), ticks=6
    )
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
    marks += [
        Mark("line", [0, reach], [0, -reach], REFERENCE, s.word("unbiased")),
        *own,
        legend_entry("points", s.key_style.but(size=6), s.word("no_shift")),
    ]
    x = number_axis(s.texts, s.measure_name("rroc_over"), 0, reach)
    return Chart(LOW, [Panel(x, number_axis(s.texts, s.measure_name("rroc_under"), -reach, 0), marks)])


def error_by_range(s: Source) -> Chart | None:
    if not (curves := s.curves("error_by_range", "mae")):
        return None
    marks = []
    for at, (pen, it) in enumerate(curves):
        places = np.arange(len(it["mae"])) + 0.5
        bar = bars(places, it["mae"], at, len(curves), pen.style.but(opacity=0.6), pen.label)
        middles = np.nanmean(bar.x.reshape(len(places), -1), axis=1)
        marks += [bar, Mark("points", middles, it["bias"], pen.style.but(size=min(5, 2 + 8 / len(curves))))]
    y = number_axis(s.texts, s.word("error"), *(mark.y for mark in marks))
    marks += [
        legend_entry("area", s.key_style.but(width=0, opacity=0.6), s.measure_name("mae")),
        legend_entry("points", s.key_style, s.measure_name("bias")),
    ]
    x = edge_axis(s.texts, s.word("observed_ranges"), np.r_[curves[0][1]["low"][0], curves[0][1]["high"]].tolist())
    return Chart(LOW, [Panel(x, y, across(0, RULE) + marks)])


def coverage(s: Source) -> Chart | None:
    marks, keys = [], []
    for at, model in enumerate(s.models):
        for id, hollow in (("quantile_coverage", False), ("interval_coverage", True)):
            if rows := s.rows(id, model.name):
                level, value, low, high = np.array([(row.at, row.value, row.low, row.high) for row in rows], float).T
                level += min(0.015, 0.06 / len(s.models)) * (at - (len(s.models) - 1) / 2)  # side by side
                marks += [
                    Mark("line", apart(level, level), apart(low, high), model.style.plain),
                    Mark("points", level, value, model.style.but(hollow=hollow, size=4)),
                    legend_entry("points", model.style, model.label),
                ]
                keys += [legend_entry("points", s.key_style.but(hollow=hollow, size=4), s.word(id))]
    if not marks:
        return None
    x, y = (unit_axis(s.texts, s.word(key), percent=True) for key in ("nominal", "coverage"))
    return Chart(LOW, [Panel(x, y, [*marks, *keys, diagonal(s.word("ideal"))])])
