"""Questions that the rows of one sample can answer, such as whether a repeated key always has the same truth."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError
from reportgen.reading import limits
from reportgen.reading.buffers import to_arrow, to_numpy
from reportgen.reading.cases.looking import first_rows
from reportgen.reading.column import Column
from reportgen.reading.groups import grouping_of
from reportgen.reading.keys import Key
from reportgen.reading.labels import Naming
from reportgen.reading.table import OPENING, Table

_PROBES = 2_000  # keys that are looked up, to learn cheaply whether keys repeat
_WINDOW = 20_000  # rows of the truth in which a pattern is sought
_STRETCH = 24  # changes of the truth, which chance does not repeat within the window
_STRETCHES = 50
_LONGEST_CYCLE = 100
_MOST_STEPS = 24
_FEWEST_CHANGES = 6  # from one row to the next, in a sequence that no design would give twice


@dataclass(frozen=True)
class Agreement:
    """How the truths of the rows that repeat a key compare with the truth of its first row."""

    repeats: int
    conflicts: int
    by_chance: float  # the probability that two rows have the same truth

    @property
    def is_full(self) -> bool:
        return self.repeats > 0 and self.conflicts == 0

    @property
    def is_nearly_full(self) -> bool:
        """With under a twentieth of the conflicts that unrelated rows would have."""
        return self.repeats > 0 and 20 * self.conflicts <= self.repeats * (1 - self.by_chance)

    @property
    def is_beyond_chance(self) -> bool:
        return (self.repeats - self.conflicts) * math.log(self.by_chance) < math.log(0.001)


def truth_values(column: Column, naming: Naming) -> NDArray[Any]:
    """Numbers that are equal where the truths are, and NaN where a truth is missing."""
    if column.is_vector:
        return np.zeros(len(column))
    if not column.is_text:
        return np.asarray(column.cells)
    if column.holds != "text":
        try:
            return column.numbers
        except InputError:  # a stray word, which is refused with its place once the column is used
            pass
    labels = naming.few_labels(column)
    if labels is None:
        return Key.of_column(column).codes
    codes = labels.positions({key: at for at, key in enumerate(labels.spellings)})
    return np.where(codes < 0, np.nan, codes) if labels.has_gaps else codes


def differ(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.bool_]:
    """A missing value differs from nothing. Nor does a fraction from itself as a float32."""
    if first.dtype.kind != "f":
        return np.asarray(first != second)
    are_whole = (first == np.floor(first)) & (second == np.floor(second))
    return np.asarray(np.abs(first - second) > np.where(are_whole, 0, 2e-7 * np.abs(first)))


class Clues:
    """Each column is loaded when a question needs it, and each answer is kept."""

    def __init__(
        self, table: Table, truth: str, naming: Naming, spare: list[str], find_predictions: Callable[[], list[str]]
    ) -> None:
        """`spare` are the columns that have no other role. `find_predictions` may take time."""
        self.table, self.truth, self.naming, self.spare = table, table[truth], naming, spare
        self.rows = len(self.truth)
        self._find_predictions = find_predictions
        self._keys: dict[str, Key] = {}
        self._labels: dict[str, tuple[str, ...]] = {}

    @property
    def is_small(self) -> bool:
        """Small enough to look at every column without a reason."""
        return len(self.spare) <= limits.LOOK_AT_COLUMNS and self.rows * len(self.spare) <= limits.LOOK_AT_CELLS

    @property
    def is_huge(self) -> bool:
        """Too large to load a column for its name alone."""
        return self.rows > limits.LOOK_AT_ROWS

    @cached_property
    def predictions(self) -> list[str]:
        return self._find_predictions()

    @cached_property
    def others(self) -> list[str]:
        """The spare columns that hold no predictions."""
        return [name for name in self.spare if name not in self.predictions]

    @cached_property
    def truths(self) -> NDArray[Any]:
        return truth_values(self.truth, self.naming)

    @cached_property
    def truth_key(self) -> Key:
        return Key.of_numbers(self.truths.astype(np.float32) if self.truth.holds == "fractions" else self.truths)

    def key(self, *names: str) -> Key:
        self.table.fetch(names)
        for name in names:
            if name not in self._keys:
                self._keys[name] = key_of_anything(self.table[name])
        return Key.constant(self.rows).crossed(*(self._keys[name] for name in names))

    def labels(self, name: str) -> tuple[str, ...]:
        """The values of a column of groups; none for any other column."""
        if name not in self._labels:
            try:
                self._labels[name] = grouping_of(self.table[name], "", []).labels
            except InputError:
                self._labels[name] = ()
        return self._labels[name]

    def few_valued(self, names: Sequence[str]) -> list[str]:
        """Those that could name models. In a large table, only a column whose first rows repeat a value is loaded."""
        if not self.is_small:
            opening = first_rows(self.table, names)
            names = [name for name, column in opening.items() if 2 * _values_at_start(column) <= OPENING]
        self.table.fetch(names)
        return [name for name in names if 1 < self.key(name).size <= min(limits.MODELS, self.rows // 2)]

    def agreement(self, key: Key) -> Agreement:
        first_truths = self.truths[key.first_rows][key.codes]
        is_repeat = ~np.isnan(self.truths) & ~np.isnan(first_truths)
        is_repeat[key.first_rows] = False
        conflicts = int(np.count_nonzero(differ(self.truths, first_truths)))
        shares = self.truth_key.counts / self.rows
        return Agreement(int(np.count_nonzero(is_repeat)), conflicts, min(1.0, float(shares @ shares)))

    def is_balanced(self, name: str, counts: NDArray[Any] | None = None) -> bool:
        """Whether each value of the column has the same truths, as many times each, in whatever order."""
        key = self.key(name)
        if key.size < 2 or np.ptp(np.bincount(key.codes, counts)) > 0 or self.truth_key.size < 2:
            return False
        cells = key.crossed(self.truth_key)
        if cells.size < key.size * self.truth_key.size:
            return False
        totals = np.bincount(cells.codes, counts)
        truths = Key.of_numbers(self.truth_key.codes[cells.first_rows])
        return truths.determines(Key.of_numbers(totals))

    def may_repeat(self, name: str) -> bool:
        """Looks up some keys from all over the column, which is much quicker than telling all of them apart."""
        import pyarrow as pa
        import pyarrow.compute as pc

        column = self.table[name]
        if column.is_vector:
            return False
        if self.rows <= 10 * _PROBES or column.is_encoded:
            return True
        if not column.is_text and (column.cells[1:] > column.cells[:-1]).all():
            return False
        cells = column.cells if column.is_text else pa.chunked_array([to_arrow(column.cells)])
        probes = cells.take(to_arrow(np.linspace(0, self.rows - 1, _PROBES).astype(np.intp))).unique()
        return int(np.count_nonzero(to_numpy(pc.is_in(cells, value_set=probes)))) > len(probes)

    def share_a_stretch(self, name: str) -> bool:
        """Whether a stretch of the truths under one value comes again under another, as in a stack with gaps."""
        key = self.key(name)
        if key.size < 2:
            return False
        first, second = (self.truths[key.codes == code][:_WINDOW] for code in np.argsort(-key.counts)[:2])
        changes = np.flatnonzero(differ(first[1:], first[:-1]))
        stretches = [first[start:end] for start, end in pairwise(changes[::_STRETCH][:_STRETCHES])]
        haystack = second.tobytes()
        return any(stretch.tobytes() in haystack and is_irregular(stretch) for stretch in stretches)

    def has_same_truths(self, name: str) -> bool:
        """Under each value, or under most of them in the same order."""
        return self.is_balanced(name) or self.share_a_stretch(name)

    def truth_recurs(self) -> bool:
        """Whether the truths come again in a later block, or each of them several times in a row."""
        start = self.truths[:_WINDOW]
        changes = np.flatnonzero(differ(start[1:], start[:-1])) + 1
        if len(changes) > 2 * _FEWEST_CHANGES and np.gcd.reduce(changes) > 1:
            return True
        blocks = [self.rows // copies for copies in range(2, limits.MODELS + 1) if self.rows % copies == 0]
        for block in blocks:
            width = min(block, _WINDOW)
            if not differ(start[:width], self.truths[block : block + width]).any() and is_irregular(start[:width]):
                return True
        return False


def is_irregular(truths: NDArray[Any]) -> bool:
    """Sorted or alternating truths are the same in every site or stratified fold, without being the same cases."""
    truths = truths[:_WINDOW]
    changes = int(np.count_nonzero(differ(truths[1:], truths[:-1])))
    kinds = len(np.unique(truths))
    is_quantity = (
        kinds >= _MOST_STEPS and float(np.nanmax(truths)) - float(np.nanmin(truths)) != kinds - 1
    )  # not the codes of classes
    come_in_runs = 2 * kinds <= len(truths) and changes < 2 * kinds and not is_quantity
    are_a_few_steps = kinds < _MOST_STEPS and bool((truths[1:] >= truths[:-1]).all())  # such as doses
    if come_in_runs or are_a_few_steps:
        return False
    cycles = range(1, min(_LONGEST_CYCLE, len(truths) // 2) + 1)
    return changes >= _FEWEST_CHANGES and all(differ(truths[cycle:], truths[:-cycle]).any() for cycle in cycles)


def key_of_anything(column: Column) -> Key:
    """It never refuses, since the column may go unused."""
    if column.is_vector:
        return Key.constant(len(column))
    return Key.of_column(column) if column.is_text else Key.of_numbers(column.cells)


def _values_at_start(column: Column) -> int:
    start = column.cells[:OPENING]
    return len(start.unique() if column.is_text else np.unique(start))
