"""The distribution of one quantity for each model."""

from collections.abc import Sequence

import numpy as np

from reportgen.figures.axes import number_axis, with_width
from reportgen.figures.chart import Axis, Mark, histogram
from reportgen.figures.source import Columns, Pen, Source


def distributions(s: Source, tables: Sequence[tuple[Pen, Columns]]) -> tuple[list[Mark], Axis]:
    """Marks and their vertical axis, from `cases` between `low` and `high`.

    Several histograms would hide each other, and each has bins of its own width: they become lines of density.
    """
    marks, alone = [], len(tables) == 1
    for pen, it in tables:
        (low, high), share = with_width(it["low"], it["high"]), it["cases"] / it["cases"].sum()
        if alone:
            marks.append(histogram(low, high, share, pen.style, pen.label))
        else:
            x, y = np.r_[low[0], (low + high) / 2, high[-1]], np.r_[0, share / (high - low), 0]
            marks.append(Mark("line", x, y, pen.style, pen.label))
    title = s.word("share_of_cases" if alone else "density")
    return marks, number_axis(s.texts, title, *(mark.y for mark in marks), percent=alone)
