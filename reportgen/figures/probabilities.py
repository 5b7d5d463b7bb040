"""Figures of probabilities, and of the decisions that rest on them."""

import math

import numpy as np

from reportgen.figures.axes import number_axis, unit_axis, with_width
from reportgen.figures.chart import (
    GREY,
    LOW,
    REFERENCE,
    RULE,
    Axis,
    Chart,
    Mark,
    Panel,
    Style,
    across,
    diagonal,
    histogram,
    legend_entry,
    upright,
)
from reportgen.figures.source import Source


def _probability_axis(s: Source) -> Axis:
    """Shared by the reliability diagram and its neighbour. Risks that are all small fill it."""
    highest = max((it["probability"][-1] for _, it in s.curves("isotonic")), default=1)
    title = s.word("probability" if s.result.task == "binary" else "top_probability")
    return number_axis(s.texts, title, 0, highest if 0 < highest < 0.5 else 1)


def reliability(s: Source) -> Chart | None:
    if not (curves := s.curves("reliability")):
        return None
    fits = s.curves("isotonic")
    lines = [(pen, it["probability"], it["fitted"]) for pen, it in fits] or [
        (pen, it["predicted"], it["observed"]) for pen, it in curves
    ]
    marks = [Mark("line", x, y, pen.style.but(width=1.0), pen.label) for pen, x, y in lines]
    marks += [Mark("points", it["predicted"], it["observed"], pen.style) for pen, it in curves]
    x = _probability_axis(s)
    title = s.word("observed_share" if s.result.task == "binary" else "share_right")
    y = number_axis(s.texts, title, 0, x.end + x.start, *(mark.y for mark in marks))
    style = Style(GREY) if s.several else s.models[0].style
    marks += [legend_entry("points", style, s.word("binned"))]
    marks += [legend_entry("line", style.but(width=1.0), s.word("isotonic"))] if fits else []
    return Chart(LOW, [Panel(x, y, [*marks, diagonal(s.word("calibrated"))])])


def probabilities(s: Source) -> Chart | None:
    marks = []
    for pen, binned in s.curves("reliability"):
        if it := s.columns("score_histogram", pen):
            (low, high), cases = with_width(it["low"], it["high"]), it["negative"] + it["positive"]
        else:
            edges = np.linspace(0, 1, s.result.audit.settings.get("bins", 10) + 1)
            low, high = edges[:-1], edges[1:]
            cases = np.bincount(binned["bin"].astype(int) - 1, binned["cases"], len(low))
        marks.append(histogram(low, high, cases / cases.sum(), pen.style, pen.label, 0.08 if s.several else 0.25))
    if not marks:
        return None
    y = number_axis(s.texts, s.word("share_of_cases"), *(mark.y for mark in marks), percent=True)
    return Chart(LOW, [Panel(_probability_axis(s), y, marks)])


def decision_curve(s: Source) -> Chart | None:
    if not (curves := s.curves("decision_curve", "net_benefit")):
        return None
    marks = [
        Mark("line", it["threshold"], it["net_benefit"], pen.style, pen.label or s.word("model")) for pen, it in curves
    ]
    widest = max((it for _, it in curves), key=lambda it: it["threshold"][-1])
    marks += [Mark("line", widest["threshold"], widest["treat_all"], REFERENCE, s.word("flag_all"))]
    # Net benefit falls without limit, and all that matters below 0 is that it is below 0.
    top = max(np.nanmax(mark.y) for mark in marks)
    reach = top if top > 0 else 0.1
    x = number_axis(s.texts, s.word("risk_threshold"), 0, widest["threshold"])
    y = number_axis(s.texts, s.measure_name("net_benefit"), -0.2 * reach, reach)
    return Chart(LOW, [Panel(x, y, marks + across(0, RULE.but(colour=GREY), s.word("flag_none")))])


def prevalence(s: Source) -> Chart | None:
    observed = s.value("prevalence", s.models[0].name)
    if not (curves := s.curves("prevalence_curve", "precision")) or not observed:
        return None
    place = math.log10(observed)
    marks = [Mark("line", np.log10(it["prevalence"]), it["precision"], pen.style, pen.label) for pen, it in curves]
    marks += upright(place, label=s.word("observed_prevalence", share=s.texts.percent(observed)))
    marks += [Mark("points", [place], [s.value("precision", pen.name)], pen.style.but(size=6)) for pen, _ in curves]
    lowest = math.floor(min(place, marks[0].x[0]) + 1e-9)
    decades = {float(power): s.texts.percent(10.0**power) for power in range(lowest, 1)}
    x = Axis(s.word("prevalence"), 1.05 * lowest, -0.05 * lowest, decades)
    return Chart(LOW, [Panel(x, unit_axis(s.texts, s.texts("axis.precision")), marks)])
