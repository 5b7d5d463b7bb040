"""The groups of --by and the clusters of --cluster."""

import re
from collections import Counter
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Codes, Grouping
from reportgen.reading import limits
from reportgen.reading.arrays import code_type, recode, to_numpy
from reportgen.reading.column import Column
from reportgen.reading.conventions import NO_LABEL
from reportgen.reading.labels import commonest, merged_note, plain_number
from reportgen.reading.names import tidy
from reportgen.reading.table import Table
from reportgen.reading.wording import note, shown
from reportgen.texts import Message

MISSING = "(missing)"
_LARGE_ENOUGH_TO_TELL = 50  # groups, before one row to each marks an identifier


def groupings(table: Table, options: Options, notes: list[Message]) -> tuple[Grouping, ...]:
    names = dict.fromkeys(table.find(name, "--by") for name in options.by)
    found = tuple(_grouping(table[name], options, notes) for name in names)
    if (total := sum(len(it.labels) for it in found)) > limits.GROUPS:
        raise InputError(f"--by makes {total:,} groups; the limit is {limits.GROUPS:,}. Use coarser or fewer columns.")
    return found


def _name(spelling: str) -> str:
    """Stricter than for classes: the periods 2024.1 and 2024.10 are two, and NA may be a region."""
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", tidy(spelling)) or MISSING


def _natural(name: str) -> list[tuple[Decimal, str]]:
    if number := plain_number(name):
        return [(Decimal(0), ""), (Decimal(number), ""), (Decimal(0), name)]
    return [(Decimal(it), "") if it.isdecimal() else (Decimal(0), it.casefold()) for it in re.split(r"(\d+)", name)]


def _grouping(column: Column, options: Options, notes: list[Message]) -> Grouping:
    used = np.count_nonzero(column.distinct.counts) if column.distinct else 0
    one_per_row = used > max(_LARGE_ENOUGH_TO_TELL, 0.9 * len(column)) and options.count is None
    if column.distinct is None or one_per_row:
        size = "a different value in nearly every row" if one_per_row else f"over {limits.GROUPS:,} values, the limit"
        raise InputError(f"--by {shown(column.name)} has {size}. It looks like an identifier; name a column of groups.")
    codes, written, counts = column.distinct
    if column.is_text and column.cells.null_count:
        codes = np.where(codes < 0, len(written), codes.astype(code_type(len(written) + 1)))
        written, counts = [*written, ""], [*counts, 1]
    keys = [_name(spelling).casefold() for spelling in written]
    spellings: dict[str, Counter[str]] = {}
    for code, key in enumerate(keys):
        if counts[code] and len(key) > limits.LABEL_LENGTH:
            raise column.refusal(codes == code, f"which is over the {limits.LABEL_LENGTH:,} characters of a label")
        if counts[code]:
            spellings.setdefault(key, Counter())[written[code]] += counts[code]
    order = list(spellings) if column.levels else sorted(spellings, key=_natural)
    order.sort(key=lambda key: key == MISSING)
    position = {key: at for at, key in enumerate(order)}
    notes += merged_note([it for key, it in spellings.items() if key != MISSING])
    if MISSING in position:
        notes.append(note("missing_group", column=shown(column.name), group=MISSING))
    labels = tuple(_name(commonest(spellings[key])) for key in order)
    return Grouping(column.name, labels, recode(codes, [position.get(key, -1) for key in keys]))


def missing_keys(column: Column) -> NDArray[np.bool_] | None:
    if not column.is_text:
        return column.missing_numbers()
    import pyarrow.compute as pc

    keys = column.identifiers
    gaps = pc.match_substring_regex(keys, f"^({'|'.join(map(re.escape, sorted(NO_LABEL)))})$")
    return to_numpy(gaps) | to_numpy(keys.is_null())


def clusters(column: Column) -> Codes:
    """Numbered by first row, so that the file's format does not change a seeded bootstrap."""
    encoded = column.identifiers.combine_chunks().dictionary_encode()
    if len(encoded.dictionary) < 2:
        raise InputError(f"--cluster {shown(column.name)} has one value, so there is nothing to resample. Remove it.")
    return to_numpy(encoded.indices).astype(code_type(len(encoded.dictionary)))
