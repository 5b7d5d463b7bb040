"""What the bootstrap draws: clusters, or else cases, in an order that their content sets.

So neither the order of the file, nor counts in place of repeated rows, nor the scale of weights moves a bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from reportgen.predictions import Floats, Predictions
from reportgen.statistics.arrays import Positions, RowValues, by_chunk, chunks, generator_of
from reportgen.statistics.evidence import Evidence
from reportgen.statistics.linearised import Design

MOST_EXACT_ROWS = 10_000  # distinct ones. Up to here a replicate is exactly the measure on the rows as drawn
MOST_EXACT_ROWS_IN_A_PART = 512  # of a larger file, which may have thousands of parts
MOST_ROWS = 50_000  # more are thinned
TAIL_SHARES = np.array([1e-4, 1e-3, 1e-2, 0.1, 0.9, 1 - 1e-2, 1 - 1e-3, 1 - 1e-4])

Hashes = NDArray[np.uint64]


@dataclass(frozen=True)
class Units:
    rows: Predictions  # equal rows as one, with a count
    sources: Positions  # where each of these stands among the original rows
    unit: Positions  # of each of these rows
    cases: Floats  # in each unit: how many equal cases it stands for, or 1 for a cluster
    is_exact: bool
    unit_of_original: Positions | None = None  # of each original row, in a file small enough for R to check


def units_of(design: Design, observed: Sequence[Evidence], *, in_large_file: bool) -> Units:
    most_exact = MOST_EXACT_ROWS_IN_A_PART if in_large_file else MOST_EXACT_ROWS
    is_for_r = not in_large_file and len(design.rows) <= MOST_EXACT_ROWS
    if design.cluster is not None:
        return _clusters(design, len(design.rows) <= most_exact, is_for_r)
    return _cases(design, observed, most_exact, is_for_r)


def _clusters(design: Design, is_exact: bool, is_for_r: bool) -> Units:
    rows, cluster = design.rows, design.cluster
    assert cluster is not None
    hashes = _hashes(rows) if rows.count is None else _hashes(rows) * rows.count.astype(np.uint64)
    of_clusters = np.zeros(int(design.units), np.uint64)
    np.add.at(of_clusters, cluster, hashes)
    unit = of_clusters.argsort().argsort()[cluster]
    return Units(rows, np.arange(len(rows)), unit, np.ones(len(of_clusters)), is_exact, unit if is_for_r else None)


def _cases(design: Design, observed: Sequence[Evidence], most_exact: int, is_for_r: bool) -> Units:
    sources, cases, weight, unit_of_original = _distinct_rows(design, is_for_r)
    is_exact = len(sources) <= most_exact
    if len(sources) > MOST_ROWS:
        kept, cases = _thinned(_kinds(observed, sources), cases, observed[0].options.seed)
        sources, weight = sources[kept], None if weight is None else weight[kept]
    sources, counts = sources.astype(np.intp), cases.astype(np.float64)
    distinct = replace(replace(design.rows, groupings=()).take(sources), count=counts, weight=weight)
    return Units(distinct, sources, np.arange(len(sources)), counts, is_exact, unit_of_original)


def _distinct_rows(design: Design, is_for_r: bool) -> tuple[Positions, RowValues, Floats | None, Positions | None]:
    """Where each stands, its cases and its weight; and for R, which of them each original row is.

    A large file's memory peaks here, so positions are narrow and each array is dropped once it is used.
    """
    rows, hashes = design.rows, _hashes(design.rows)
    order = hashes.argsort()
    hashes.sort()
    is_first = np.ones(len(rows), np.bool_)
    np.not_equal(hashes[1:], hashes[:-1], out=is_first[1:])
    del hashes
    order = _narrow(order, len(rows))
    firsts = _narrow(np.flatnonzero(is_first), len(rows))

    def merged(column: Floats | None) -> RowValues:
        if column is None:
            return np.ediff1d(firsts, to_end=len(rows) - firsts[-1])
        return np.add.reduceat(column[order], firsts)

    cases = merged(rows.count)
    weight = None if rows.weight is None else merged(design.weighting.mass) / cases
    unit_of_original = None
    if is_for_r:
        unit_of_original = np.empty(len(rows), np.intp)
        unit_of_original[order] = is_first.cumsum() - 1
    return order[firsts], cases, weight, unit_of_original


def _narrow(positions: Positions, rows: int) -> Positions:
    return positions.astype(np.int32) if rows < 2**31 else positions


def _hashes(rows: Predictions) -> Hashes:
    """Equal for equal rows. Classes stay together, which spreads a rare one evenly over whatever is dealt in order."""
    columns: list[RowValues] = [rows.truth, *(column for model in rows.models for column in model.columns())]
    if rows.duration is not None:
        columns.append(rows.duration)
    if rows.weight is not None and rows.weight.min() < rows.weight.max():
        columns.append(
            (rows.weight / rows.weight.max()).astype(np.float32)
        )  # rounded, so that any scale gives the same
    class_bits = np.uint64(len(rows.classes).bit_length())

    def of(part: slice) -> Hashes:
        hashes = np.zeros(part.stop - part.start, np.uint64)
        for column in columns:
            hashes ^= np.add(column[part], 0.0, dtype=np.float64).view(np.uint64)  # adding 0 turns −0 into 0
            for _ in range(2):  # shifting and multiplying, as in the SplitMix64 generator
                hashes ^= hashes >> np.uint64(31)
                hashes *= np.uint64(0x9E3779B97F4A7C15)
        if not rows.classes:
            return hashes
        return (hashes >> class_bits) | (rows.truth[part].astype(np.uint64) << (np.uint64(64) - class_bits))

    return by_chunk(of, len(rows))


def _kinds(observed: Sequence[Evidence], sources: Positions) -> NDArray[np.uint16]:
    """Sorts these rows by class, by being right, and by how extreme their scores, errors and weights are."""
    rows = observed[0].predictions
    marks: list[RowValues] = [rows.truth] if rows.classes else []
    quantities: list[Floats] = [] if rows.classes else [rows.truth]
    for e in observed:
        if e.classifies:
            marks.append(e.predicted == rows.truth)
        if e.model.score is not None:
            quantities.append(e.model.score)
        if e.model.point is not None:
            quantities.append(e.residuals)
    if rows.duration is not None:
        quantities.append(rows.duration)
    if rows.weight is not None:
        quantities.append(rows.weight)
    some = sources[:: len(sources) // MOST_ROWS]
    edges = [np.quantile(column[some], TAIL_SHARES, method="lower") for column in quantities]

    def kind_of(part: slice) -> NDArray[np.uint16]:
        digits = [column[part] for column in marks]
        for column, cuts in zip(quantities, edges, strict=True):
            digits.append((column[part] > cuts[:, np.newaxis]).sum(axis=0, dtype=np.uint16))
        kind = np.zeros(part.stop - part.start, np.uint16)
        for digit in digits:  # where this overflows, two kinds merely become one
            kind = kind * np.uint16(11) + digit.astype(np.uint16)
        return kind

    return by_chunk(kind_of, len(rows))[sources]


def _thinned(kinds: NDArray[np.uint16], cases: RowValues, seed: int) -> tuple[Positions, Floats]:
    """A sample with about as many of each kind, and counts that make up for the rest. Rare kinds stay whole."""
    of_kind = np.zeros(int(kinds.max()) + 1)
    for part in chunks(len(kinds)):  # at once, bincount would widen both arrays
        of_kind += np.bincount(kinds[part], cases[part], minlength=len(of_kind))
    chance_per_case = max(MOST_ROWS / np.count_nonzero(of_kind), 50) / of_kind
    generator = generator_of(seed, 2)

    def is_kept(part: slice) -> NDArray[np.bool_]:
        return generator.random(part.stop - part.start) < chance_per_case.take(kinds[part]) * cases[part]

    kept = np.flatnonzero(by_chunk(is_kept, len(kinds)))
    return kept, cases[kept] / np.minimum(chance_per_case[kinds[kept]] * cases[kept], 1)
