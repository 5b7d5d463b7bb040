"""Values with their intervals, one under another: by group, by model and by class."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.figures.axes import named_axis, number_axis
from reportgen.figures.chart import (
    GREY,
    KEY,
    REFERENCE,
    RULE,
    TALLEST,
    Chart,
    Mark,
    Note,
    Panel,
    Style,
    apart,
    boxes,
    legend_entry,
    upright,
)
from reportgen.figures.labels import shortened
from reportgen.figures.source import Pen, Source
from reportgen.lookup import badness
from reportgen.result import At, Group, Row

MOST_GROUPS, MOST_CLASSES, MOST_MODELS = 25, 12, 40
LABEL_ROOM, TALLEST_PART = 125.0, 200.0  # in points

Entry = tuple[float, Pen, Row | None]  # the line that it is on, and what to draw there


def _panel(
    s: Source,
    title: str,
    labels: Sequence[str],
    entries: Sequence[Entry],
    extra: Sequence[Mark] = (),
    ticks: int = 4,
    size: float = 5,
) -> Panel:
    marks = []
    for pen in dict.fromkeys(pen for _, pen, _ in entries):
        found = [(y, row.value, row.low, row.high) for y, own, row in entries if own == pen and row]
        y, value, low, high = np.array(found, float).reshape(-1, 4).T
        marks += [Mark("line", apart(low, high), apart(y, y), pen.style.plain)]
        marks += [Mark("points", value, y, pen.style.but(size=size), pen.label)]
    x = number_axis(s.texts, title, *(mark.x for mark in (*marks, *extra)), ticks=ticks)
    edge = x.start + 0.025 * (x.end - x.start)
    lines_with_values = {round(y) for y, _, row in entries if row and row.value is not None}
    notes = {}
    for y, pen, row in entries:
        if round(y) not in lines_with_values:
            notes[round(y)] = Note(
                edge, round(y), s.texts("undefined_value" if row else "drawing.not_applicable"), GREY, 7.5, "left"
            )
        elif row and row.value is None:
            marks += [Mark("points", [edge], [y], pen.style.but(marker="x", hollow=True, size=size))]
            marks += [legend_entry("points", Style(GREY, marker="x", hollow=True), s.texts("undefined_value"))]
    odd = np.arange(1, len(labels), 2)
    stripes = boxes(-np.inf, np.inf, odd - 0.5, odd + 0.5, Style(GREY, opacity=0.07))
    return Panel(x, named_axis("", labels, downwards=True), [stripes, *extra, *marks], list(notes.values()))


def _side_by_side(panels: Sequence[Panel], line_height: float, remarks: Sequence[str] = ()) -> Chart:
    columns = 2 if len(panels) == 4 else min(3, len(panels))
    shared = [replace(it, y=replace(it.y, ticks={})) if at % columns else it for at, it in enumerate(panels)]
    height = math.ceil(len(panels) / columns) * (len(panels[0].y.ticks) * line_height + 44) + 26
    return Chart((KEY[0], min(TALLEST, height / 72)), shared, columns, remarks)


def forest(s: Source, column: str) -> list[Chart]:
    """In parts on one scale, since a tall figure would leave the page before it half empty."""
    groups = [group for group in s.result.groups if group.column == column]
    headlines = [
        key for key in s.headlines if any(s.row(key[0], it.name, key[1], group=groups[0].name) for it in s.models)
    ][:3]
    if not headlines:
        return []
    labelled = list(zip(groups, shortened([group.label for group in groups], LABEL_ROOM - 10), strict=True))
    remarks = []
    if len(groups) > MOST_GROUPS:
        id, at = headlines[0]
        labelled.sort(key=lambda it: -max(badness(s.row(id, model.name, at, group=it[0].name)) for model in s.models))
        labelled = labelled[:MOST_GROUPS]
        remarks = [s.word("worst_groups", shown=MOST_GROUPS, groups=len(groups), measure=s.measure_name(id, at))]
    line_height = min(max(14, 5 * len(s.models) + 5), 28)
    parts = math.ceil(len(labelled) * line_height / TALLEST_PART)
    lines = math.ceil(len(labelled) / parts)
    every = [group for group, _ in labelled]
    charts = []
    for start in range(0, len(labelled), lines):
        panels = [_groups_panel(s, id, at, labelled[start : start + lines], every, line_height) for id, at in headlines]
        charts.append(_side_by_side(panels, line_height, remarks))
    return charts


def _groups_panel(
    s: Source, id: str, at: At, labelled: Sequence[tuple[Group, str]], every: Sequence[Group], line_height: float
) -> Panel:
    labels = [s.word("group", label=label, cases=round(group.cases, 1) or group.cases) for group, label in labelled]
    spacing = 0.8 / len(s.models)
    entries = [
        (line + spacing * (position - (len(s.models) - 1) / 2), model, s.row(id, model.name, at, group=group.name))
        for position, model in enumerate(s.models)
        for line, (group, _) in enumerate(labelled)
    ]
    overall = [
        mark
        for model in s.models
        for mark in upright(
            s.value(id, model.name, at),
            REFERENCE.but(colour=model.style.colour, width=0.6) if s.several else REFERENCE,
        )
    ]
    rows = filter(None, (s.row(id, model.name, at, group=group.name) for model in s.models for group in every))
    reach = [number for row in rows for number in (row.low, row.value, row.high)]
    whole_range = Mark("line", reach, [None] * len(reach), RULE)
    size = float(np.clip(spacing * line_height, 3, 5))
    panel = _panel(s, s.measure_name(id, at), labels, entries, [*overall, whole_range], size=size)
    return replace(panel, marks=[*panel.marks, legend_entry("line", REFERENCE, s.word("all_rows"))])


def _by_model(s: Source, id: str, at: At, paired: bool, extra: Sequence[Mark], ticks: int = 4) -> Panel:
    shown = list(zip(s.models, shortened(s.result.models, LABEL_ROOM), strict=True))[paired:MOST_MODELS]
    entries = [
        (line, replace(pen, label=None), s.row(id, pen.name, at, paired=paired)) for line, (pen, _) in enumerate(shown)
    ]
    return _panel(s, s.measure_name(id, at), [label for _, label in shown], entries, extra, ticks)


def _models_left_out(s: Source) -> list[str]:
    return [s.word("first_models", shown=MOST_MODELS, models=len(s.models))] if len(s.models) > MOST_MODELS else []


def differences(s: Source) -> Chart | None:
    compared = [(id, at) for id, at in s.headlines if any(s.row(id, it.name, at, paired=True) for it in s.models)]
    if not compared:
        return None
    panels = [_by_model(s, id, at, True, upright(0, RULE)) for id, at in compared[: 6 if len(s.models) <= 20 else 3]]
    return _side_by_side(panels, 14, [s.word("differences", model=s.models[0].label or ""), *_models_left_out(s)])


def chief_measure(s: Source) -> Chart | None:
    if not s.headlines:
        return None
    panel = _by_model(s, *s.headlines[0], False, [], ticks=8)
    height = max(KEY[1], (10.5 * len(panel.y.ticks) + 45) / 72)
    return Chart((KEY[0], height), [panel], remarks=_models_left_out(s))


def class_sensitivity(s: Source, model: Pen) -> Chart | None:
    if s.result.task == "binary":  # the specificity is the sensitivity of the negative class
        rows = dict(
            zip(s.result.classes[::-1], (s.row(id, model.name) for id in ("sensitivity", "specificity")), strict=True)
        )
    else:
        rows = {name: s.row("sensitivity", model.name, name) for name in s.result.classes}
    if not rows or not all(rows.values()):
        return None
    shown = list(rows)
    if len(shown) > MOST_CLASSES:  # among equals, those with the lowest upper bound
        shown = sorted(rows, key=lambda it: (-badness(rows[it]), getattr(rows[it], "high", 0) or 0))[:MOST_CLASSES]
    labels = dict(zip(s.result.classes, shortened(s.result.classes, LABEL_ROOM), strict=True))
    entries = [(line, model, rows[name]) for line, name in enumerate(shown)]
    title = s.word(
        "class_sensitivity" if len(shown) == len(rows) else "worst_classes", shown=len(shown), classes=len(rows)
    )
    whole_range = Mark("line", [0, 1], [None, None], RULE)
    return Chart(KEY, [_panel(s, title, [labels[name] for name in shown], entries, [whole_range], ticks=5)])
