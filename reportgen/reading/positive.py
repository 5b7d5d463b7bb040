"""Which of two classes is the positive one. Names decide, never which choice would score better."""

from collections.abc import Collection

from reportgen.reading.conventions import OPPOSITES
from reportgen.reading.labels import folded, plain_number

_PAIRS = [(folded(negative), folded(positive)) for negative, positive in OPPOSITES]
_NEGATIVE, _POSITIVE = ({*side} for side in zip(*_PAIRS, strict=True))


def opposites_of(key: str) -> list[str]:
    return [other for pair in _PAIRS if key in pair for other in pair if other != key]


def spelled_opposite(name: str) -> str | None:
    """The other class of a plain pair, in the same style: TRUE for FALSE, and No for Sí."""
    pairs = [pair for pair in OPPOSITES if name.casefold() in pair]
    pairs += [pair for pair in OPPOSITES if folded(name) in map(folded, pair)]
    if not pairs:
        return None
    [other] = [word for word in pairs[0] if folded(word) != folded(name)]
    return other.upper() if name.isupper() else other.capitalize() if name.istitle() else other


def plainly_positive(keys: Collection[str]) -> str | None:
    """1 against 2 is not plain, but yes against any other word is."""
    for key in keys:
        [other] = set(keys) - {key}
        is_word = len(key) > 1 and not plain_number(other)
        if key in _POSITIVE and other not in _POSITIVE and (other in _NEGATIVE or is_word):
            return key
    return None
