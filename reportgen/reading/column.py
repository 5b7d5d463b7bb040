"""One column, seen as numbers or as labels, whatever it was stored as."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError
from reportgen.predictions import Codes, Floats
from reportgen.reading import limits
from reportgen.reading.arrays import code_type, tally, to_arrow, to_numpy
from reportgen.reading.conventions import NO_NUMBER
from reportgen.reading.numerals import UNPROVEN, NotANumberError, looks_numeric, parse_numbers
from reportgen.reading.wording import shown

HEAD = 1000  # rows that are enough to tell what a column is like


class Distinct(NamedTuple):
    codes: Codes  # -1 for a null
    spellings: list[str]
    counts: list[int]  # 0 for an unused level; they only rank spellings, so 1 may stand for more


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Any  # numpy numbers (two axes for a vector in each row), or Arrow text, plain or in a dictionary
    place: Callable[[int], str]
    usual_decimal: str | None = UNPROVEN
    declared_decimal: str | None = None

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def is_text(self) -> bool:
        return not isinstance(self.cells, np.ndarray)

    @property
    def is_vector(self) -> bool:
        return not self.is_text and self.cells.ndim == 2

    @property
    def levels(self) -> list[str] | None:
        """Those of an ordered factor."""
        ordered = self.is_text and getattr(self.cells.type, "ordered", False)
        return self._dictionary.dictionary.to_pylist() if ordered else None

    def take(self, rows: NDArray[Any]) -> "Column":
        """The caller sets the new `place`."""
        if not self.is_text:
            return replace(self, cells=self.cells[rows])
        return replace(self, cells=(self.cells.filter if rows.dtype == bool else self.cells.take)(to_arrow(rows)))

    def text(self, row: int) -> str:
        return (self.cells[row].as_py() or "") if self.is_text else str(self.cells[row]).removesuffix(".0")

    def refusal(self, where: int | NDArray[Any], problem: str) -> InputError:
        """About a row, or the first row of a mask."""
        row = where if isinstance(where, int) else int(np.argmax(where.reshape(len(self), -1).any(axis=1)))
        return InputError(f"Column {shown(self.name)}, {self.place(row)}, holds {shown(self.text(row))}, {problem}.")

    @cached_property
    def numbers(self) -> Floats:
        """NaN where missing. `span` is what refuses infinity."""
        if not self.is_text:
            return self.cells.astype(np.float64, copy=False)
        if hasattr(self.cells.type, "ordered") or len(set(self._head)) < len(self._head) // 10:
            codes, dictionary = self._codes, self._dictionary.dictionary
            used = np.flatnonzero(tally(codes, len(dictionary)))
            values = np.full(len(dictionary) + 1, np.nan)
            values[used] = self._parse(dictionary.take(to_arrow(used)), lambda position: codes == used[position])
            return values[codes]
        return self._parse(self.cells, int)

    def _parse(self, texts: Any, row_of: Callable[[int], Any]) -> Floats:
        try:
            return parse_numbers(texts, self.usual_decimal, self.declared_decimal)
        except NotANumberError as error:
            raise self.refusal(row_of(error.row), error.problem) from None

    @cached_property
    def span(self) -> tuple[Any, Any]:
        """The least and the greatest number; both NaN when any is missing."""
        values = self.numbers if self.is_text else self.cells
        low, high = values.min().item(), values.max().item()
        if not -np.inf < low <= high < np.inf and (infinite := np.isinf(values)).any():
            raise self.refusal(infinite, "which is not finite. Correct the cell, or empty it to leave the row out")
        return low, high

    def missing_numbers(self) -> NDArray[np.bool_] | None:
        if not np.isnan(self.span[0]):
            return None
        return np.asarray(np.isnan(self.numbers).reshape(len(self), -1).any(axis=1))

    @cached_property
    def _head(self) -> list[str]:
        return [cell.strip() for cell in self.cells[:HEAD].to_pylist() if cell and cell.strip() not in NO_NUMBER]

    @cached_property
    def holds(self) -> Literal["nothing", "text", "whole", "fractions"]:
        """A stray word does not turn measurements into classes: they stay fractions, and `numbers` refuses it."""
        if self.is_text:
            numeric = [cell for cell in self._head if looks_numeric(cell)]
            if 2 * len(numeric) < len(self._head):
                return "text"
            try:
                _ = self.numbers
            except InputError:
                many = len(set(numeric)) > limits.UNASKED_CLASSES
                return "fractions" if many or re.search(r"[.,]\d*[1-9]|%", " ".join(numeric)) else "text"
        elif self.cells.dtype.kind != "f":
            return "whole"
        if np.isnan(self.numbers[:1]).all() and np.isnan(self.numbers).all():
            return "nothing"
        parts = (self.numbers[:HEAD], self.numbers)
        return "fractions" if any((np.floor(part) < part).any() for part in parts) else "whole"

    @property
    def holds_shares(self) -> bool:
        """Whether these could be probabilities. Never refuses, since it is asked of columns that may go unused."""
        try:
            return self.holds in ("whole", "fractions") and not ((self.numbers < 0) | (self.numbers > 1)).any()
        except InputError:
            return False

    @cached_property
    def _dictionary(self) -> Any:
        return self.cells.dictionary_encode().unify_dictionaries().combine_chunks()

    @cached_property
    def _codes(self) -> Codes:
        size = len(self._dictionary.dictionary)
        return to_numpy(self._dictionary.indices.cast("int32"), missing=-1).astype(code_type(size))

    @cached_property
    def distinct(self) -> Distinct | None:
        """None when there are too many to be classes or groups, in however many spellings."""
        most = 4 * max(limits.CLASSES, limits.GROUPS)
        if self.is_vector:
            raise InputError(f"Column {shown(self.name)} holds several numbers in each row. Give one label per row.")
        if self.is_text:
            start = self.cells[: 10 * most]
            if len(self) > len(start) and not hasattr(start.type, "ordered") and len(start.unique()) > most:
                return None
            counts = tally(self._codes, len(self._dictionary.dictionary))
            if np.count_nonzero(counts) > most:
                return None
            return Distinct(self._codes, [it or "" for it in self._dictionary.dictionary.to_pylist()], counts.tolist())
        low, high = self.span
        if self.cells.dtype == bool:
            return Distinct(self.cells.astype(np.int8), ["False", "True"], [int(not low), int(high)])
        if high - low < most and self.holds == "whole":  # no sort for the usual small codes
            size = int(high - low) + 1
            narrow = self.cells.dtype.itemsize < 4 and high - low > 127
            shifted = (self.cells.astype(np.int32) if narrow else self.cells) - low if low else self.cells
            codes = shifted.astype(code_type(size))
            occurrences = [1] * size if size <= 2 else tally(codes, size).tolist()
            return Distinct(codes, [str(int(low) + step) for step in range(size)], occurrences)
        if len(np.unique(self.cells[: 10 * most])) > most or len(values := np.unique(self.cells)) > most:
            return None
        codes = np.searchsorted(values, self.cells).astype(code_type(len(values)))
        return Distinct(codes, ["" if np.isnan(value) else str(value) for value in values], [1] * len(values))

    @cached_property
    def identifiers(self) -> Any:
        """Arrow text in which equal keys are equal: 7, 7.0 and " 7" are one, but 007 and letter case are kept."""
        import pyarrow as pa
        import pyarrow.compute as pc

        cells = self.cells
        if self.is_vector:
            raise InputError(f"Column {shown(self.name)} holds several numbers in each row. Give one key per row.")
        if not self.is_text:
            cells = pa.chunked_array([to_arrow(cells)])
            if self.cells.dtype.kind == "f" and self.holds == "whole":
                if (rounded := np.abs(self.numbers) > 2 ** (np.finfo(self.cells.dtype).nmant + 1)).any():
                    raise self.refusal(rounded, "which a float cannot hold exactly. Store keys as integers or text")
                whole = to_arrow(np.nan_to_num(self.numbers).astype(np.int64)).cast(pa.string())
                gaps = to_arrow(np.isnan(self.numbers))
                cells = pa.chunked_array([pc.if_else(gaps, pa.nulls(len(self), pa.string()), whole)])
        trimmed = pc.utf8_trim_whitespace(cells.cast(pa.large_string()))
        return pc.replace_substring_regex(trimmed, r"^(-?\d+)[.,]00?$", r"\1")
