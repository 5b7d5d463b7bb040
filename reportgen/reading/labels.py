"""Class labels. Spellings that mean one class share a key: Yes and " yes", 1 and 1.0 and TRUE."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Codes
from reportgen.reading import limits
from reportgen.reading.arrays import recode
from reportgen.reading.column import Column
from reportgen.reading.conventions import NO_LABEL, SAME_CLASS
from reportgen.reading.names import tidy
from reportgen.reading.wording import listing, note, shown
from reportgen.texts import Message

# Left as text: 1,000, which may be a thousand, and codes such as 2E1.
_NUMBER = re.compile(r"[+-]?\d+(\.\d*|,(?!\d{3}$)\d+)?([eE][+-]\d{1,2})?", re.ASCII)


@lru_cache(maxsize=4096)
def plain_number(spelling: str) -> str | None:
    """Through Decimal, so that a long code keeps every digit."""
    text = unicodedata.normalize("NFKC", spelling).replace("−", "-")
    if not _NUMBER.fullmatch(text):
        return None
    digits = format(Decimal(text.replace(",", ".")), "f")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def folded(spelling: str) -> str:
    text = unicodedata.normalize("NFKC", tidy(spelling)).casefold()
    return plain_number(text) or SAME_CLASS.get(text, text)


def display(spelling: str) -> str:
    text = tidy(spelling)
    return text if text.isdigit() else plain_number(text) or text


def in_sorted_order(names: Mapping[str, str]) -> list[str]:
    """Keys by their names: as numbers if all are, otherwise as scikit-learn sorts text."""
    numeric = all(plain_number(key) for key in names)
    return sorted(names, key=Decimal) if numeric else sorted(names, key=names.__getitem__)


@dataclass(frozen=True)
class Labels:
    column: Column
    codes: Codes
    key_of_code: list[str | None]  # None for a missing value or an unused code
    spellings: dict[str, Counter[str]]  # for each key that occurs
    has_gaps: bool

    def missing(self) -> NDArray[np.bool_] | None:
        return self.lacking(self.spellings) if self.has_gaps else None

    def lacking(self, keys: Iterable[str]) -> NDArray[np.bool_]:
        return self.positions(dict.fromkeys(keys, 0)) < 0

    def positions(self, position_of: Mapping[str, int]) -> Codes:
        new = [position_of.get(key, -1) if key else -1 for key in self.key_of_code]
        return recode(self.codes, new)


class Naming:
    """What the user declares is taken literally: a level called NA is a class, and levels a and A are two."""

    def __init__(self, options: Options) -> None:
        levels = options.levels or ()
        self._gaps = NO_LABEL - {*levels, options.positive} | {""}
        times = Counter(map(folded, levels))
        self._distinct = {tidy(level) for level in levels if times[folded(level)] > 1}

    def key(self, spelling: str) -> str:
        return tidy(spelling) if self._distinct and tidy(spelling) in self._distinct else folded(spelling)

    def labels(self, column: Column) -> Labels:
        if (found := self.few_labels(column)) is None:
            raise InputError(
                f"Column {shown(column.name)} has more than {limits.CLASSES:,} different values, the limit for "
                "classes. If it is an identifier, name another column; if it is a quantity, add --task regression."
            )
        return found

    def few_labels(self, column: Column) -> Labels | None:
        if column.distinct is None:
            return None
        codes, written, counts = column.distinct
        keys: list[str | None] = [None] * len(written)
        spellings: dict[str, Counter[str]] = {}
        has_gaps = column.is_text and column.cells.null_count > 0
        for code, (spelling, count) in enumerate(zip(written, counts, strict=True)):
            if count and len(spelling) > limits.LABEL_LENGTH:
                raise column.refusal(codes == code, f"which is over the {limits.LABEL_LENGTH:,} characters of a label")
            if count and tidy(spelling) in self._gaps:
                has_gaps = True
            elif count:
                keys[code] = key = self.key(spelling)
                spellings.setdefault(key, Counter())[spelling] += count
        return Labels(column, codes, keys, spellings, has_gaps) if len(spellings) <= limits.CLASSES else None


def commonest(spellings: Counter[str]) -> str:
    trimmed: Counter[str] = Counter()
    for spelling, count in spellings.items():
        trimmed[tidy(spelling)] += count
    return min(trimmed, key=lambda spelling: (-trimmed[spelling], spelling))


def merged_note(variants: Sequence[Iterable[str]]) -> list[Message]:
    merged = [spellings for it in variants if len(spellings := list(dict.fromkeys(it))) > 1]
    examples = "; ".join(listing(spellings, 4) for spellings in merged[:3]) + ("; …" if len(merged) > 3 else "")
    return [note("merged", labels=examples)] if merged else []
