"""Figures of predicted classes."""

import numpy as np

from reportgen.figures.axes import named_axis, number_axis, signed
from reportgen.figures.chart import GREY, INK, LOW, SQUARE, Axis, Chart, Note, Panel, Style, bars, blue, boxes
from reportgen.figures.labels import shortened, width_of
from reportgen.figures.source import Columns, Pen, Source

MOST_CLASSES = 12
LABEL_ROOM = 58.0
GRID_ROOM = 215.0  # the points that the cells share with the labels of their rows
SMALLEST_TEXT = 5.5


def _most_confused(cells: Columns) -> list[int]:
    """The classes of the commonest confusions, in pairs, and then the largest of the rest."""
    chosen: set[int] = set()
    for at in np.lexsort((-cells["cases"], cells["observed"] == cells["predicted"])):
        if len(wider := chosen | {int(cells["observed"][at]), int(cells["predicted"][at])}) <= MOST_CLASSES:
            chosen = wider
        if len(chosen) == MOST_CLASSES:
            break
    return sorted(chosen)


def confusion(s: Source, model: Pen) -> Chart | None:
    if not (cells := s.columns("confusion", model)):
        return None
    count, binary = len(s.result.classes), s.result.task == "binary"
    shown = [1, 0] if binary else list(range(count)) if count <= MOST_CLASSES else _most_confused(cells)
    totals = np.bincount(cells["observed"].astype(int), cells["cases"], count)
    found = dict(zip(zip(cells["observed"], cells["predicted"], strict=True), cells["cases"].tolist(), strict=True))
    every_label = shortened(s.result.classes, LABEL_ROOM)
    labels = [every_label[k] for k in shown]
    room = (GRID_ROOM - max(map(width_of, labels))) / len(shown) - 2
    places = [
        (x, y, found.get((row, column), 0), totals[row])
        for y, row in enumerate(shown)
        for x, column in enumerate(shown)
    ]

    size = min(9, room / max(width_of(s.texts.brief(cases), 1) for _, _, cases, _ in places))
    counts_fit, both_fit = size >= SMALLEST_TEXT, size >= SMALLEST_TEXT and len(shown) <= 6
    marks, notes = [], []
    for x, y, cases, total in places:
        share = cases / total if total else 0
        marks.append(boxes(x - 0.48, x + 0.48, y - 0.48, y + 0.48, Style(blue(0.9 * share))))
        ink = "white" if share > 0.75 else INK if cases else GREY
        if both_fit and cases:
            rise = 0.032 * len(shown)
            notes.append(Note(x, y - rise, s.texts.brief(cases), ink, size))
            notes.append(
                Note(
                    x,
                    y + rise,
                    s.texts.percent(float(f"{share:.2g}") if share < 0.1 else share),
                    ink,
                    min(7.5, room / 4),
                )
            )
        elif counts_fit and (cases or both_fit):
            notes.append(Note(x, y, s.texts.brief(cases), ink, min(size, 7.5)))
        elif cases:
            notes.append(Note(x, y, f"{100 * share:.0f}" if share >= 0.01 else "<1", ink, min(7.5, room / 1.9)))
    remarks = [] if both_fit else [s.word("cells_cases" if counts_fit else "cells_percent")]
    remarks += [s.word("most_confused", shown=len(shown), classes=count)] if len(shown) < count else []
    x_axis = named_axis(s.texts("axis.predicted"), labels)
    y_axis = named_axis(s.texts("axis.observed"), labels, downwards=True)
    return Chart(LOW if binary else SQUARE, [Panel(x_axis, y_axis, marks, notes)], remarks=remarks)


def distance(s: Source) -> Chart | None:
    if not (curves := s.curves("distance", "share")):
        return None
    marks = [
        bars(it["distance"], it["share"], at, len(curves), pen.style, pen.label) for at, (pen, it) in enumerate(curves)
    ]
    farthest = max(1, *(int(it["distance"][-1]) for _, it in curves))
    ticks = {
        float(step): signed(f"{step:+}" if step else "0")
        for step in range(-farthest, farthest + 1)
        if step % (1 + farthest // 6) == 0
    }
    x = Axis(s.word("distance"), -farthest - 0.6, farthest + 0.6, ticks)
    y = number_axis(s.texts, s.word("share_of_cases"), *(mark.y for mark in marks), percent=True)
    return Chart(LOW, [Panel(x, y, marks)])
