"""The draws of chosen replicates, made again from the seed, in the form that R takes."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from reportgen.intervals.bootstrap.draws import blocks_of_draws
from reportgen.intervals.bootstrap.prior import prior_cases
from reportgen.intervals.bootstrap.units import units_of
from reportgen.options import Options
from reportgen.predictions import Predictions
from reportgen.statistics.linearised import Design
from reportgen.statistics.weighting import Weighting


@dataclass(frozen=True)
class Drawn:
    """Units and replicates count from 1."""

    unit: list[int]  # of each row
    units: dict[int, list[int]]  # by replicate: how often each unit was drawn
    prior: dict[int, list[int]]  # and how often each prior case


def drawn_in(rows: Predictions, options: Options, replicates: Collection[int]) -> Drawn:
    design = Design(rows, Weighting.of(rows))
    units = units_of(design, [], in_large_file=False)
    assert units.unit_of_original is not None
    drawn, first = {}, 1
    for block in blocks_of_draws(units, options):
        for number in set(replicates).intersection(range(first, first + len(block))):
            drawn[number] = block[number - first].astype(np.int64).tolist()
        first += len(block)
    prior = {}
    if rows.task.has_classes:
        draws = prior_cases(design, options).draws.astype(np.int64)
        prior = {number: draws[number - 1].tolist() for number in replicates}
    return Drawn((units.unit_of_original + 1).tolist(), drawn, prior)
