"""Columns whose values name groups of rows: those of --by, and samples, folds and models too."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from decimal import Decimal
from typing import TypeAlias

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Grouping
from reportgen.reading import limits
from reportgen.reading.buffers import code_type, recode
from reportgen.reading.column import Column
from reportgen.reading.column_names import tidy
from reportgen.reading.labels import commonest, merged_note, plain_number
from reportgen.reading.messages import note, shown
from reportgen.reading.table import Table
from reportgen.texts import Message

MISSING = "(missing)"
_LARGE_ENOUGH_TO_TELL = 50  # groups, before one row to each marks an identifier
_DATE_FORMATS = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%m/%Y", "%d/%b/%Y", "%b/%Y", "%b/%y", "%B/%Y")
_NAMES_OF_DATES = ("%b", "%B")

SortKey: TypeAlias = list[tuple[Decimal, str]]


def grouped_columns(table: Table, asked: str) -> list[str]:
    """The columns of one --by. A colon crosses them, unless it is part of a column's name."""
    parts = asked.split(":")
    is_one_name = tidy(asked) in table.names or not all(table.matches(part) for part in parts)
    if is_one_name and table.matches(asked):
        return [table.find(asked, "--by")]
    return list(dict.fromkeys(table.find(part, "--by") for part in parts))


def groupings(
    table: Table, options: Options, settled: Collection[str | None], notes: list[Message]
) -> tuple[Grouping, ...]:
    """`settled` are the columns of samples and models, which are set side by side without --by."""
    found: dict[str, Grouping] = {}
    for asked in options.by:
        names = [name for name in grouped_columns(table, asked) if name not in settled]
        for name in names:
            _refuse_identifier(table[name], options)
        if names:
            grouping = crossed([grouping_of(table[name], "--by", notes) for name in names])
            found[grouping.column] = grouping
    total = sum(len(grouping.labels) for grouping in found.values())
    if total > limits.GROUPS:
        raise InputError(f"--by makes {total:,} groups; the limit is {limits.GROUPS:,}. Use coarser or fewer columns.")
    return tuple(found.values())


def grades_of(table: Table, options: Options, notes: list[Message]) -> Grouping | None:
    if options.grade is None:
        return None
    column = table[table.find(options.grade, "--grade")]
    if column.distinct is None or np.count_nonzero(column.distinct.counts) > limits.GRADES:
        raise InputError(
            f"--grade {shown(column.name)} has over {limits.GRADES} values, the limit. Name a column of rating grades, "
            "or give --also grade_rate instead for deciles of the score."
        )
    return grouping_of(column, "--grade", notes)


def _refuse_identifier(column: Column, options: Options) -> None:
    if column.distinct is None or options.count is not None:
        return
    if np.count_nonzero(column.distinct.counts) > max(_LARGE_ENOUGH_TO_TELL, 0.9 * len(column)):
        raise _like_an_identifier(column, "--by", "a different value in nearly every row")


def _like_an_identifier(column: Column, flag: str, size: str) -> InputError:
    return InputError(f"{flag} {shown(column.name)} has {size}. It looks like an identifier; name a column of groups.")


def crossed(parts: Sequence[Grouping], separator: str = ":") -> Grouping:
    """The combinations that occur, named like site:sex=north:f."""
    grouping = parts[0]
    for part in parts[1:]:
        width = len(part.labels)
        pairs, codes = np.unique(grouping.codes.astype(np.int64) * width + part.codes, return_inverse=True)
        labels = tuple(grouping.labels[pair // width] + separator + part.labels[pair % width] for pair in pairs)
        column = f"{grouping.column}:{part.column}"
        if len(set(labels)) < len(labels):
            raise InputError(f"Colons in the values of {shown(column)} give two groups one name. Replace the colons.")
        grouping = Grouping(column, labels, codes.astype(code_type(len(labels))))
    return grouping


def group_name(spelling: str) -> str:
    """Stricter than for classes: the periods 2024.1 and 2024.10 are two, and NA may be a region."""
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", tidy(spelling)) or MISSING


def _literal_name(spelling: str) -> str:
    return tidy(spelling) or MISSING


def grouping_of(column: Column, flag: str, notes: list[Message], *, ignore_case: bool = False) -> Grouping:
    """Stray spaces do not count, nor does letter case unless the text is typed. Empty cells are the last group."""
    if column.distinct is None:
        raise _like_an_identifier(column, flag, f"over {limits.GROUPS:,} values, the limit")
    codes, written, counts = column.distinct
    if column.is_text and column.cells.null_count:
        codes = np.where(codes < 0, len(written), codes.astype(code_type(len(written) + 1)))
        written, counts = [*written, ""], [*counts, 1]
    is_literal = column.is_typed and column.is_text and not ignore_case
    name_of = _literal_name if is_literal else group_name
    keys = [name_of(spelling) if is_literal else name_of(spelling).casefold() for spelling in written]
    spellings: dict[str, Counter[str]] = {}
    for code, key in enumerate(keys):
        if not counts[code]:
            continue
        if len(key) > limits.LABEL_LENGTH:
            raise column.refusal(codes == code, f"which is over the {limits.LABEL_LENGTH:,} characters of a label")
        spellings.setdefault(key, Counter())[written[code]] += counts[code]

    order = [key for key in spellings if key != MISSING]
    if not _has_stored_order(column, order):
        order = in_natural_order(order)
    notes += merged_note([spellings[key] for key in order])
    if MISSING in spellings:
        order.append(MISSING)
        notes.append(note("missing_group", column=shown(column.name), group=MISSING))
    position = {key: at for at, key in enumerate(order)}
    labels = tuple(name_of(commonest(spellings[key])) for key in order)
    return Grouping(column.name, labels, recode(codes, [position.get(key, -1) for key in keys]))


def _has_stored_order(column: Column, levels: list[str]) -> bool:
    """An ordered factor has one. So has any other factor whose levels someone took the trouble to arrange.

    Levels that are sorted as text, or listed as they first appear, are only how the writer stored them.
    """
    if column.levels:
        return True
    if not column.is_factor or column.distinct is None:
        return False
    stored = [it for it, count in zip(column.distinct.spellings, column.distinct.counts, strict=True) if count]
    if levels == sorted(levels) or stored == sorted(stored):
        return False
    codes = column.distinct.codes
    _, first_rows = np.unique(codes[codes >= 0], return_index=True)
    return bool((np.diff(first_rows) < 0).any())


def in_natural_order(names: list[str]) -> list[str]:
    """As dates or numbers where they are, and otherwise with week 2 before week 10."""
    if len(names) < 2:
        return names
    for form in (*_DATE_FORMATS, *_NAMES_OF_DATES):
        try:
            dates = {name: datetime.strptime(re.sub(r"[-. ]", "/", name), form) for name in names}
        except ValueError:
            continue
        return sorted(names, key=dates.__getitem__)
    return sorted(names, key=_natural)


def _natural(name: str) -> SortKey:
    if number := plain_number(name):
        return [(Decimal(0), ""), (Decimal(number), ""), (Decimal(0), name)]
    key = []
    for piece in re.split(r"(\d+)", name):
        key.append((Decimal(piece), "") if piece.isdecimal() else (Decimal(0), piece.casefold()))
    return key
