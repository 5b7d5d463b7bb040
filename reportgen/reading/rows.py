"""Which rows count, and for how much."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError
from reportgen.options import Options, flag_of
from reportgen.predictions import Floats, Predictions
from reportgen.reading import conventions, limits
from reportgen.reading.column_names import called
from reportgen.reading.labels import Naming
from reportgen.reading.layout import Layout
from reportgen.reading.messages import note, shown, typed
from reportgen.reading.models import single_numbers
from reportgen.reading.table import Table
from reportgen.texts import Message

Gaps: TypeAlias = dict[str, NDArray[np.bool_] | None]  # for each column, the rows that lack a value, if any do


class NoRowsError(InputError):
    """No row is left. That ends the run for the main sample, but not for another one."""


@dataclass
class LeftOut:
    """A tally of the rows that lack a value."""

    count_column: str | None = None  # as given in --count
    rows: int = 0
    unmatched: int = 0  # in a join, which has its own note
    cases: float = 0.0  # a row stands for its count; truths without a prediction are among these
    by_column: Counter[str] = field(default_factory=Counter)
    join_notes: list[Message] = field(default_factory=list)
    private_notes: list[Message] = field(default_factory=list)

    def add_cases(self, table: Table, rows: NDArray[np.bool_]) -> None:
        names = table.matches(self.count_column) if self.count_column else []
        if names:
            counts = single_numbers(table[names[0]])[rows]
            self.cases += float(np.nan_to_num(counts, nan=1.0).sum())
        else:
            self.cases += int(np.count_nonzero(rows))

    def share_beside(self, kept: Predictions) -> float:
        """The share of all cases that was left out."""
        kept_cases = kept.case_count
        return self.cases / (self.cases + kept_cases)

    def drop(self, table: Table, gaps: Gaps) -> Table:
        """The same table when there is nothing to drop."""
        found = {name: gap for name, gap in gaps.items() if gap is not None and gap.any()}
        if not found:
            return table
        incomplete = np.zeros_like(next(iter(found.values())))
        for name, gap in found.items():
            incomplete |= gap
            self.by_column[name] += int(np.count_nonzero(gap))
        if incomplete.all():
            raise NoRowsError(
                f"Every row of {table.title} lacks a value: {self._columns()}. Fill or name other columns."
            )
        self.rows += int(np.count_nonzero(incomplete))
        self.add_cases(table, incomplete)
        return table.take(~incomplete)

    def _columns(self) -> str:
        counts = [f"{shown(name)} ({count})" for name, count in self.by_column.most_common(6)]
        return ", ".join(counts) + (", …" if len(self.by_column) > 6 else "")

    def notes(self, table: Table) -> list[Message]:
        if not self.rows:
            return self.join_notes
        return [*self.join_notes, note("left_out", file=table.title, rows=self.rows, columns=self._columns())]


def gaps_in(table: Table, layout: Layout, naming: Naming) -> Gaps:
    """The rows that lack the truth or a prediction."""
    table.fetch(layout.label_columns + layout.number_columns)
    labels = {name: naming.labels(table[name]).missing() for name in layout.label_columns}
    numbers = {name: table[name].missing_numbers() for name in layout.number_columns}
    return labels | numbers


def mass_columns(table: Table, options: Options) -> dict[str, str]:
    named = {"weight": options.weight, "exposure": options.exposure, "count": options.count}
    return {role: table.find(name, flag_of(role)) for role, name in named.items() if name is not None}


def without_massless(table: Table, options: Options) -> Table:
    """First of all, so that such a row has no say in anything."""
    for role, name in mass_columns(table, options).items():
        column = table[name]
        if column.span[0] > 0:
            continue
        mass = single_numbers(column)
        if (negative := mass < 0).any():
            raise column.refusal(negative, f"but no {role} can be negative. Correct it, or write 0 to leave it out")
        if (massless := mass == 0).all():
            raise NoRowsError(f"Every {role} in column {shown(name)} of {table.title} is 0, so no row counts.")
        if massless.any():
            table.notes.append(note("massless", column=shown(name), rows=int(np.count_nonzero(massless))))
            table = table.take(~massless)
    return table


def masses(table: Table, options: Options) -> dict[str, Floats]:
    found = {}
    for role, name in mass_columns(table, options).items():
        column = table[name]
        found[role] = mass = single_numbers(column)
        if (missing := column.missing_numbers()) is not None:
            raise column.refusal(missing, f"but every row needs a finite {role}. Write one, or 0 to leave the row out")
        if role == "count" and column.holds != "whole":
            raise column.refusal(np.floor(mass) < mass, "but a count is a whole number. For weights, use --weight")
        if role == "count" and mass.sum() > limits.CASES:
            raise InputError(f"The counts in {shown(name)} sum to more than the limit of {limits.CASES:,}.")
        if not 1 / limits.WEIGHT <= column.span[1] <= limits.WEIGHT:
            raise column.refusal(int(mass.argmax()), "which is too extreme to compute with. Rescale the weights")
    return found


def unused_mass_notes(free: list[str], options: Options) -> list[Message]:
    if options.weight is not None or options.count is not None or options.exposure is not None:
        return []
    kinds = {"--weight": conventions.WEIGHT, "--count": conventions.COUNT}
    if options.family is not None or "lorenz_gini" in options.named_measures:
        kinds["--exposure"] = conventions.EXPOSURE
    found = [(flag, name) for flag, kind in kinds.items() for name in called(kind, free)[:1]]
    return [note("unused_mass", column=shown(name), option=typed(flag, name)) for flag, name in found]
