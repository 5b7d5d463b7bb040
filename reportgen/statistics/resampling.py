"""Drawing bootstrap replicates, at a cost that does not grow with the rows. docs/intervals.md gives the method."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.options import Options
from reportgen.predictions import Floats, Predictions
from reportgen.statistics.arrays import by_chunk, generator_of
from reportgen.statistics.evidence import Evidence
from reportgen.statistics.weighting import Resampling, Weighting

MOST_UNITS = 512
MOST_ROWS = 100_000
ROWS_AFTER_THINNING = 50_000
TAIL_SHARES = np.array([1e-4, 1e-3, 1e-2, 0.1, 0.9, 1 - 1e-2, 1 - 1e-3, 1 - 1e-4])


def resample(observed: list[Evidence], options: Options) -> tuple[Predictions, Resampling]:
    """The rows that stand for all, and their mass in each replicate. Every model gets the same, so they pair."""
    rows, generator = observed[0].predictions, generator_of(options.seed)
    rows = _merge_equal_rows(_thin(observed, generator) if len(rows) > MOST_ROWS and rows.cluster is None else rows)
    mass = Weighting.of(rows).mass
    assert rows.count is not None and mass is not None  # merging gives every row a count
    if rows.cluster is not None:
        _, unit = np.unique(rows.cluster, return_inverse=True)
        cases = np.ones(unit.max() + 1)
    else:
        unit, cases = np.arange(len(rows)), rows.count
    draw = _draw_cases if len(cases) <= MOST_UNITS else _draw_halves
    draws, column, fixed, varying = draw(cases, options.replicates, generator)
    return rows, Resampling(
        len(rows),
        mass,
        draws=draws,
        unit=column[unit],
        fixed=mass * fixed[unit],
        varying=mass * varying[unit],
        case_weight=_case_weights(rows),
        independent_cases=cases.sum(),
        seed=(options.seed,),
    )


Draws = tuple[Floats, NDArray[np.intp], Floats, Floats]  # the draws; each unit's column, fixed share and varying share


def _draw_cases(cases: Floats, replicates: int, generator: np.random.Generator) -> Draws:
    """The ordinary bootstrap: as many cases again, with replacement."""
    drawn = generator.multinomial(round(cases.sum()), cases / cases.sum(), replicates)
    return np.vstack([cases, drawn]), np.arange(len(cases)), np.zeros(len(cases)), 1 / cases


def _draw_halves(cases: Floats, replicates: int, generator: np.random.Generator) -> Draws:
    """A unit of c cases counts c + √c or c − √c times, which has the bootstrap's mean and variance.

    Units share the tosses of a few hundred coins. Each backs heads or tails at random, which leaves them uncorrelated.
    """
    tosses = 2.0 * generator.integers(2, size=(replicates + 1, MOST_UNITS), dtype=np.int8) - 1
    tosses[0] = 0
    side = 2 * generator.integers(2, size=len(cases)) - 1
    return tosses, np.arange(len(cases)) % MOST_UNITS, np.ones(len(cases)), side / np.sqrt(cases)


def _case_weights(rows: Predictions) -> Floats:
    """The mean weight of a case of each class: under case-control sampling, a positive and a negative differ widely."""
    classes = len(rows.classes)
    if rows.weight is None or not classes:
        return np.ones(classes)
    mass, cases = (Weighting.of(it).tally(rows.truth, classes) for it in (rows, replace(rows, weight=None)))
    return np.where(cases > 0, mass / cases, mass.sum() / cases.sum())


def _merge_equal_rows(rows: Predictions) -> Predictions:
    """One row and a count for equal rows, in an order that their content sets.

    So neither the order of the file, nor counts in place of repeated rows, nor the scale of weights moves an interval.
    """
    clusters = [] if rows.cluster is None else [rows.cluster]
    key = _mix([rows.truth, *clusters, *(column for model in rows.models for column in model.columns())])
    if rows.classes:  # neighbours get different coins, so this spreads a rare class over as many as it can use
        bits = np.uint64((len(rows.classes) - 1).bit_length())
        key = key >> bits | rows.truth.astype(np.uint64) << (np.uint64(64) - bits)
    order = key.argsort() if rows.weight is None else np.lexsort((rows.weight, key))
    differs = np.diff(key[order]) != 0
    if rows.weight is not None:
        differs |= np.diff(rows.weight[order]) != 0
    firsts = np.flatnonzero(np.r_[True, differs])
    counts = np.add.reduceat(np.ones(len(rows)) if rows.count is None else rows.count[order], firsts)
    return replace(rows.take(order[firsts]), count=counts)


def _mix(columns: list[NDArray[Any]]) -> NDArray[np.uint64]:
    key = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        key ^= (column + 0.0).view(np.uint64)
        for _ in range(2):
            key ^= key >> np.uint64(31)
            key *= np.uint64(0x9E3779B97F4A7C15)
    return key


def _thin(observed: list[Evidence], generator: np.random.Generator) -> Predictions:
    """A sample in which a row's count makes up for those left out. Rare kinds of row drive the variance, and stay."""
    rows = observed[0].predictions
    marks = [rows.truth] if rows.classes else []
    tails = [] if rows.classes else [rows.truth]
    for evidence in observed:
        marks += [evidence.predicted == rows.truth] if evidence.classifies else []
        tails += [] if evidence.model.score is None else [evidence.model.score]
        tails += [] if evidence.model.point is None else [evidence.residuals]
    tails += [] if rows.weight is None else [rows.weight]
    edges = [np.quantile(column[:: len(rows) // MOST_ROWS], TAIL_SHARES) for column in tails]

    def kind_of(part: slice) -> NDArray[np.uint16]:
        kind = np.zeros(part.stop - part.start, np.uint16)
        bands = [
            (column[part] > cuts[:, np.newaxis]).sum(0, np.uint16) for column, cuts in zip(tails, edges, strict=True)
        ]
        for mark in [*(column[part] for column in marks), *bands]:
            kind = kind * np.uint16(11) + mark.astype(np.uint16)
        return kind

    kinds = by_chunk(kind_of, len(rows))
    cases = Weighting(len(rows), rows.count).tally(kinds, int(kinds.max()) + 1)
    per_case = max(ROWS_AFTER_THINNING / np.count_nonzero(cases), 50) / cases

    def chance(part: Any) -> Floats:
        return np.minimum(per_case[kinds[part]] * (1 if rows.count is None else rows.count[part]), 1)

    kept = np.flatnonzero(by_chunk(lambda part: generator.random(part.stop - part.start) < chance(part), len(rows)))
    return replace(rows.take(kept), count=(1 if rows.count is None else rows.count[kept]) / chance(kept))
