"""Writing to a terminal. Data goes to standard output; notes and progress go to standard error."""

import sys
import unicodedata
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager

import click

from reportgen.texts import printable

COLOURS = {"good": "green", "warning": "yellow", "bad": "red"}


def note(line: str, tone: str = "plain") -> None:
    click.secho("\n".join(map(printable, line.split("\n"))), fg=COLOURS.get(tone), err=True)


@contextmanager
def progress_line() -> Iterator[Callable[[str], object]]:
    """A spinner with the current step, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console

    with Console(stderr=True).status("Starting") as status:
        yield status.update


def aligned(rows: Sequence[Sequence[str]], numeric: Container[int] = ()) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, column: int) -> str:
        gap = " " * (widths[column] - _width(cell))
        return gap + cell if column in numeric else cell + gap

    return "".join("  ".join(padded(cell, column) for column, cell in enumerate(row)).rstrip() + "\n" for row in cells)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(it) else 1 + (unicodedata.east_asian_width(it) in "WF") for it in text)
