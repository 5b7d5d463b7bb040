"""How many independent cases a share is worth under weights or clusters (Korn and Graubard 1998)."""

import numpy as np

from reportgen.intervals.interval import student_quantile
from reportgen.predictions import Floats
from reportgen.statistics.arrays import Flags
from reportgen.statistics.linearised import Design

ROUNDING = 1e-18  # of a variance, beside that of one case


def effective_size(design: Design, up: Flags, down: Flags | None, among: Flags, confidence: float) -> float:
    """For the mean, among some rows, of a number that is 1 where `up`, −1 where `down`, and else 0.

    It is the size of a simple random sample in which that mean would have its linearised variance.
    """
    weighting, units = design.weighting, design.units_among(among)
    down = np.zeros_like(up) if down is None else down
    level = among & ~up & ~down
    masses = [float(weighting.sum(np.asarray, rows)) for rows in (up, down, level)]
    total = sum(masses)
    ups, downs, levels = (mass / total for mass in masses)
    # Each kind's distance from the mean, in forms that do not cancel when nearly all rows are of one kind.
    of_up, of_down, of_level = 2 * downs + levels, -2 * ups - levels, downs - ups
    of_one_case = ups * of_up**2 + downs * of_down**2 + levels * of_level**2
    if units < 2 or of_one_case == 0:
        return design.kish_size(among)

    def influence(part: slice) -> Floats:
        return (up[part] * of_up + down[part] * of_down + level[part] * of_level) / total

    variance = design.spread(influence).error ** 2
    if variance <= ROUNDING * of_one_case:
        return design.kish_size(among)
    # The variance holds a factor n / (n − 1), which that of a simple sample's share lacks.
    size = of_one_case / variance * design.cases / (design.cases - 1)
    if design.cluster is None:
        return size
    if design.rows.has_blocks:  # a few blocks can agree by chance, which must not count as more cases than there are
        size = min(size, design.cases_among(among))
    as_if_independent = student_quantile(confidence, design.cases_among(among) - 1)
    return size * (as_if_independent / student_quantile(confidence, units - 1)) ** 2
