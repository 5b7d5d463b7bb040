"""Which column holds the truth."""

import re

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options, suggestion
from reportgen.reading import conventions
from reportgen.reading.column import Column
from reportgen.reading.labels import Naming
from reportgen.reading.names import called, squashed
from reportgen.reading.numerals import looks_numeric
from reportgen.reading.table import UNNAMED, Table
from reportgen.reading.wording import either, listing, note, shown

_PREDICTIONS = f"{conventions.PREDICTION} {conventions.SCORE} {conventions.CONFIDENCE}"
_MOST_CANDIDATES = 200


def without_bookkeeping(names: list[str]) -> list[str]:
    kept_for_reference = set(called(conventions.BOOKKEEPING, names))
    return [name for name in names if name not in kept_for_reference and not name.startswith(UNNAMED[:8])]


def find_truth(table: Table, options: Options, free: list[str]) -> str:
    """`free` are the columns that no option names."""
    if options.truth is not None:
        return table.find(options.truth, "--truth")
    found = called(conventions.TRUTH, free) or _named_by_predictions(table.names, free)
    found = found or called(conventions.TRUTH_AT_A_PINCH, free)
    if not found and len(found := _left_under_its_own_name(table, options, free)) == 1:
        table.notes.append(note("truth_inferred", column=shown(found[0])))
    if len(found := list(dict.fromkeys(found))) == 1:
        return found[0]
    if found:
        raise InputError(f"The truth in {table.title} could be {listing(found)}. Choose: {either('--truth', found)}.")
    if all(map(looks_numeric, table.names[1:])) and looks_numeric(table.names[-1]):
        raise InputError(f"{table.title} has no header. Add a first line that names the columns. {table.contents}")
    raise InputError(
        f"No column of {table.title} is plainly the truth. Name it with --truth COL, or give --truth-file and --id."
        f"{suggestion('y_true', free)} {table.contents}"
    )


def refuse_identifier(truth: Column) -> None:
    """Row numbers beside scores would otherwise pass for a regression."""
    if truth.holds != "whole":
        return
    counts_rows = len(truth) > 100 and truth.span[1] - truth.span[0] == len(truth) - 1
    if not without_bookkeeping([truth.name]) or (counts_rows and (np.diff(np.sort(truth.numbers)) == 1).all()):
        raise InputError(
            f"Column {shown(truth.name)} looks like an identifier, not the truth. "
            "Name another with --truth, or add --task regression."
        )


def _named_by_predictions(names: list[str], free: list[str]) -> list[str]:
    """BAD beside SAS's P_BAD1 and I_BAD; price beside price_pred."""
    present = {squashed(name) for name in names}
    affixes = [tuple(map(squashed, it.split("{truth}"))) for it in conventions.PREDICTION_OF_TRUTH.split()]
    derived = [name for name in free if any(before + squashed(name) + after in present for before, after in affixes)]
    starts = {name[2:end] for name in names if name.startswith("P_") for end in range(3, min(len(name), 40))}
    return [name for name in derived if squashed(name)] or [name for name in free if name in starts]


def _left_under_its_own_name(table: Table, options: Options, free: list[str]) -> list[str]:
    """In a layout known to do that: the only other column, or those that hold the predicted classes."""
    marked = [name for name in table.names if re.fullmatch(conventions.KEEPS_TRUTH_NAME, name, re.IGNORECASE)]
    taken = {*marked, *called(f"{_PREDICTIONS} {conventions.WEIGHT}", free)}
    others = [it for it in without_bookkeeping(free) if it not in taken and not re.fullmatch(r"p\d+", it)]
    if not marked or len(others) > _MOST_CANDIDATES:
        return []
    table.fetch([*others, *marked])
    naming = Naming(options)
    classes = {naming.key(name[6:]) for name in marked if name.lower().startswith(".pred_")} - {"class"}
    for name in called(conventions.PREDICTION, marked):
        if table[name].holds == "fractions":
            return [other for other in others if table[other].holds in ("whole", "fractions")]
        classes |= _keys(table, name, naming)
    if len(others) == 1:
        return others
    keys = {name: _keys(table, name, naming) for name in others}
    return [name for name in others if 2 * len(keys[name] & classes) >= len(keys[name] | classes) > 0]


def _keys(table: Table, name: str, naming: Naming) -> set[str]:
    try:
        labels = naming.few_labels(table[name])
    except InputError:
        return set()
    return set(labels.spellings) if labels else set()
