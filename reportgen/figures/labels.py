"""Measuring text, and making users' labels fit."""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, takewhile
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font, LoadFlags

from reportgen.texts import printable

FONT, TEXT_SIZE = "DejaVu Sans", 8.0


@cache
def _font() -> FT2Font:
    font = FT2Font(str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")))
    font.set_size(100, 72)
    return font


@cache
def _advance(character: str) -> float:
    """In ems. What the font lacks comes from one of the reader's, where a full em is the usual most."""
    if not _font().get_char_index(ord(character)):
        return 0.0 if unicodedata.category(character) in ("Mn", "Cf") else 1.05
    return _font().load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


def width_of(text: str, size: float = TEXT_SIZE) -> float:
    return size * sum(map(_advance, text))


def needs_outlines(text: str) -> bool:
    """WeasyPrint sets SVG text letter by letter from the left, which garbles Arabic and Hebrew."""
    from_the_right = any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
    return from_the_right and all(_font().get_char_index(ord(character)) for character in text)


def wrapped(text: str, room: float, size: float) -> list[str]:
    lines: list[str] = []
    for word in filter(None, text.split(" ")):
        if lines and width_of(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def shortened(labels: Sequence[str], room: float) -> list[str]:
    """Labels of at most `room` points that still differ: by their ends, by their middles, or else by their position."""
    whole = [printable(unicodedata.normalize("NFC", label)) for label in labels]
    short = [_cut(label, room) for label in whole]
    for clash in _clashes(short):
        shared = sum(
            1 for _ in takewhile(lambda it: len(set(it)) == 1, zip(*(whole[at] for at in clash), strict=False))
        )
        for at in clash:
            if short[at] != whole[at]:
                short[at] = _cut("…" + whole[at][max(shared - 4, 1) :], room)
    while clashes := _clashes(short):
        for at in (at for clash in clashes for at in clash):
            short[at] = _cut(whole[at], room - width_of(position := f" ({at + 1})")) + position
    return short


def _clashes(labels: Sequence[str]) -> list[list[int]]:
    seen = [" ".join(label.split()) for label in labels]
    counts = Counter(seen)
    clashes: dict[str, list[int]] = {}
    for at, label in enumerate(seen):
        if counts[label] > 1:
            clashes.setdefault(label, []).append(at)
    return list(clashes.values())


def _cut(label: str, room: float) -> str:
    if width_of(label) <= room:
        return label
    room -= width_of("…")
    head = label[: _fitting(label, 0.6 * room)]
    return f"{head}…{label[len(label) - _fitting(label[::-1], room - width_of(head)) :]}"


def _fitting(text: str, room: float) -> int:
    return bisect_right(list(accumulate(map(_advance, text))), room / TEXT_SIZE)
