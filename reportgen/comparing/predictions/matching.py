"""Which row of the second file is the same case as each row of the first."""

import re
from dataclasses import dataclass

import numpy as np

from reportgen.comparing.predictions.key_codes import KeyCodes, Rows, key_codes
from reportgen.comparing.predictions.opening import OpenFile
from reportgen.errors import InputError
from reportgen.reading.column import Column
from reportgen.reading.join import refuse_repeats
from reportgen.reading.keys import Key, key_text
from reportgen.reading.messages import either, listing
from reportgen.reading.views import columns_of
from reportgen.reading.where import kept_rows

# Not `index` or `row`: R numbers its rows from 1 and pandas from 0, so such a key would pair each case with the next.
KEY_NAME = re.compile(r"(?i:(.*[ ._-])?(id|key|uuid|clave)|id[ ._-].*)|.*[a-z](Id|ID)")
ROW_NUMBER = re.compile(r"(?i)row[ ._-]?id")


@dataclass(frozen=True)
class Match:
    codes: KeyCodes
    first: Rows  # the rows of the cases that both hold, in the first file's order
    second: Rows
    only_first: Rows
    only_second: Rows


def with_keys(first: OpenFile, second: OpenFile) -> tuple[OpenFile, OpenFile]:
    """Sets each file's `id` to its own spelling of the key's columns."""
    if first.options.by_position:
        if first.options.id or second.options.id:
            raise InputError("--by-position and --id are two ways to match the rows. Keep one.")
        return first, second
    names = first.options.id or second.options.id or (_plain_key(first, second),)
    keys = [tuple(it.table.find(name, _id_flag(it)) for name in it.options.id or names) for it in (first, second)]
    if len(keys[0]) != len(keys[1]):
        raise InputError(f"The keys {listing(keys[0])} and {listing(keys[1])} differ in length. Name as many for each.")
    return first.with_options(id=keys[0]), second.with_options(id=keys[1])


def _id_flag(file: OpenFile) -> str:
    return f"--id (or --{file.side}-id, for this file alone)"


def _plain_key(first: OpenFile, second: OpenFile) -> str:
    names = [name for name in first.table.names if KEY_NAME.fullmatch(name) and not ROW_NUMBER.fullmatch(name)]
    names = [name for name in names if len(second.table.matches(name)) == 1]
    if len(names) > 1:
        names = [name for name in names if Key.of_column(first.table[name]).is_unique] or names
    if len(names) > 1:
        names = [name for name in names if name.casefold() == "id"] or names
    if len(names) > 1:
        raise InputError(f"The key could be {listing(names)}. Choose, or repeat --id: {either('--id', names)}.")
    if not names:
        raise InputError(
            f"{first.table.title} ({listing(first.table.names)}) and {second.table.title} "
            f"({listing(second.table.names)}) share no plain key. Name one with --id COL, or with --first-id and "
            "--second-id. If the rows are in the same order, give --by-position."
        )
    return names[0]


def key_columns(file: OpenFile) -> list[Column]:
    return columns_of(file.table, file.options.id)


def match_rows(first: OpenFile, second: OpenFile) -> Match:
    if first.options.by_position:
        codes = _by_position(first, second)
    else:
        codes = key_codes(key_columns(first), key_columns(second))
    row_in_second = _row_of_each_code(second, codes.second, codes.size)
    row_in_first = _row_of_each_code(first, codes.first, codes.size)
    partners = row_in_second[codes.first]
    matched = partners >= 0
    if not matched.any():
        raise InputError(
            f"No key of {first.table.title} ({_examples(first)}) is in {second.table.title} ({_examples(second)}), "
            "so there is nothing to compare. Write the keys alike, or name another --id."
        )
    if matched.all() and len(codes.first) == len(codes.second):
        nobody = np.empty(0, np.intp)
        match = Match(codes, np.arange(len(partners)), partners, nobody, nobody)
    else:
        only_second = np.flatnonzero(row_in_first[codes.second] < 0)
        match = Match(codes, np.flatnonzero(matched), partners[matched], np.flatnonzero(~matched), only_second)
    return _filtered(match, first, second) if first.options.where else match


def _by_position(first: OpenFile, second: OpenFile) -> KeyCodes:
    rows, other_rows = (len(file.table.load([0])[0]) for file in (first, second))
    if rows != other_rows:
        raise InputError(
            f"--by-position needs files of one length, but {first.table.title} has {rows:,} rows and "
            f"{second.table.title} has {other_rows:,}. Give both a key, and name it with --id."
        )
    return KeyCodes(np.arange(rows), np.arange(rows), rows)


def _row_of_each_code(file: OpenFile, codes: Rows, size: int) -> Rows:
    """-1 for a code that the file lacks. The place past the end is for the code -1, which matches nothing."""
    rows: Rows = np.full(size + 1, -1, np.int32 if len(codes) < 2**31 else np.int64)
    rows[codes] = np.arange(len(codes), dtype=rows.dtype)
    rows[-1] = -1
    if np.count_nonzero(rows >= 0) < np.count_nonzero(codes >= 0):
        keyed = columns_of(file.table.take(codes >= 0), file.options.id)
        refuse_repeats(keyed, "Keep one row for each case, or repeat --id for each column of the key")
    return rows


def _filtered(match: Match, first: OpenFile, second: OpenFile) -> Match:
    """--where speaks of cases. The first file's value decides, and the second's where the first has none."""
    both = np.ones(len(match.first), bool)
    only_first, only_second = match.only_first, match.only_second
    for condition in first.options.where:
        in_first, in_second = (file.table.matches(condition.column) for file in (first, second))
        if in_second:
            kept = kept_rows(second.table, [condition])
            only_second = only_second[kept[only_second]]
            shared = kept[match.second]
        if in_first or not in_second:
            kept = kept_rows(first.table, [condition])
            only_first = only_first[kept[only_first]]
            shared = kept[match.first]
        both &= shared
    if not both.any():
        raise InputError("--where keeps no case that both files hold, so there is nothing to compare. Widen it.")
    return Match(match.codes, match.first[both], match.second[both], only_first, only_second)


def key_of_row(file: OpenFile, row: int) -> str:
    """Its number, counted from 1, where rows are matched by position."""
    return key_text(key_columns(file), row) if file.options.id else str(row + 1)


def _examples(file: OpenFile) -> str:
    rows = len(key_columns(file)[0])
    return listing([key_of_row(file, row) for row in range(min(rows, 4))], 3)
