"""Figures of scores: how well they order the cases, and what each threshold does."""

import numpy as np

from reportgen.figures.axes import extent, number_axis, unit_axis, with_width
from reportgen.figures.chart import (
    INK,
    LOW,
    REFERENCE,
    RULE,
    SQUARE,
    Chart,
    Mark,
    Panel,
    Style,
    across,
    diagonal,
    histogram,
    legend_entry,
    nth_style,
    steps,
    upright,
)
from reportgen.figures.source import Columns, Pen, Source, drawable
from reportgen.predictions import Floats


def _curves(s: Source, model: Pen | None, *defined: str) -> list[tuple[Pen, Columns]]:
    """One curve for each model, or with more classes one for each class of `model`."""
    if model is None:
        return s.curves("operating_points", *defined)
    names = [it.at for it in s.result.series if (it.id, it.model) == ("operating_points", model.name)]
    pens = [Pen(name, nth_style(at), s.class_labels[name]) for at, name in enumerate(names) if isinstance(name, str)]
    return drawable([(pen, s.columns("operating_points", model, pen.name)) for pen in pens], *defined)


def _operating_points(s: Source, x_id: str, y_id: str) -> list[Mark]:
    found = [(model, s.value(x_id, model.name), s.value(y_id, model.name)) for model in s.models]
    marks = [
        # A model that gives labels only has no curve, so its point stands for it in the legend.
        Mark(
            "points",
            [x],
            [y],
            model.style.but(size=6),
            None if s.series("operating_points", model.name) else model.label,
        )
        for model, x, y in found
        if x is not None and y is not None
    ]
    return [*marks, legend_entry("points", s.key_style.but(size=6), s.word("operating_point"))] if marks else []


def roc(s: Source, model: Pen | None = None) -> Chart | None:
    if not (curves := _curves(s, model, "fpr", "tpr")):
        return None
    marks = [Mark("line", np.r_[0, it["fpr"]], np.r_[0, it["tpr"]], pen.style, pen.label) for pen, it in curves]
    marks += [diagonal(s.word("chance")), *_operating_points(s, "false_positive_rate", "sensitivity")]
    x, y = unit_axis(s.texts, s.texts("axis.fpr")), unit_axis(s.texts, s.texts("axis.tpr"))
    return Chart(SQUARE, [Panel(x, y, marks, square=True)])


def pr(s: Source, model: Pen | None = None) -> Chart | None:
    if not (curves := _curves(s, model, "tpr")):
        return None
    marks = [
        Mark("line", *steps(np.r_[0, it["tpr"]], np.r_[1, it["precision"]], "vertical"), pen.style, pen.label)
        for pen, it in curves
    ]
    # The last threshold flags every case, so its precision is the prevalence.
    for pen, it in curves if model else curves[:1]:
        marks += across(it["precision"][-1], REFERENCE.but(colour=pen.style.colour, width=0.6) if model else REFERENCE)
    marks += [legend_entry("line", REFERENCE, s.measure_name("prevalence"))]
    marks += _operating_points(s, "sensitivity", "precision")
    x, y = unit_axis(s.texts, s.texts("axis.recall")), unit_axis(s.texts, s.texts("axis.precision"))
    return Chart(SQUARE, [Panel(x, y, marks)])


def _threshold(s: Source, model: Pen) -> list[Mark]:
    threshold = s.decision(model.name).threshold
    return [] if threshold is None else upright(threshold, RULE, s.word("threshold_at", value=threshold))


def scores(s: Source, model: Pen) -> Chart | None:
    if not (it := s.columns("score_histogram", model)):
        return None
    low, high = with_width(it["low"], it["high"])
    styles = {"negative": nth_style(0), "positive": nth_style(1).but(dashes=(3, 1))}
    marks = [
        histogram(low, high, it[side] / it[side].sum(), style, s.word(side, label=label))
        for (side, style), label in zip(styles.items(), s.class_labels.values(), strict=True)
        if it[side].any()
    ]
    y = number_axis(s.texts, s.word("share_of_class"), *(mark.y for mark in marks), ticks=4, percent=True)
    marks += _threshold(s, model)
    title = s.word("probability" if s.series("reliability", model.name) else "score")
    return Chart(
        LOW,
        [
            Panel(
                number_axis(s.texts, title, extent(it["low"], it["high"]), *(mark.x for mark in marks), ticks=6),
                y,
                marks,
            )
        ],
    )


def _against_threshold(s: Source, threshold: Floats, rates: dict[str, Floats], extra: list[Mark]) -> Chart | None:
    """A rate holds from its threshold up to the next observed score."""
    if len(threshold) < 2:
        return None
    marks = [
        Mark("line", *steps(threshold, rate, "horizontal"), nth_style(at), s.measure_name(id))
        for at, (id, rate) in enumerate(rates.items())
        if np.isfinite(rate).any()
    ] + extra
    x = number_axis(s.texts, s.word("threshold"), *(mark.x for mark in marks))
    return Chart(LOW, [Panel(x, unit_axis(s.texts, ""), marks)])


def ks(s: Source, model: Pen) -> Chart | None:
    it, gap = s.columns("operating_points", model), s.value("ks", model.name)
    if not it or gap is None:
        return None
    at = it["threshold"] == s.value("youden_threshold", model.name)
    ends = np.r_[it["fpr"][at], it["tpr"][at]]
    widest = Mark("line", it["threshold"][at].repeat(2), ends, Style(INK), f"KS = {s.texts.number(gap)}")
    return _against_threshold(
        s, it["threshold"], {"sensitivity": it["tpr"], "false_positive_rate": it["fpr"]}, [widest]
    )


def thresholds(s: Source, model: Pen) -> Chart | None:
    if not (it := s.columns("operating_points", model)):
        return None
    rates = {"sensitivity": it["tpr"], "specificity": 1 - it["fpr"], "precision": it["precision"]}
    return _against_threshold(s, it["threshold"], rates, _threshold(s, model))


def gains(s: Source) -> Chart | None:
    if not (curves := s.curves("operating_points", "tpr", "fpr")):
        return None
    marks = [Mark("line", np.r_[0, it["alert_share"]], np.r_[0, it["tpr"]], pen.style, pen.label) for pen, it in curves]
    prevalence = curves[0][1]["precision"][-1]
    marks += [
        diagonal(s.word("chance")),
        Mark("line", [0, prevalence, 1], [0, 1, 1], REFERENCE.but(dashes=(1, 2)), s.word("perfect")),
    ]
    x, y = (unit_axis(s.texts, s.word(key), percent=True) for key in ("share_flagged", "share_found"))
    return Chart(LOW, [Panel(x, y, marks)])


def lift(s: Source) -> Chart | None:
    if not (curves := s.curves("operating_points", "tpr", "fpr")):
        return None
    marks = []
    for pen, it in curves:
        ratio = it["tpr"] / it["alert_share"]
        x, y = steps(np.r_[0, it["alert_share"]], np.r_[ratio[0], ratio], "vertical")
        marks.append(Mark("line", x, y, pen.style, pen.label))
    y = number_axis(s.texts, s.word("lift"), 0, *(mark.y for mark in marks))
    x = unit_axis(s.texts, s.word("share_flagged"), percent=True)
    return Chart(LOW, [Panel(x, y, marks + across(1, label=s.word("chance")))])
